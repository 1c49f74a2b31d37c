#include "actors/frozen_state.hpp"

namespace understudy::engine {
namespace {

struct Frozen {
  std::shared_ptr<void> loan = std::make_shared<char>();  ///< It outlives the next member.
  detail::DeviceBytes on_device;
  detail::Array<std::byte> fetched;
};

StateView freeze(const detail::StateBase& state, const std::shared_ptr<Gpu>& courier,
                 std::vector<std::weak_ptr<void>>& loans) {
  const detail::DeviceBytes* bytes = state.away();
  if (bytes == nullptr) return {state.name(), state.save(), state.is_constant()};
  const auto frozen = std::make_shared<Frozen>();
  try {
    frozen->on_device = detail::DeviceBytes(bytes->size());
  } catch (const DeviceError& error) {
    if (error.kind != DeviceError::Kind::kFull) throw;
    return {state.name(), state.save()};
  }
  loans.push_back(frozen->loan);
  current_gpu()->copy(frozen->on_device.data(), bytes->data(), bytes->size());
  return {.name = state.name(), .fetch = [frozen, courier]() -> std::span<const std::byte> {
            frozen->fetched.resize(frozen->on_device.size());
            courier->download(frozen->fetched.data(), frozen->on_device.data(),
                              frozen->fetched.size());
            frozen->on_device = {};
            frozen->loan.reset();
            return frozen->fetched;
          }};
}

}  // namespace

std::vector<StateView> freeze(std::span<detail::StateBase* const> states,
                              const std::shared_ptr<Gpu>& courier) {
  std::vector<StateView> views;
  std::vector<std::weak_ptr<void>> loans;
  for (const detail::StateBase* state : states) views.push_back(freeze(*state, courier, loans));
  // Not before, or the copy of one state could wait for that of another.
  if (!loans.empty()) current_gpu()->expect_back(loans);
  return views;
}

}  // namespace understudy::engine
