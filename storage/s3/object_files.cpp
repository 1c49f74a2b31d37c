#include "storage/s3/object_files.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <utility>

#include "storage/s3/store_error.hpp"

namespace understudy::engine {
namespace {

using Pieces = std::span<const std::span<const std::byte>>;

constexpr std::size_t kFirstReadAhead = std::size_t{256} << 10U;
constexpr std::size_t kMostReadAhead = std::size_t{16} << 20U;

std::string_view text_of(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// Reads ahead, and further each time that the reader goes on where the last request ended.
class ObjectReader final : public File {
 public:
  ObjectReader(S3Client client, const std::string& url)
      : client_(std::move(client)), object_(client_.read_start(url, kFirstReadAhead, window_)) {}

  std::uint64_t size() override { return object_.size; }

  std::size_t read(std::uint64_t offset, std::span<std::byte> bytes) override {
    std::size_t done = 0;
    while (done < bytes.size() && offset + done < object_.size) {
      const std::uint64_t at = offset + done;
      if (at < start_ || at >= start_ + window_.size()) fetch(at, bytes.size() - done);
      done += window_.copy(reinterpret_cast<char*>(&bytes[done]), bytes.size() - done, at - start_);
    }
    return done;
  }

  void write(std::uint64_t /*offset*/, Pieces /*pieces*/) override {
    throw StoreError(EBADF, "cannot write " + object_.url + ": it is open for reading");
  }
  void sync() override {}
  void close() override {}

 private:
  void fetch(std::uint64_t offset, std::size_t needed) {
    const std::size_t ahead =
        offset == start_ + window_.size() ? 4 * window_.size() : kFirstReadAhead;
    // The window stays empty if the request throws.
    std::string window = std::exchange(window_, {});
    window.resize(std::min({std::max(ahead, needed), kMostReadAhead, object_.size - offset}));
    client_.read(object_, offset, std::as_writable_bytes(std::span(window)));
    window_ = std::move(window);
    start_ = offset;
  }

  S3Client client_;
  std::string window_;
  std::uint64_t start_ = 0;
  ObjectInfo object_;
};

/// One PUT if all fits in a part, and otherwise a multipart upload.
class ObjectWriter final : public File {
 public:
  ObjectWriter(S3Client client, std::string url, IfTaken if_taken)
      : client_(std::move(client)), url_(std::move(url)), if_taken_(if_taken) {}

  std::uint64_t size() override { return size_; }

  std::size_t read(std::uint64_t /*offset*/, std::span<std::byte> /*bytes*/) override {
    throw StoreError(EBADF, "cannot read " + url_ + ": it is open for writing");
  }

  void write(std::uint64_t offset, Pieces pieces) override {
    if (offset != size_ || phase_ != Phase::kWriting)
      throw StoreError(ESPIPE, "cannot write " + url_ + ": an object is written once, in order");
    phase_ = Phase::kFailed;
    for (const auto piece : pieces) {
      size_ += piece.size();
      if (!upload_ && size_ > upload_part_bytes(0)) {
        upload_ = client_.begin_upload(url_);
        upload_->append(std::exchange(start_, {}));
      }
      if (upload_) {
        upload_->append(text_of(piece));
      } else {
        start_ += text_of(piece);
      }
    }
    phase_ = Phase::kWriting;
  }

  void sync() override {
    if (phase_ == Phase::kStored) return;
    if (std::exchange(phase_, Phase::kFailed) == Phase::kFailed)
      throw StoreError(EIO, "cannot write " + url_ + ": an earlier write has failed");
    if (if_taken_ == IfTaken::kReplace) {
      upload_ ? upload_->complete() : client_.put(url_, start_);
    } else if (!(upload_ ? upload_->complete_if_absent() : client_.put_if_absent(url_, start_))) {
      throw StoreError(EEXIST, "cannot create " + url_ + ": it exists");
    }
    phase_ = Phase::kStored;
  }

  void close() override { sync(); }

 private:
  enum class Phase : std::uint8_t { kWriting, kFailed, kStored };

  S3Client client_;
  std::string url_;
  IfTaken if_taken_;
  std::string start_;
  std::unique_ptr<Upload> upload_;
  std::uint64_t size_ = 0;
  Phase phase_ = Phase::kWriting;
};

class ObjectEditor final : public File {
 public:
  ObjectEditor(S3Client client, std::string url)
      : client_(std::move(client)), url_(std::move(url)) {
    ObjectReader reader(client_, url_);
    bytes_.resize(reader.size());
    reader.read(0, bytes_);
  }

  std::uint64_t size() override { return bytes_.size(); }

  std::size_t read(std::uint64_t offset, std::span<std::byte> bytes) override {
    return text_of(bytes_).copy(reinterpret_cast<char*>(bytes.data()), bytes.size(),
                                std::min(offset, size()));
  }

  void write(std::uint64_t offset, Pieces pieces) override {
    for (const auto piece : pieces) {
      bytes_.resize(std::max(size(), offset + piece.size()));
      std::ranges::copy(piece, bytes_.data() + offset);
      offset += piece.size();
    }
    copy_to_object(*this, client_, url_, IfTaken::kReplace);
  }

  void sync() override {}
  void close() override {}

 private:
  S3Client client_;
  std::string url_;
  std::vector<std::byte> bytes_;
};

}  // namespace

std::unique_ptr<File> open_object(const S3Client& client, const std::string& url,
                                  FileSystem::Mode mode) {
  if (mode == FileSystem::Mode::kRead) return std::make_unique<ObjectReader>(client, url);
  if (mode == FileSystem::Mode::kOverwrite) return std::make_unique<ObjectEditor>(client, url);
  return std::make_unique<ObjectWriter>(client, url, IfTaken::kFail);
}

void copy_to_object(File& from, const S3Client& client, const std::string& url, IfTaken if_taken) {
  ObjectWriter to(client, url, if_taken);
  std::vector<std::byte> buffer(std::min(from.size(), kFirstReadAhead));
  while (const std::size_t count = from.read(to.size(), buffer))
    to.write(to.size(), std::array{std::span<const std::byte>(buffer).first(count)});
  to.close();
}

}  // namespace understudy::engine
