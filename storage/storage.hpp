// One file system for local paths and for `s3://` URLs.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/files/file_system.hpp"
#include "storage/s3/client.hpp"
#include "storage/url.hpp"

namespace understudy::engine {

/// In a bucket, a file is written from start to end, and appears whole at its first `sync` or
/// `close`. Folders need no making.
class Storage final : public FileSystem {
 public:
  explicit Storage(Retries retries = {}, FileSystem& disk = real_file_system())
      : disk_(&disk), s3_(std::move(retries)) {}

  std::unique_ptr<File> open(const Path& file, Mode mode) override;
  std::vector<std::string> list(const Path& folder) override;
  void make_folder(const Path& folder) override;
  void sync_folder(const Path& folder) override;
  void link(const Path& from, const Path& to) override;
  void rename(const Path& from, const Path& to) override;
  void remove(const Path& path) override;

  // For small files that other hosts read. On a disk they are private to this user.
  /// Nothing if there is no such file.
  std::optional<std::string> get(const Path& file);
  /// A reader sees the old text or the new. It need not survive a power failure.
  void put(const Path& file, const std::string& text);
  /// As `S3Client::put_if_absent`.
  bool put_if_absent(const Path& file, const std::string& text);

  /// Removes a folder with all that is in it.
  void remove_all(const Path& folder);
  /// The size of all files in and below a folder.
  std::uint64_t bytes_in(const Path& folder);

  /// Throws InputError if `folder` is in a bucket that cannot be written, or whose store ignores
  /// conditional writes.
  void require_conditional_writes(const Path& folder);

  const S3Client& s3() const { return s3_; }

 private:
  FileSystem* disk_;
  S3Client s3_;
};

/// With the default `Retries`.
Storage& storage();

}  // namespace understudy::engine
