// Makes sure that a worker reads only the bytes that its run's inputs held at the start.
#pragma once

#include <map>
#include <mutex>
#include <string>

#include "runs/launch/job_description.hpp"

namespace understudy::engine {

/// Shared by all workers of a process, so that a file whose times have changed is hashed once.
class InputGuard : public std::enable_shared_from_this<InputGuard> {
 public:
  explicit InputGuard(JobDescription job) : job_(std::move(job)) {}

  /// Gives each input of `instance` a monitor. An input that it never uses is never looked at.
  void watch(Job& instance);

  /// As `await_digest`.
  std::string digest_of(const std::string& input);

  /// Returns the input's present stamp. Throws InputError if its content has changed.
  std::string verify(const std::string& input);

 private:
  const JobDescription job_;
  std::mutex mutex_;
  std::map<std::string, std::string> digests_;
  std::map<std::string, std::string> verified_;  ///< The last stamp of each input that had passed.
};

/// For an encoded description: an input that has other content on this host, or "". Throws
/// Unavailable if this host may not read an input in a bucket.
std::string differing_input(const std::string& encoded);

}  // namespace understudy::engine
