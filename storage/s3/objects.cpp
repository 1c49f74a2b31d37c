// The requests of S3Client that concern one whole object, or a range of it.
#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "base/words.hpp"
#include "storage/s3/client.hpp"
#include "storage/s3/request.hpp"

namespace understudy::engine {
namespace {

/// Bounds both the extra memory and what a broken connection wastes.
constexpr std::size_t kLargestRange = std::size_t{16} << 20U;
constexpr std::size_t kRoomForAnError = std::size_t{64} << 10U;

bool is_absent(const S3Reply& reply) { return reply.status == 404 && reply.code != "NoSuchBucket"; }

S3Request range_request(const std::string& url, std::uint64_t offset, std::size_t count) {
  return {.action = "read",
          .method = "GET",
          .url = url,
          .headers = {{"range", fmt::format("bytes={}-{}", offset, offset + count - 1)}},
          .max_reply_bytes = std::max(count, kRoomForAnError)};
}

/// Returns the object's size, after checking that the reply has exactly the bytes asked for.
std::uint64_t check_range(const S3Request& request, const S3Reply& reply, std::uint64_t offset,
                          std::size_t count) {
  if (!reply.ok) fail_request(request, reply);
  const std::size_t got = reply.body.size();
  if (reply.status == 200 && offset == 0 && got <= count &&
      number_in<std::size_t>(reply.header("content-length")) == got) {
    return got;
  }
  const std::string range = reply.header("content-range");
  const auto size = number_in<std::uint64_t>(range.substr(range.find('/') + 1));
  if (!size || *size < offset || got != std::min<std::uint64_t>(count, *size - offset) ||
      range != fmt::format("bytes {}-{}/{}", offset, offset + got - 1, *size)) {
    fail_request(request, EINVAL, "the store did not send the range that was asked for");
  }
  return *size;
}

}  // namespace

std::optional<ObjectInfo> S3Client::head(const std::string& url) const {
  const S3Request request{.action = "read", .method = "HEAD", .url = url};
  S3Reply reply = send_request(request, retries_);
  if (!reply.ok && !is_absent(reply)) {
    // Only an answer with a body names the cause, such as credentials that must be renewed.
    const S3Reply explained = send_request(range_request(url, 0, 1), retries_);
    if (!explained.ok && explained.status != 416 && !is_absent(explained))
      fail_request(request, explained);
    reply = send_request(request, retries_);
  }
  if (is_absent(reply)) return std::nullopt;
  if (!reply.ok) fail_request(request, reply);
  const auto size = number_in<std::uint64_t>(reply.header("content-length"));
  if (!size) fail_request(request, EINVAL, "the store does not give its size");
  return ObjectInfo{url, *size, bare_etag(reply.header("etag"))};
}

std::optional<std::string> S3Client::get(const std::string& url) const {
  const S3Request request{.action = "read", .method = "GET", .url = url};
  S3Reply reply = send_request(request, retries_);
  if (is_absent(reply)) return std::nullopt;
  if (!reply.ok) fail_request(request, reply);
  // SeaweedFS answers a GET of a folder, though not a HEAD, as if that were an empty object.
  if (reply.body.empty() && !head(url)) return std::nullopt;
  return std::move(reply.body);
}

ObjectInfo S3Client::read_start(const std::string& url, std::size_t count,
                                std::string& bytes) const {
  const S3Request request = range_request(url, 0, count);
  S3Reply reply = send_request(request, retries_);
  bytes.clear();
  if (reply.status == 416) return {url};  // An empty object has no range.
  const std::uint64_t size = check_range(request, reply, 0, count);
  bytes = std::move(reply.body);
  return {url, size, bare_etag(reply.header("etag"))};
}

std::size_t S3Client::read(const ObjectInfo& object, std::uint64_t offset,
                           std::span<std::byte> bytes) const {
  const std::size_t wanted =
      std::min<std::uint64_t>(bytes.size(), object.size - std::min(offset, object.size));
  for (std::size_t done = 0; done < wanted; done += kLargestRange) {
    const std::size_t count = std::min(kLargestRange, wanted - done);
    S3Request request = range_request(object.url, offset + done, count);
    if (!object.etag.empty()) request.headers["if-match"] = '"' + object.etag + '"';
    const S3Reply reply = send_request(request, retries_);
    // Some stores ignore the condition.
    const bool other_etag =
        reply.ok && !object.etag.empty() && bare_etag(reply.header("etag")) != object.etag;
    if (reply.status == 412 || reply.status == 416 || other_etag ||
        check_range(request, reply, offset + done, count) != object.size) {
      fail_request(request, ESTALE, "it was replaced or removed while it was being read");
    }
    std::memcpy(&bytes[done], reply.body.data(), count);
  }
  return wanted;
}

void S3Client::put(const std::string& url, std::string_view bytes) const {
  require_request({.action = "write", .method = "PUT", .url = url, .body = bytes}, retries_);
}

bool S3Client::put_if_absent(const std::string& url, std::string_view bytes) const {
  const S3Request request{.action = "write",
                          .method = "PUT",
                          .url = url,
                          .headers = {{"if-none-match", "*"}},
                          .body = bytes};
  const S3Reply reply = send_request(request, retries_);
  if (reply.ok) return true;
  if (reply.status != 412) fail_request(request, reply);
  // The winner may be an earlier attempt of this call, even one that libcurl repeated by itself.
  return get(url) == bytes;
}

std::optional<std::string> S3Client::put_if_unchanged(const std::string& url,
                                                      std::string_view bytes,
                                                      const std::string& etag) const {
  S3Request request{.action = "write", .method = "PUT", .url = url, .body = bytes};
  if (!etag.empty()) request.headers["if-match"] = '"' + etag + '"';
  const S3Reply reply = send_request(request, retries_);
  if (!etag.empty() && (reply.status == 412 || is_absent(reply))) return std::nullopt;
  if (!reply.ok) fail_request(request, reply);
  return bare_etag(reply.header("etag"));
}

void S3Client::remove(const std::string& url) const {
  const S3Request request{.action = "remove", .method = "DELETE", .url = url};
  const S3Reply reply = send_request(request, retries_);
  if (!reply.ok && !is_absent(reply)) fail_request(request, reply);
}

}  // namespace understudy::engine
