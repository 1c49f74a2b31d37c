// AWS Signature Version 4, and the encodings that it prescribes.
#pragma once

#include <ctime>
#include <map>
#include <string>
#include <string_view>

#include "storage/s3/credentials.hpp"
#include "storage/s3/http.hpp"

namespace understudy::engine {

std::string percent_encoded(std::string_view text, bool keep_slashes);
/// Sorted and encoded, without the `?`.
std::string query_text(const std::map<std::string, std::string>& query);

std::string sha256_hex(std::string_view bytes);
std::string md5_base64(std::string_view bytes);

/// The parts of a request that are signed. The path and query are already encoded.
struct SignedParts {
  std::string method;
  std::string path;
  std::string query;
  std::string region;
  std::time_t time = 0;
};

/// Adds the date, the token and the signature to `headers`, which must have `host` and
/// `x-amz-content-sha256`.
void sign(const SignedParts& parts, const Credentials& credentials, HttpHeaders& headers);

}  // namespace understudy::engine
