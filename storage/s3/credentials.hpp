// The keys that sign requests: from the environment, a profile, or its credential_process. No
// network service is ever asked for them.
#pragma once

#include <chrono>
#include <string>

#include "storage/s3/retries.hpp"

namespace understudy::engine {

struct Credentials {
  using Clock = std::chrono::system_clock;

  std::string key_id;
  std::string secret;
  std::string token;
  Clock::time_point expiry = Clock::time_point::max();

  bool operator==(const Credentials&) const = default;
};

/// Those that will expire soon are renewed in the background. Throws StoreError: EAGAIN if a source
/// that has worked before fails, and otherwise EACCES or ECANCELED.
Credentials current_credentials(const Retries& retries);

/// Makes the next call ask the source again, unless it has already given others.
void discard_credentials(const Credentials& refused);

}  // namespace understudy::engine
