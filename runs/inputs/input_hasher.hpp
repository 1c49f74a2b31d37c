// Hashes a run's inputs in the root while the workers load them.
#pragma once

#include <future>
#include <map>
#include <string>
#include <thread>

#include "runs/launch/job_description.hpp"

namespace understudy::engine {

/// By the names of the inputs.
using Digests = std::map<std::string, std::string>;

class InputHasher {
 public:
  /// Hashes the inputs of `job` that have no digest yet: small ones at once, into `job`, and the
  /// others in the background. Those digests are written to the job's staging folder. If that is
  /// in a bucket, all are hashed at once.
  explicit InputHasher(JobDescription& job);

  /// The digests computed in the background; empty until they are ready. Thread-safe.
  Digests ready() const;

 private:
  std::shared_future<Digests> digests_;
  std::jthread thread_;
};

/// In any process of the run: the digest that an input had when the run began, or "" if that is not
/// known. It waits for the root to post it.
std::string await_digest(const JobDescription& job, const std::string& input);

/// How many threads hash an input that the run is waiting for.
std::uint32_t hashing_threads();

}  // namespace understudy::engine
