// Bytes cross through a ring of pinned buffers. While the copy engine moves one, the host fills or
// empties another, and an upload returns without waiting for the stream.
#include "kernels/cuda/stream.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "kernels/cuda/kernels.hpp"
#include "kernels/cuda/status.hpp"

namespace understudy::engine::cuda {
namespace {

constexpr std::size_t kSlots = 16;
constexpr std::size_t kSlotBytes = std::size_t{256} << 10U;

class Stream final : public Gpu {
 public:
  explicit Stream(int ordinal) : ordinal_(ordinal) {}
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  // In a ruined context all of these fail, and there is nothing to be done about it.
  ~Stream() override {
    if (stream_ == nullptr) return;
    release_constants();
    cudaSetDevice(ordinal_);
    cudaStreamSynchronize(stream_);
    for (cudaEvent_t event : copied_) {
      if (event != nullptr) cudaEventDestroy(event);
    }
    if (pinned_ != nullptr) cudaFreeHost(pinned_);
    if (pool_ != nullptr) cudaMemPoolDestroy(pool_);
    cudaStreamDestroy(stream_);
    cudaGetLastError();
  }

  // Apart from the constructor, so that a failure half way reaches the destructor.
  void open() {
    check(cudaSetDevice(ordinal_));
    // It must not wait for the default stream, which a job's libraries may use.
    check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    properties.location.id = ordinal_;
    check(cudaMemPoolCreate(&pool_, &properties));
    // By default a pool gives its memory back at every wait, and takes long to get it again.
    std::uint64_t kept_bytes = UINT64_MAX;
    check(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &kept_bytes));
    check(cudaHostAlloc(&pinned_, kSlots * kSlotBytes, cudaHostAllocDefault));
    for (cudaEvent_t& event : copied_) {
      check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    }
  }

  void* allocate(std::size_t bytes) override {
    check_launch();  // Or a first try that fails would overwrite its error.
    void* memory = nullptr;
    cudaError_t status = cudaMallocFromPoolAsync(&memory, bytes, pool_, own_stream());
    if (status == cudaErrorMemoryAllocation) {
      cudaGetLastError();
      await_loans();
      // A pool can join and remap what was freed only once the host has seen the stream pass it.
      wait();
      check(cudaMemPoolTrimTo(pool_, 0));
      status = cudaMallocFromPoolAsync(&memory, bytes, pool_, own_stream());
    }
    if (status == cudaErrorMemoryAllocation) refuse(bytes);
    check(status);
    return memory;
  }

  void release(void* memory) noexcept override {
    if (cudaSetDevice(ordinal_) != cudaSuccess || cudaFreeAsync(memory, stream_) != cudaSuccess) {
      cudaGetLastError();
    }
  }

  void upload(void* to, const void* from, std::size_t bytes) override {
    for (std::size_t done = 0; done < bytes; done += kSlotBytes) {
      const std::size_t size = std::min(kSlotBytes, bytes - done);
      const std::size_t slot = next_slot_++ % kSlots;
      // An event that was never recorded counts as reached.
      check(cudaEventSynchronize(copied_[slot]));
      std::memcpy(buffer(slot), static_cast<const std::byte*>(from) + done, size);
      cross(slot, static_cast<std::byte*>(to) + done, buffer(slot), size, cudaMemcpyHostToDevice);
    }
  }

  // The stream itself keeps these copies behind the uploads that still read the same slots.
  void download(void* to, const void* from, std::size_t bytes) override {
    const std::size_t chunks = detail::chunk_count(bytes, kSlotBytes);
    const auto size = [&](std::size_t chunk) {
      return std::min(kSlotBytes, bytes - chunk * kSlotBytes);
    };
    for (std::size_t asked = 0, taken = 0; taken < chunks; ++taken) {
      for (; asked < std::min(chunks, taken + kSlots); ++asked) {
        cross(asked % kSlots, buffer(asked % kSlots),
              static_cast<const std::byte*>(from) + asked * kSlotBytes, size(asked),
              cudaMemcpyDeviceToHost);
      }
      check(cudaEventSynchronize(copied_[taken % kSlots]));
      std::memcpy(static_cast<std::byte*>(to) + taken * kSlotBytes, buffer(taken % kSlots),
                  size(taken));
    }
  }

  void copy(void* to, const void* from, std::size_t bytes) override {
    if (bytes != 0) check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, own_stream()));
  }
  void clear(void* memory, std::size_t bytes) override {
    if (bytes != 0) check(cudaMemsetAsync(memory, 0, bytes, own_stream()));
  }

  // Thrust clears the thread's last error, which may be that of a launch of the job's own.
  void* stream() override {
    check_launch();
    return own_stream();
  }
  void check_launch() override { check(cudaGetLastError()); }
  void check(int status) override { cuda::check(static_cast<cudaError_t>(status), ordinal_); }

  void wait() override {
    check_launch();
    check(cudaStreamSynchronize(own_stream()));
  }

  const DeviceKernels& kernels() const override { return compiled_kernels(); }
  std::shared_ptr<Gpu> open_another() const override { return open_stream(ordinal_); }

 private:
  // The current device is a thread's own, and workers on several GPUs may share threads.
  cudaStream_t own_stream() {
    check(cudaSetDevice(ordinal_));
    return stream_;
  }

  std::byte* buffer(std::size_t slot) const {
    return static_cast<std::byte*>(pinned_) + slot * kSlotBytes;
  }

  void cross(std::size_t slot, void* to, const void* from, std::size_t bytes, cudaMemcpyKind way) {
    check(cudaMemcpyAsync(to, from, bytes, way, own_stream()));
    check(cudaEventRecord(copied_[slot], stream_));
  }

  [[noreturn]] void refuse(std::size_t bytes) {
    constexpr std::size_t kMegabyte = 1'000'000;
    cudaGetLastError();
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total));
    throw DeviceError(DeviceError::Kind::kFull,
                      "GPU " + std::to_string(ordinal_) + " has too little memory: " +
                          std::to_string(detail::chunk_count(bytes, kMegabyte)) +
                          " MB more are needed, and " + std::to_string(free / kMegabyte) + " of " +
                          std::to_string(total / kMegabyte) + " MB are free");
  }

  int ordinal_;
  cudaStream_t stream_ = nullptr;
  cudaMemPool_t pool_ = nullptr;
  void* pinned_ = nullptr;
  std::array<cudaEvent_t, kSlots> copied_{};  ///< Reached when a slot's last copy is done.
  std::size_t next_slot_ = 0;
};

}  // namespace

std::shared_ptr<Gpu> open_stream(int ordinal) {
  auto stream = std::make_shared<Stream>(ordinal);
  stream->open();
  return stream;
}

}  // namespace understudy::engine::cuda
