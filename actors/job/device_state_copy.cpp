#include "actors/job/device_state_copy.hpp"

namespace understudy::engine {
namespace {

struct StateCopy {
  std::shared_ptr<void> loan = std::make_shared<char>();  ///< It outlives the next member.
  detail::DeviceBytes on_device;
  detail::Array<std::byte> fetched;
};

StateView copy_state(const detail::StateBase& state, const std::shared_ptr<Gpu>& copy_stream,
                     std::vector<std::weak_ptr<void>>& loans) {
  const detail::DeviceBytes* bytes = state.away();
  if (bytes == nullptr) return {state.name(), state.save(), state.is_constant()};
  const auto copy = std::make_shared<StateCopy>();
  try {
    copy->on_device = detail::DeviceBytes(bytes->size());
  } catch (const DeviceError& error) {
    if (error.kind != DeviceError::Kind::kFull) throw;
    return {state.name(), state.save()};
  }
  loans.push_back(copy->loan);
  current_gpu()->copy(copy->on_device.data(), bytes->data(), bytes->size());
  return {.name = state.name(), .fetch = [copy, copy_stream]() -> std::span<const std::byte> {
            copy->fetched.resize(copy->on_device.size());
            copy_stream->download(copy->fetched.data(), copy->on_device.data(),
                                  copy->fetched.size());
            copy->on_device = {};
            copy->loan.reset();
            return copy->fetched;
          }};
}

}  // namespace

std::vector<StateView> copy_states(std::span<detail::StateBase* const> states,
                                   const std::shared_ptr<Gpu>& copy_stream) {
  std::vector<StateView> views;
  std::vector<std::weak_ptr<void>> loans;
  for (const detail::StateBase* state : states)
    views.push_back(copy_state(*state, copy_stream, loans));
  // Only after all copies, or the copy of one state could wait for that of another.
  if (!loans.empty()) current_gpu()->expect_back(loans);
  return views;
}

}  // namespace understudy::engine
