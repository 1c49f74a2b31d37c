// A worker's GPU and its memory, as the templates of the public API see them. No CUDA is needed to
// compile or link this: only a program with device code ever has a `Device`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>

#ifdef __CUDACC__
/// Defined while a job's source is compiled for devices.
#define UNDERSTUDY_DEVICE_CODE 1
#endif

// nvcc's own error messages suggest this flag.
#ifdef __CUDACC_RELAXED_CONSTEXPR__
#error "--expt-relaxed-constexpr makes nvcc miscompile std:: calls in kernels; remove it"
#endif

namespace understudy::detail {

/// One stream of work on one GPU. Each call takes effect after all earlier calls and launches. Any
/// may report the failure of an earlier one, with an exception that the job must let pass.
class Device : public std::enable_shared_from_this<Device> {
 public:
  virtual ~Device() = default;

  /// The bytes start with any values.
  virtual void* allocate(std::size_t bytes) = 0;
  /// Unlike the rest, any thread may call it at any time.
  virtual void release(void* memory) noexcept = 0;

  /// Both return when the host's bytes are free to use.
  virtual void upload(void* to, const void* from, std::size_t bytes) = 0;
  virtual void download(void* to, const void* from, std::size_t bytes) = 0;
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
  virtual void clear(void* memory, std::size_t bytes) = 0;

  /// The cudaStream_t to launch on. It also makes this the calling thread's CUDA device.
  virtual void* stream() = 0;
  /// Throws if this thread's last launch was refused.
  virtual void check_launch() = 0;
  /// Throws unless `status`, a cudaError_t, is success.
  virtual void check(int status) = 0;
};

/// Where this thread's kernels run and its views point: null for the CPU. It is set in supersteps.
extern constinit thread_local Device* current_device;

/// Memory on the current device, which it keeps alive.
class DeviceBytes {
 public:
  DeviceBytes() = default;
  explicit DeviceBytes(std::size_t size);

  void* data() const { return memory_.get(); }
  std::size_t size() const { return memory_ ? size_ : 0; }
  Device& device() const { return *memory_.get_deleter().device; }

 private:
  struct Release {
    void operator()(void* memory) const { device->release(memory); }
    std::shared_ptr<Device> device;
  };

  std::unique_ptr<void, Release> memory_;
  std::size_t size_ = 0;
};

/// Knows whether an array's values are current on the host, on a device or on both, and copies them
/// only when they are wanted where they are not. `host` is always the whole array.
class Residence {
 public:
  void read_on_host(void* host) const {
    if (where_ == Where::kDevice) fetch(host);
  }
  void write_on_host(void* host) {
    if (where_ == Where::kHost) return;
    read_on_host(host);
    where_ = Where::kHost;
  }

  /// The values for this thread's kernels.
  void* read_in_kernels(std::span<std::byte> host) const {
    if (current_device != nullptr) return send(host);
    read_on_host(host.data());
    return host.data();
  }
  void* write_in_kernels(std::span<std::byte> host) {
    void* values = read_in_kernels(host);
    const Where where = current_device != nullptr && !host.empty() ? Where::kDevice : Where::kHost;
    if (where_ != where) where_ = where;
    return values;
  }

  /// Makes `values`, of the array's size, the array.
  void replace(DeviceBytes values) {
    copy_ = std::move(values);
    where_ = Where::kDevice;
  }

  /// The values, if only a device has them.
  const DeviceBytes* away() const { return where_ == Where::kDevice ? &copy_ : nullptr; }

 private:
  enum class Where : std::uint8_t { kHost, kBoth, kDevice };

  void fetch(void* host) const;
  void* send(std::span<const std::byte> host) const;

  mutable DeviceBytes copy_;
  mutable Where where_ = Where::kHost;
};

}  // namespace understudy::detail
