#include "kernels/device.hpp"

#include <thread>

namespace understudy::engine {
namespace {

// Static initialisers fill it.
std::vector<DeviceJob>& registry() {
  static std::vector<DeviceJob> jobs;
  return jobs;
}

}  // namespace

const std::vector<DeviceJob>& device_jobs() { return registry(); }

const void* Gpu::constant(std::span<const std::byte> host) {
  if (host.empty()) return nullptr;
  if (const auto found = constants_.find(host.data()); found != constants_.end()) {
    return found->second;
  }
  void* copy = constants_.emplace(host.data(), allocate(host.size())).first->second;
  upload(copy, host.data(), host.size());
  return copy;
}

const void* Gpu::original(const void* copy) const {
  for (const auto& [host, device] : constants_) {
    if (device == copy) return host;
  }
  return nullptr;
}

void Gpu::expect_back(const std::vector<std::weak_ptr<void>>& loans) {
  std::erase_if(loans_, [](const auto& loan) { return loan.expired(); });
  loans_.insert(loans_.end(), loans.begin(), loans.end());
}

void Gpu::await_loans() {
  for (const std::weak_ptr<void>& loan : std::exchange(loans_, {})) {
    while (!loan.expired()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

void Gpu::release_constants() {
  for (const auto& [host, device] : std::exchange(constants_, {})) release(device);
}

}  // namespace understudy::engine

namespace understudy::detail {

constinit thread_local Device* current_device = nullptr;

bool add_device_job(const JobType& job, const DeviceBackend& backend) {
  engine::registry().push_back({job, &backend});
  return true;
}

DeviceBytes::DeviceBytes(std::size_t size)
    : memory_(size != 0 ? current_device->allocate(size) : nullptr,
              {current_device->shared_from_this()}),
      size_(size) {}

void Residence::fetch(void* host) const {
  copy_.device().download(host, copy_.data(), copy_.size());
  where_ = Where::kBoth;
}

void* Residence::send(std::span<const std::byte> host) const {
  if (where_ != Where::kHost || host.empty()) return copy_.data();
  if (copy_.size() != host.size()) copy_ = DeviceBytes(host.size());
  copy_.device().upload(copy_.data(), host.data(), host.size());
  where_ = Where::kBoth;
  return copy_.data();
}

}  // namespace understudy::detail
