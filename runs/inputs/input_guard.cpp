#include "runs/inputs/input_guard.hpp"

#include <optional>

#include "runs/inputs/input_hasher.hpp"
#include "runs/inputs/input_objects.hpp"
#include "storage/url.hpp"
#include "understudy/parameter.hpp"

namespace understudy::engine {
namespace {

// The content is verified before a hook reads it, and the stamp must then hold until the hook ends.
// Equal content afterwards would prove nothing: the file may have been empty in between.
class StampMonitor final : public detail::InputMonitor {
 public:
  StampMonitor(std::shared_ptr<InputGuard> guard, Input& input, const InputFiles& files)
      : guard_(std::move(guard)), input_(input), files_(files), unpacked_(input.setup().unpacked) {}

  void on_use() override {
    const std::scoped_lock lock(mutex_);
    if (in_use_) return;
    in_use_ = guard_->verify(input_.name());
    if (*in_use_ == files_.content.stamp || unpacked_.empty()) return;
    // What was unpacked under another stamp may have been read in the middle of a write.
    detail::InputSetup setup = input_.setup();
    setup.unpacked = unpacked_ + "-" + hexadecimal(fingerprint(std::as_bytes(std::span(*in_use_))));
    input_.set_setup(std::move(setup));
  }

  void after_hook() override {
    const std::scoped_lock lock(mutex_);
    const std::optional<std::string> before = std::exchange(in_use_, std::nullopt);
    if (!before) return;
    // The digest describes the bytes read only if the stamp held until the root finished hashing.
    guard_->digest_of(input_.name());
    if (restamp_files(files_, *before) == *before) return;
    const std::string now = guard_->verify(input_.name());
    throw TransientError(changed_file(files_, *before, now) +
                         " was touched while it was being read, so it must be read again");
  }

 private:
  std::shared_ptr<InputGuard> guard_;
  Input& input_;
  const InputFiles& files_;  ///< The guard's.
  std::string unpacked_;
  std::mutex mutex_;
  std::optional<std::string> in_use_;  ///< The stamp at the running hook's first use.
};

}  // namespace

void InputGuard::watch(Job& instance) {
  for (Input* input : detail::JobAccess::all<Input>(instance)) {
    const auto files = job_.files.find(input->name());
    // Each read of an object names its ETag, so the store itself notices a change.
    if (files == job_.files.end() || is_url(files->second.path)) continue;
    input->set_monitor(std::make_unique<StampMonitor>(shared_from_this(), *input, files->second));
  }
}

std::string InputGuard::digest_of(const std::string& input) {
  const std::scoped_lock lock(mutex_);
  if (!digests_.contains(input)) digests_[input] = await_digest(job_, input);
  return digests_[input];
}

std::string InputGuard::verify(const std::string& input) {
  const InputFiles& files = job_.files.at(input);
  std::string stamp = restamp_files(files, files.content.stamp);
  if (stamp == files.content.stamp) return stamp;
  const std::string digest = digest_of(input);
  const std::scoped_lock lock(mutex_);
  if (verified_[input] == stamp) return stamp;
  if (digest.empty() || hash_files(files, stamp, hashing_threads()) != digest) {
    throw InputError(
        changed_file(files, files.content.stamp, stamp) +
        " changed while the run was using it; the run can continue only with its old content");
  }
  return verified_[input] = stamp;
}

std::string differing_input(const std::string& encoded) {
  const JobDescription job = decode_job(encoded);
  InputGuard guard(job);
  for (const auto& [name, files] : job.files) {
    if (is_url(files.path)) {
      require_access(decode_listing(files.content.stamp));
      continue;
    }
    try {
      guard.verify(name);
    } catch (const InputError&) {
      return changed_file(files, files.content.stamp, stamp_files(files));
    }
  }
  return "";
}

}  // namespace understudy::engine
