// One HTTP exchange through libcurl, on a connection that is kept for the next one.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>

#include "storage/s3/retries.hpp"

namespace understudy::engine {

/// The names are in lower case.
using HttpHeaders = std::map<std::string, std::string>;

struct HttpRequest {
  std::string method;
  std::string url;
  HttpHeaders headers;
  std::string_view body;
  std::size_t max_reply_bytes = 0;
  std::string ca_bundle;  ///< Empty for the system's certificates.
};

struct HttpReply {
  int status = 0;
  HttpHeaders headers;
  std::string body;
  std::string failure;  ///< Why the reply did not arrive whole, if it did not.

  /// Empty if there is none.
  std::string header(const std::string& name) const {
    const auto found = headers.find(name);
    return found == headers.end() ? "" : found->second;
  }
};

/// Throws StoreError if it is cancelled, or if another attempt could not succeed either.
HttpReply exchange_http(const HttpRequest& request, const Retries& retries);

/// Throws StoreError with ECANCELED once `retries` says so.
void end_if_cancelled(const Retries& retries);

}  // namespace understudy::engine
