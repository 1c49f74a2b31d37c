#include "cli/output/side_object.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

#include "cli/output/printer.hpp"
#include "storage/s3/client.hpp"
#include "understudy/errors.hpp"

namespace understudy::engine {
namespace {

struct SideChange {
  std::string text;
  bool replaces = false;
};

class SideObject final : public SideFile {
 public:
  SideObject(std::string url, Earlier earlier)
      : url_(std::move(url)), must_read_(earlier == Earlier::kKeep) {
    try {
      if (url_.ends_with('/')) throw InputError("cannot write " + url_ + ": it is a folder");
      if (!must_read_) etag_ = s3_.put_if_unchanged(url_, "", "").value();
    } catch (const std::system_error& error) {
      throw InputError(error.what());
    }
    uploader_ = std::thread([this] { upload_until_closed(); });
  }
  SideObject(const SideObject&) = delete;
  SideObject& operator=(const SideObject&) = delete;
  ~SideObject() override {
    change([&] { closed_ = true; });
    uploader_.join();
  }

  bool rewritable() const override { return true; }
  const std::string& name() const override { return url_; }

  void append(std::string_view line) override {
    change([&] { (waiting_ ? *waiting_ : waiting_.emplace()).text += line; });
  }

  void rewrite(std::string_view text) override {
    change([&] { waiting_ = {std::string(text), true}; });
  }

  bool drain(const std::function<bool()>& in_a_hurry) override {
    constexpr double kSecondsInAHurry = 5;
    change([&] { due_ = true; });
    for (Stopwatch hurried; hurried.seconds() < kSecondsInAHurry;) {
      if (!in_a_hurry || !in_a_hurry()) hurried = {};
      std::unique_lock lock(mutex_);
      if (changed_.wait_for(lock, Seconds(0.05), [&] { return !waiting_ && !uploading_; }))
        return true;
    }
    return false;
  }

 private:
  void change(const std::function<void()>& action) {
    const std::scoped_lock lock(mutex_);
    action();
    if (closed_ || due_) changed_.notify_all();
  }

  /// The interval grows with the text, so that its uploads take a bounded share of the network.
  Seconds interval() const {
    constexpr double kBytesPerSecond = 250'000;
    return Seconds(std::max(2.0, static_cast<double>(text_.size()) / kBytesPerSecond));
  }

  void upload_until_closed() {
    std::unique_lock lock(mutex_);
    for (;;) {
      changed_.wait_for(lock, interval(), [&] { return closed_ || due_; });
      if (closed_) return;
      due_ = false;
      if (!waiting_) continue;
      const SideChange next = *std::exchange(waiting_, std::nullopt);
      uploading_ = true;
      lock.unlock();
      apply(next);
      lock.lock();
      uploading_ = false;
      changed_.notify_all();
    }
  }

  void apply(const SideChange& next) try {
    if (next.replaces) return s3_.put(url_, next.text);
    if (yielded_) return;
    text_ += next.text;
    if (must_read_) text_.insert(0, s3_.get(url_).value_or(""));
    must_read_ = false;
    while (!upload_text()) {
      const std::optional<ObjectInfo> found = s3_.head(url_);
      // It is a prefix after a lost reply, or if the same command was given again and emptied it.
      yielded_ = !text_.starts_with(s3_.get(url_).value_or(""));
      if (yielded_) return warn("another process now writes " + url_);
      const std::string etag = found ? found->etag : "";
      if (std::exchange(etag_, etag) == etag) etag_.clear();  // The store refuses its own ETag.
    }
  } catch (const std::exception& error) {
    warn(error.what());
  }

  bool upload_text() {
    const std::optional<std::string> etag = s3_.put_if_unchanged(url_, text_, etag_);
    if (etag) etag_ = *etag;
    return etag.has_value();
  }

  void warn(const std::string& text) {
    if (!closed_ && !std::exchange(warned_, true)) say_without_waiting("warning: " + text);
  }

  const std::string url_;
  std::atomic<bool> closed_ = false;
  const S3Client s3_{{.cancelled = [this] { return closed_.load(); }}};

  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<SideChange> waiting_;
  bool due_ = false;
  bool uploading_ = false;

  // The uploader's own.
  std::string text_;
  std::string etag_;
  bool must_read_;
  bool yielded_ = false;
  bool warned_ = false;
  std::thread uploader_;
};

}  // namespace

std::unique_ptr<SideFile> open_side_object(const std::string& url, SideFile::Earlier earlier) {
  return std::make_unique<SideObject>(url, earlier);
}

}  // namespace understudy::engine
