// Signs a request, repeats it while it fails for a passing reason, and explains a refusal.
#pragma once

#include <limits>
#include <map>
#include <string>
#include <string_view>

#include "storage/s3/http.hpp"
#include "storage/s3/xml.hpp"

namespace understudy::engine {

struct ObjectName {
  std::string bucket;
  std::string key;

  explicit ObjectName(const std::string& url);
  std::string url_of(const std::string& other_key) const {
    return "s3://" + bucket + "/" + other_key;
  }
};

struct S3Request {
  const char* action = "";  ///< Messages start with "cannot ACTION URL".
  std::string method;
  std::string url;
  std::map<std::string, std::string> query;
  HttpHeaders headers;
  std::string_view body;
  bool to_bucket = false;  ///< The key in `url` is only for messages.
  /// The root element of a successful answer, if that is XML.
  std::string result;
  std::size_t max_reply_bytes = std::numeric_limits<std::size_t>::max();
};

struct S3Reply : HttpReply {
  XmlElement xml;
  /// S3's name for the error. The rest of an error's body is never shown, because it can echo the
  /// session token.
  std::string code;
  bool ok = false;
};

/// Without its quotes, which some stores leave out in listings.
inline std::string bare_etag(std::string etag) {
  std::erase(etag, '"');
  return etag;
}

/// Returns the first answer that another attempt would not change. Throws StoreError.
S3Reply send_request(const S3Request& request, const Retries& retries);
/// Also throws if that answer is a refusal.
S3Reply require_request(const S3Request& request, const Retries& retries);

[[noreturn]] void fail_request(const S3Request& request, const S3Reply& refusal);
[[noreturn]] void fail_request(const S3Request& request, int error, const std::string& cause);

}  // namespace understudy::engine
