#include "runs/inputs/input_hasher.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/files/atomic_file.hpp"
#include "base/files/paths.hpp"
#include "base/files/private_files.hpp"
#include "runs/launch/worker_layout.hpp"
#include "storage/url.hpp"

namespace understudy::engine {
namespace {

// Hashing this much takes about a millisecond.
constexpr std::uint64_t kMostBytesHashedAtOnce = std::uint64_t{4} << 20U;

std::string digests_file(const JobDescription& job) { return job.staging_folder + "/digests"; }

// Its draft tells a worker that the digests are on their way. Null if the disk has no room for it.
std::shared_ptr<AtomicFile> begin_digests_file(const JobDescription& job) {
  ::mkdir(job.staging_folder.c_str(), 0700);
  try {
    return std::make_shared<AtomicFile>(digests_file(job), AtomicFile::Options());
  } catch (const std::system_error&) {
    return nullptr;
  }
}

void post(const Digests& digests, AtomicFile& file) {
  try {
    // Unlike JSON text, CBOR takes names that are not UTF-8.
    std::string encoded;
    nlohmann::json::to_cbor(digests, encoded);
    file.append(encoded);
    file.publish();
  } catch (const std::system_error&) {
    return;  // A worker then treats any change of a file's times as a change of content.
  }
}

}  // namespace

InputHasher::InputHasher(JobDescription& job) {
  std::map<std::string, InputFiles> waiting;
  const bool small = input_bytes(job).value_or(0) <= kMostBytesHashedAtOnce;
  for (auto& [name, input] : job.files) {
    // `resume` does without an input that is gone.
    if (!input.content.digest.empty() || is_gone(input)) continue;
    if (small || is_url(job.staging_folder)) {
      input.content.digest = hash_files(input, input.content.stamp, small ? 1 : hashing_threads());
    } else {
      waiting[name] = input;
    }
  }
  if (waiting.empty()) return;
  std::promise<Digests> promise;
  digests_ = promise.get_future();
  // Most cores are left to the workers, whose parsing takes ten times as long.
  const std::uint32_t threads = std::max(1U, hashing_threads() / 4);
  thread_ = std::jthread([waiting = std::move(waiting), promise = std::move(promise), threads,
                          file = begin_digests_file(job)](const std::stop_token& stop) mutable {
    Digests digests;
    for (const auto& [name, input] : waiting) {
      digests[name] =
          hash_files(input, input.content.stamp, threads, [&] { return stop.stop_requested(); });
    }
    promise.set_value(digests);
    if (file) post(digests, *std::exchange(file, nullptr));
  });
}

Digests InputHasher::ready() const {
  const std::shared_future<Digests> digests = digests_;
  const bool done =
      digests.valid() && digests.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  return done ? digests.get() : Digests();
}

std::string await_digest(const JobDescription& job, const std::string& input) {
  if (const std::string& known = job.files.at(input).content.digest; !known.empty()) return known;
  while (fresh_stamp_of(AtomicFile::draft_of(digests_file(job))) != "absent") {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  const std::string encoded = read_small_file(digests_file(job)).value_or("");
  const auto digests = nlohmann::json::from_cbor(encoded, true, false);
  return digests.is_object() ? digests.value(input, "") : "";
}

std::uint32_t hashing_threads() { return std::min(usable_cores(), 16U); }

}  // namespace understudy::engine
