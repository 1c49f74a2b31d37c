// Runs a profile's credential_process.
#pragma once

#include "storage/s3/credentials.hpp"
#include "storage/s3/profile.hpp"

namespace understudy::engine {

/// Throws StoreError, whose message quotes neither the command nor anything that it printed.
Credentials run_credential_process(const Profile& profile);

}  // namespace understudy::engine
