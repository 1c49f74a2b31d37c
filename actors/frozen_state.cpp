#include "actors/frozen_state.hpp"

namespace understudy::engine {
namespace {

struct Frozen {
  detail::DeviceBytes on_device;
  detail::Array<std::byte> fetched;
};

}  // namespace

StateView freeze(const detail::StateBase& state, const std::shared_ptr<Gpu>& courier) {
  const detail::DeviceBytes* bytes = state.away();
  if (bytes == nullptr) return {state.name(), state.save(), state.is_constant()};
  const auto frozen = std::make_shared<Frozen>();
  try {
    frozen->on_device = detail::DeviceBytes(bytes->size());
  } catch (const DeviceError& error) {
    if (error.kind != DeviceError::Kind::kFull) throw;
    return {state.name(), state.save()};
  }
  current_gpu()->copy(frozen->on_device.data(), bytes->data(), bytes->size());
  return {.name = state.name(), .fetch = [frozen, courier]() -> std::span<const std::byte> {
            frozen->fetched.resize(frozen->on_device.size());
            courier->download(frozen->fetched.data(), frozen->on_device.data(),
                              frozen->fetched.size());
            frozen->on_device = {};
            return frozen->fetched;
          }};
}

}  // namespace understudy::engine
