// A job's declared states, aggregates and channels, which decide if it can restore a checkpoint.
#pragma once

#include <map>
#include <set>
#include <string>

#include "understudy/job.hpp"

namespace understudy::engine {

struct Declarations {
  /// Each state, aggregate and channel, with its type: see understudy/detail/type_tag.hpp.
  std::map<std::string, std::string> types;
  /// The states that can start at their initial values.
  std::set<std::string> may_be_new;
};

Declarations declared_by(Job& job);

/// Why a job cannot restore checkpoints that were written with the `stored` types; empty if it can.
std::string incompatibility(const std::map<std::string, std::string>& stored,
                            const Declarations& job);

}  // namespace understudy::engine
