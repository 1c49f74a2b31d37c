// An emulated GPU that is as unforgiving as CUDA allows. Copies happen as late as they may, memory
// starts as garbage, the host cannot touch it, and a kernel cannot hold a pointer to the host's.
//
// $EMULATED_GPUS lists the devices, parted by commas: `sound`, `other` (another model), `old`,
// `prohibited`, `no-pools`, `busy`, `cramped` (it has 1 MB) or `broken` (every kernel ruins its
// context). It may also be `no-driver`, `old-driver` or empty. Each copy to or from the host
// appends its direction and size to the file $EMULATED_COPIES.
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <deque>
#include <fstream>
#include <functional>
#include <mutex>
#include <sstream>
#include <string>
#include <vector>

#include "tests/device/emulator/launch.hpp"
#include "tests/device/emulator/memory.hpp"

struct EmulatedStream {
  void run_until(std::size_t count) {
    for (; done < count; ++done, work.pop_front()) work.front()();
  }
  std::size_t given() const { return done + work.size(); }

  int device = 0;
  std::deque<std::function<void()>> work;
  std::size_t done = 0;
};

struct EmulatedEvent {
  EmulatedStream* stream = nullptr;
  std::size_t after = 0;
};

struct EmulatedPool {};

namespace {

using understudy::emulator::Memory;
using understudy::emulator::misuse;

std::string variable(const char* name, const char* otherwise) {
  const char* text = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets one.
  return text != nullptr ? text : otherwise;
}

struct Machine {
  Machine() {
    std::istringstream list(variable("EMULATED_GPUS", "sound"));
    for (std::string kind; std::getline(list, kind, ',');) kinds.push_back(kind);
    ruin.resize(kinds.size());
  }

  bool is(int device, const char* kind) const { return kinds.at(device) == kind; }
  bool has(const char* driver) const { return !kinds.empty() && is(0, driver); }
  std::size_t capacity(int device) const {
    return is(device, "cramped") ? 1'000'000 : Memory::kBytes;
  }

  bool has_pinned(const void* first, std::size_t bytes) const {
    const auto* start = static_cast<const char*>(first);
    for (const auto& [block, size] : pinned) {
      if (start >= block && start + bytes <= static_cast<const char*>(block) + size) return true;
    }
    return false;
  }

  std::recursive_mutex mutex;
  std::vector<std::string> kinds;
  std::vector<cudaError_t> ruin;
  Memory memory;
  std::map<void*, std::size_t> pinned;
  std::string copies = variable("EMULATED_COPIES", "");
};

// Never destroyed, since a worker may outlive `main`.
Machine& machine() {
  static Machine& only = *new Machine;
  return only;
}

thread_local int current = 0;
thread_local cudaError_t last_error = cudaSuccess;

cudaError_t fail(cudaError_t status) { return last_error = status; }

// A call that needs a sound context on the current device, which must be the stream's.
template <class Work>
cudaError_t in_context(const EmulatedStream* stream, const Work& work) {
  const std::lock_guard lock(machine().mutex);
  if (stream != nullptr && stream->device != current) misuse("a stream of another device was used");
  if (machine().ruin[current] != cudaSuccess) return fail(machine().ruin[current]);
  work();
  return cudaSuccess;
}

cudaError_t enqueue(cudaStream_t stream, const std::function<void()>& work) {
  return in_context(stream, [&] {
    stream->work.emplace_back([work] {
      machine().memory.unlock();
      work();
      machine().memory.lock();
    });
  });
}

void require_device_memory(const void* first, std::size_t bytes) {
  if (!machine().memory.has_allocated(first, bytes)) misuse("a copy lies outside device memory");
}

bool is_mapped(std::uintptr_t address) {
  const auto page = static_cast<std::uintptr_t>(::getpagesize());
  // Below this lie counts, pairs of them and AddressSanitizer's shadow, and no memory of a program
  // that may be loaded anywhere.
  constexpr std::uintptr_t kLeastAddress = std::uintptr_t{1} << 45U;
  unsigned char resident = 0;
  return address >= kLeastAddress &&
         ::mincore(reinterpret_cast<void*>(address / page * page), 1, &resident) == 0;
}

}  // namespace

void understudy::emulator::Running::begin(std::span<const std::byte> kernel) {
  auto* stream = static_cast<cudaStream_t>(detail::current_device->stream());
  std::unique_lock lock(machine().mutex);
  for (std::size_t at = 0; at + sizeof(void*) <= kernel.size(); at += sizeof(void*)) {
    std::uintptr_t word = 0;
    std::memcpy(&word, &kernel[at], sizeof word);
    if (is_mapped(word) && !machine().memory.holds(reinterpret_cast<void*>(word))) {
      throw FatalError("a kernel holds a pointer to the host's memory");
    }
  }
  if (machine().is(current, "broken")) machine().ruin[current] = cudaErrorECCUncorrectable;
  detail::current_device->check(cudaStreamSynchronize(stream));
  machine().memory.unlock();
  lock.release();
}

understudy::emulator::Running::~Running() {
  machine().memory.lock();
  machine().mutex.unlock();
}

// NOLINTBEGIN(readability-identifier-naming): these are CUDA's names.

void __trap() { machine().ruin[current] = cudaErrorLaunchFailure; }

const char* cudaGetErrorName(cudaError_t status) {
  thread_local std::string name;
  return (name = "error " + std::to_string(status)).c_str();
}
const char* cudaGetErrorString(cudaError_t /*status*/) { return "emulated"; }
cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }

cudaError_t cudaDriverGetVersion(int* version) {
  *version = machine().has("no-driver") ? 0 : machine().has("old-driver") ? 11040 : CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
  if (machine().has("no-driver") || machine().has("old-driver")) {
    return fail(cudaErrorInsufficientDriver);
  }
  *count = static_cast<int>(machine().kinds.size());
  return *count == 0 ? fail(cudaErrorNoDevice) : cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int ordinal) {
  *properties = {"Emulated", machine().capacity(ordinal), machine().is(ordinal, "old") ? 7 : 9, 0};
  if (machine().is(ordinal, "other")) properties->name[0] = 'S';
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int ordinal) {
  if (attribute == cudaDevAttrMemoryPoolsSupported) {
    *value = machine().is(ordinal, "no-pools") ? 0 : 1;
  } else {
    *value = machine().is(ordinal, "prohibited") ? int{cudaComputeModeProhibited} : 0;
  }
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int ordinal) {
  if (machine().is(ordinal, "busy")) return fail(cudaErrorDevicesUnavailable);
  current = ordinal;
  return cudaSuccess;
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  return in_context(nullptr, [&] {
    *total = machine().capacity(current);
    *free = *total - std::min(*total, machine().memory.used_bytes());
  });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  return in_context(nullptr, [&] { *stream = new EmulatedStream{current}; });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return in_context(stream, [&] { stream->run_until(stream->given()); });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  delete stream;
  return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
  return in_context(nullptr, [&] { *event = new EmulatedEvent; });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return in_context(stream, [&] { *event = {stream, stream->given()}; });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  if (event->stream == nullptr) return cudaSuccess;
  const std::lock_guard lock(machine().mutex);
  const cudaError_t ruin = machine().ruin[event->stream->device];
  if (ruin != cudaSuccess) return fail(ruin);
  event->stream->run_until(event->after);
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  return cudaSuccess;
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  if (properties->location.id != current) misuse("a pool was made on another device");
  return in_context(nullptr, [&] { *pool = new EmulatedPool; });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t /*pool*/, cudaMemPoolAttr /*attribute*/,
                                    void* /*value*/) {
  return cudaSuccess;
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t /*pool*/, std::size_t /*kept_bytes*/) {
  return cudaSuccess;
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  delete pool;
  return cudaSuccess;
}

// A pool need not reuse what its stream has freed before the stream has come that far.
cudaError_t cudaMallocFromPoolAsync(void** memory, std::size_t bytes, cudaMemPool_t /*pool*/,
                                    cudaStream_t stream) {
  const cudaError_t status = in_context(
      stream, [&] { *memory = machine().memory.allocate(bytes, machine().capacity(current)); });
  return status == cudaSuccess && *memory == nullptr ? fail(cudaErrorMemoryAllocation) : status;
}

cudaError_t cudaFreeAsync(void* memory, cudaStream_t stream) {
  return enqueue(stream, [=] { machine().memory.release(memory); });
}

cudaError_t cudaHostAlloc(void** memory, std::size_t bytes, unsigned /*flags*/) {
  return in_context(nullptr, [&] { machine().pinned[*memory = std::malloc(bytes)] = bytes; });
}

cudaError_t cudaFreeHost(void* memory) {
  const std::lock_guard lock(machine().mutex);
  machine().pinned.erase(memory);
  std::free(memory);
  return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind way,
                            cudaStream_t stream) {
  return enqueue(stream, [=] {
    if (way != cudaMemcpyDeviceToHost) require_device_memory(to, bytes);
    if (way != cudaMemcpyHostToDevice) require_device_memory(from, bytes);
    const bool up = way == cudaMemcpyHostToDevice;
    if (way != cudaMemcpyDeviceToDevice) {
      if (!machine().has_pinned(up ? from : to, bytes)) misuse("a copy's buffer is not pinned");
      if (!machine().copies.empty()) {
        std::ofstream(machine().copies, std::ios::app) << (up ? "up " : "down ") << bytes << '\n';
      }
    }
    std::memcpy(to, from, bytes);
  });
}

cudaError_t cudaMemsetAsync(void* memory, int value, std::size_t bytes, cudaStream_t stream) {
  return enqueue(stream, [=] {
    require_device_memory(memory, bytes);
    std::memset(memory, value, bytes);
  });
}

// NOLINTEND(readability-identifier-naming)
