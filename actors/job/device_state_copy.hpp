// Checkpoints state that is on a GPU, without making the job wait for the download.
#pragma once

#include <memory>

#include "kernels/device.hpp"
#include "persistence/checkpoint.hpp"
#include "understudy/state.hpp"

namespace understudy::engine {

/// Views of the states as they are now. A state that is only on the current GPU is copied on that
/// GPU. Its view downloads the copy through `copy_stream`, after the GPU's pending work.
std::vector<StateView> copy_states(std::span<detail::StateBase* const> states,
                                   const std::shared_ptr<Gpu>& copy_stream);

}  // namespace understudy::engine
