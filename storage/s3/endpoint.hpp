// Where a bucket's requests go, according to the environment and the profile.
#pragma once

#include <string>

namespace understudy::engine {

struct StoreEndpoint {
  std::string scheme;  ///< With its "://".
  std::string host;    ///< With the port, if one was given.
  std::string path;    ///< What precedes the slash before a key.
  std::string region;
  std::string ca_bundle;
};

/// Makes no request. Throws StoreError.
StoreEndpoint endpoint_of(const std::string& bucket);

/// Whether the text is not empty, and has only letters, digits, `.`, `-` and `_`.
bool is_plain_name(const std::string& text);

}  // namespace understudy::engine
