// Checkpointing state that is on a GPU, without keeping the job waiting while it crosses.
#pragma once

#include <memory>

#include "kernels/device.hpp"
#include "persistence/checkpoint.hpp"
#include "understudy/state.hpp"

namespace understudy::engine {

/// Views of the states as they are now. One that only the current device has is copied there, and
/// its view fetches that copy through `courier`, once the device has done its work so far.
std::vector<StateView> freeze(std::span<detail::StateBase* const> states,
                              const std::shared_ptr<Gpu>& courier);

}  // namespace understudy::engine
