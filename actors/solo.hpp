// One worker run again alone, on the caller's thread, from its checkpoint and log.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "actors/job_services.hpp"
#include "messages/protocol.hpp"

namespace understudy::engine {

struct Solo {
  JobServices services;
  RunStore store;
  Order start;                         ///< It holds a `Start`.
  std::optional<std::uint64_t> until;  ///< The last superstep to run.
  std::function<void(const std::string&)> inform;
  std::function<void(Place)> on_place;  ///< Before each call into the job.
};

/// It writes no output and sends nothing. What the job throws passes; it throws InputError itself
/// for what was not stored.
void replay_alone(const Solo& solo);

}  // namespace understudy::engine
