#include "storage/s3/signature.hpp"

#include <fmt/core.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>

#include <array>
#include <cerrno>

#include "storage/s3/endpoint.hpp"
#include "storage/s3/store_error.hpp"

namespace understudy::engine {
namespace {

using DigestBytes = std::array<unsigned char, EVP_MAX_MD_SIZE>;

const unsigned char* unsigned_bytes(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

std::string digest_of(std::string_view bytes, const EVP_MD* kind) {
  DigestBytes digest{};
  unsigned size = 0;
  if (EVP_Digest(bytes.data(), bytes.size(), digest.data(), &size, kind, nullptr) != 1)
    throw StoreError(EINVAL, fmt::format("OpenSSL cannot compute {}", EVP_MD_get0_name(kind)));
  return {digest.begin(), digest.begin() + size};
}

std::string hmac_of(std::string_view key, std::string_view text) {
  DigestBytes digest{};
  unsigned size = 0;
  if (HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()), unsigned_bytes(text),
           text.size(), digest.data(), &size) == nullptr) {
    throw StoreError(EINVAL, "OpenSSL cannot sign the request");
  }
  return {digest.begin(), digest.begin() + size};
}

std::string hex_of(std::string_view bytes) {
  std::string text;
  for (const unsigned char byte : bytes) text += fmt::format("{:02x}", byte);
  return text;
}

}  // namespace

std::string percent_encoded(std::string_view text, bool keep_slashes) {
  std::string encoded;
  for (const char c : text) {
    if (is_plain_name({c}) || c == '~' || (c == '/' && keep_slashes)) {
      encoded += c;
    } else {
      encoded += fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
  }
  return encoded;
}

std::string query_text(const std::map<std::string, std::string>& query) {
  std::string text;
  for (const auto& [name, value] : query)
    text += fmt::format("{}{}={}", text.empty() ? "" : "&", name, percent_encoded(value, false));
  return text;
}

std::string sha256_hex(std::string_view bytes) { return hex_of(digest_of(bytes, EVP_sha256())); }

std::string md5_base64(std::string_view bytes) {
  const std::string digest = digest_of(bytes, EVP_md5());
  DigestBytes text{};
  const int size =
      EVP_EncodeBlock(text.data(), unsigned_bytes(digest), static_cast<int>(digest.size()));
  return {text.begin(), text.begin() + size};
}

void sign(const SignedParts& parts, const Credentials& credentials, HttpHeaders& headers) {
  std::tm utc{};
  ::gmtime_r(&parts.time, &utc);
  const std::string day =
      fmt::format("{}{:02}{:02}", utc.tm_year + 1900, utc.tm_mon + 1, utc.tm_mday);
  const std::string time =
      fmt::format("{}T{:02}{:02}{:02}Z", day, utc.tm_hour, utc.tm_min, utc.tm_sec);
  headers["x-amz-date"] = time;
  if (!credentials.token.empty()) headers["x-amz-security-token"] = credentials.token;

  std::string names;
  std::string lines;
  for (const auto& [name, value] : headers) {
    // Only these must be signed. Gateways may rewrite the others.
    if (name != "host" && name != "content-md5" && !name.starts_with("x-amz-")) continue;
    names += (names.empty() ? "" : ";") + name;
    lines += fmt::format("{}:{}\n", name, value);
  }
  const std::string canonical =
      fmt::format("{}\n{}\n{}\n{}\n{}\n{}", parts.method, parts.path, parts.query, lines, names,
                  headers.at("x-amz-content-sha256"));
  const std::string scope = fmt::format("{}/{}/s3/aws4_request", day, parts.region);
  std::string key = hmac_of(hmac_of("AWS4" + credentials.secret, day), parts.region);
  key = hmac_of(hmac_of(key, "s3"), "aws4_request");
  const std::string signature =
      hmac_of(key, fmt::format("AWS4-HMAC-SHA256\n{}\n{}\n{}", time, scope, sha256_hex(canonical)));
  headers["authorization"] =
      fmt::format("AWS4-HMAC-SHA256 Credential={}/{}, SignedHeaders={}, Signature={}",
                  credentials.key_id, scope, names, hex_of(signature));
}

}  // namespace understudy::engine
