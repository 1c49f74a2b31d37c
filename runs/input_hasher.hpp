// Hashes a run's inputs in the root while the workers load them.
#pragma once

#include <future>
#include <map>
#include <string>
#include <thread>

#include "runs/job_description.hpp"

namespace understudy::engine {

/// By the names of the inputs.
using Digests = std::map<std::string, std::string>;

class InputHasher {
 public:
  /// Takes the inputs of `job` that have no digest yet. It hashes small ones at once, into `job`.
  /// The digests of the others are posted in the job's staging folder when they are ready.
  explicit InputHasher(JobDescription& job);

  /// Those of the others; none until they are ready. Any thread may call it.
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
