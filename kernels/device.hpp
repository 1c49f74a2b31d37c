// GPUs as the engine sees them. All CUDA code lies behind these interfaces, in kernels/cuda/, and
// is linked only into programs whose jobs are built for devices.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "understudy/detail/array.hpp"
#include "understudy/detail/device_array.hpp"
#include "understudy/main.hpp"

namespace understudy::engine {

class DeviceKernels;

/// A failure that is the device's, or that has left it unusable in this process.
class DeviceError : public std::runtime_error {
 public:
  enum class Kind : std::uint8_t {
    kBroken,  ///< Its context is ruined, or it cannot run this program.
    kBusy,    ///< It may be free a little later.
    kFull,    ///< An allocation failed, and the context is sound.
  };

  DeviceError(Kind its_kind, const std::string& message) : runtime_error(message), kind(its_kind) {}

  Kind kind;
};

/// Its calls throw DeviceError, or FatalError if the call itself was wrong.
class Gpu : public detail::Device {
 public:
  virtual const DeviceKernels& kernels() const = 0;

  /// Returns when all work so far is done.
  virtual void wait() = 0;

  /// Another stream on the same GPU, whose work overlaps with this one's.
  virtual std::shared_ptr<Gpu> open_another() const = 0;

  /// The device's copy of bytes that stay as and where they are for as long as it is used. It is
  /// made once.
  const void* constant(std::span<const std::byte> host);
  /// The bytes from which `constant` made `copy`.
  const void* original(const void* copy) const;

  /// Each stands for memory that a checkpoint will give back on another thread, and has done so
  /// when it expires.
  void expect_back(const std::vector<std::weak_ptr<void>>& loans);

 protected:
  void release_constants();
  void await_loans();

 private:
  std::map<const void*, void*> constants_;
  std::vector<std::weak_ptr<void>> loans_;
};

inline Gpu* current_gpu() { return static_cast<Gpu*>(detail::current_device); }

/// Sends this thread's kernels to `gpu`, or to the CPU if it is null, while it lives.
class DeviceScope {
 public:
  explicit DeviceScope(Gpu* gpu) : before_(std::exchange(detail::current_device, gpu)) {}
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;
  ~DeviceScope() { detail::current_device = before_; }

 private:
  detail::Device* before_;
};

/// An array that never changes, such as a part of the graph, for this thread's kernels.
template <class T>
View<const T> for_kernels(const detail::Array<T>& constant) {
  if (current_gpu() == nullptr) return {constant.data(), constant.size()};
  const void* copy = current_gpu()->constant(std::as_bytes(std::span(constant)));
  return {static_cast<const T*>(copy), constant.size()};
}

/// The way back from `for_kernels`.
template <class T>
const T* for_hooks(const T* constant) {
  if (current_gpu() == nullptr) return constant;
  return static_cast<const T*>(current_gpu()->original(constant));
}

/// Why something cannot be used. Both are empty if it can.
struct Obstacle {
  std::string cause;
  std::string remedy;
};

struct FoundDevice {
  int ordinal = 0;  ///< Among those that CUDA_VISIBLE_DEVICES leaves.
  std::string model;
  std::string architecture;  ///< Such as "sm_90".
  std::uint64_t memory_bytes = 0;
  Obstacle obstacle;
};

struct Survey {
  std::vector<FoundDevice> devices;
  Obstacle obstacle;  ///< If there is none.
  bool has_driver = false;
};

/// A job as it was compiled for devices.
struct DeviceJob {
  detail::JobType type;
  const detail::DeviceBackend* backend;
};

/// All of this program's.
const std::vector<DeviceJob>& device_jobs();

}  // namespace understudy::engine

class understudy::detail::DeviceBackend {
 public:
  /// A survey that `tries` the devices runs a kernel on each, which takes a context and some tenths
  /// of a second. Any other cannot tell that one is busy or nearly full.
  virtual engine::Survey survey(bool tries) const = 0;

  virtual std::shared_ptr<engine::Gpu> open(int ordinal) const = 0;

 protected:
  ~DeviceBackend() = default;
};
