// Packs a round's batches into fewer, for a job that sends more than one record can list.
#pragma once

#include <vector>

#include "actors/job/rounds.hpp"

namespace understudy::engine {

/// Changes nothing unless there are tens of thousands of batches.
void bundle_if_many(std::vector<OutgoingBatch>& batches, Rounds& rounds);

/// Gives one sender's batches back as they were before bundling.
void unbundle(Batches& batches);

}  // namespace understudy::engine
