#include "base/files/retrying_file.hpp"

#include <cerrno>
#include <chrono>
#include <thread>
#include <type_traits>

#include "base/invariant.hpp"

namespace understudy::engine {
namespace {

class RetryingFile final : public File {
 public:
  RetryingFile(FileSystem& files, FileSystem::Path path) : files_(files), path_(std::move(path)) {
    retrying([] {});
  }

  std::uint64_t size() override {
    return retrying([&] { return file_->size(); });
  }
  std::size_t read(std::uint64_t offset, std::span<std::byte> bytes) override {
    return retrying([&] { return file_->read(offset, bytes); });
  }
  void write(std::uint64_t /*offset*/,
             std::span<const std::span<const std::byte>> /*pieces*/) override {
    invariant(false, "a file that is open for reading is not written");
  }
  void sync() override {}
  void close() override { file_.reset(); }

 private:
  template <class Call>
  std::invoke_result_t<Call> retrying(const Call& call) {
    constexpr int kRetries = 4;
    constexpr std::chrono::milliseconds kFirstPause{10};
    for (int retry = 0;; ++retry) {
      try {
        if (!file_) file_ = files_.open(path_, FileSystem::Mode::kRead);
        return call();
      } catch (const std::system_error& error) {
        // A stale handle stays stale.
        file_.reset();
        const int code = error.code().value();
        if (retry == kRetries || (code != EIO && code != ESTALE && code != ETIMEDOUT)) throw;
      }
      std::this_thread::sleep_for(kFirstPause * (1 << retry));
    }
  }

  FileSystem& files_;
  FileSystem::Path path_;
  std::unique_ptr<File> file_;
};

}  // namespace

std::unique_ptr<File> open_with_retries(FileSystem& files, const FileSystem::Path& path) {
  return std::make_unique<RetryingFile>(files, path);
}

}  // namespace understudy::engine
