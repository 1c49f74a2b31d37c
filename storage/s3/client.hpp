// A client for S3 and compatible stores. libcurl is loaded by the first request.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "storage/s3/retries.hpp"

namespace understudy::engine {

struct ObjectInfo {
  std::string url;
  std::uint64_t size = 0;
  std::string etag;
};

/// The size of an upload's part, counted from 0. It grows, so that S3's 10,000 parts hold 5 TiB.
constexpr std::size_t upload_part_bytes(std::size_t part) {
  return std::size_t{8} << (20 + part / 1000);
}

/// A multipart upload, which is aborted unless it is completed.
class Upload {
 public:
  virtual ~Upload() = default;

  /// Sends a part whenever enough bytes have gathered.
  virtual void append(std::string_view bytes) = 0;
  /// Sends the last part. The object does not exist yet.
  virtual void flush() = 0;
  /// Makes the object appear, whole.
  virtual void complete() = 0;
  /// Likewise, unless there already is such an object. Returns whether this one appeared.
  virtual bool complete_if_absent() = 0;
};

/// Thread-safe, and cheap to copy. Every call takes `s3://bucket/key`, and throws std::system_error
/// with a message that names it: ENOENT for no such object, EACCES for a refusal or a lack of
/// credentials, EHOSTUNREACH once its patience is spent, and EINVAL for any other answer.
class S3Client {
 public:
  explicit S3Client(Retries retries = {}) : retries_(std::move(retries)) {}

  const Retries& retries() const { return retries_; }

  /// Nothing if there is no such object.
  std::optional<ObjectInfo> head(const std::string& url) const;
  /// All objects whose URLs start with `prefix`, sorted.
  std::vector<ObjectInfo> list(const std::string& prefix) const;
  /// The names of the objects and folders directly in `folder`, sorted.
  std::vector<std::string> names_in(const std::string& folder) const;

  /// Nothing if there is no such object.
  std::optional<std::string> get(const std::string& url) const;
  /// `head` and the first `count` bytes, in one request. `count` must not be 0.
  ObjectInfo read_start(const std::string& url, std::size_t count, std::string& bytes) const;
  /// Fills `bytes` from `offset` on, or as much as the object holds, and returns that count. Fails
  /// with ESTALE if the object no longer has `object.etag`.
  std::size_t read(const ObjectInfo& object, std::uint64_t offset,
                   std::span<std::byte> bytes) const;

  void put(const std::string& url, std::string_view bytes) const;
  /// Returns whether the object now has these bytes, so that a lost reply does not look like a
  /// defeat. Writers that compete must write different bytes.
  bool put_if_absent(const std::string& url, std::string_view bytes) const;
  /// Writes if the object still has `etag`, or if that is empty, and returns the new one. After a
  /// lost reply it may return nothing although it has written.
  std::optional<std::string> put_if_unchanged(const std::string& url, std::string_view bytes,
                                              const std::string& etag) const;
  std::unique_ptr<Upload> begin_upload(const std::string& url) const;
  /// Aborts the unfinished uploads of all objects whose URLs start with `prefix`, or only those
  /// whose URLs are `chosen`.
  void abort_uploads(const std::string& prefix,
                     const std::function<bool(const std::string&)>& chosen = {}) const;
  /// It is no error if there is no such object.
  void remove(const std::string& url) const;

 private:
  Retries retries_;
};

}  // namespace understudy::engine
