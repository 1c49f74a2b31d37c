// Checkpointing state that is on a GPU, without keeping the job waiting while it crosses.
#pragma once

#include <memory>

#include "kernels/device.hpp"
#include "persistence/checkpoint.hpp"
#include "understudy/state.hpp"

namespace understudy::engine {

/// A view of `state` as it is now. If only the current device has it, it is copied there, and the
/// view fetches that copy through `courier`, once the device has done its work so far.
StateView freeze(const detail::StateBase& state, const std::shared_ptr<Gpu>& courier);

}  // namespace understudy::engine
