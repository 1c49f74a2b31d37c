#include "runs/registry/recorder.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <utility>

#include "base/files/atomic_file.hpp"
#include "base/files/private_files.hpp"
#include "base/files/rolling_text.hpp"
#include "base/random_number.hpp"
#include "runs/directory/state_folder.hpp"
#include "runs/directory/stored_run.hpp"
#include "runs/launch/identity.hpp"
#include "storage/url.hpp"

namespace understudy::engine {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t kEventsFileBytes = std::uint64_t{16} << 20U;
// Only a hung disk lets this much accumulate.
constexpr std::size_t kMostWaitingBytes = std::size_t{64} << 20U;
constexpr std::chrono::milliseconds kBetweenFlushes{100};

std::optional<Error> try_to_save(const RunEntry& entry) {
  try {
    Registry().save(entry);
    return std::nullopt;
  } catch (const std::exception& error) {
    return Error{error.what()};
  }
}

void save_until_done(const std::stop_token& ending, const RunEntry& entry) {
  constexpr std::chrono::seconds kBetweenTries{10};
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any pause;
  while (!ending.stop_requested() && try_to_save(entry)) {
    pause.wait_for(lock, ending, kBetweenTries, [] { return false; });
  }
}

}  // namespace

Recorder::Recorder(std::string job, std::function<void()> on_stop)
    : on_stop_(std::move(on_stop)),
      entry_{.job = std::move(job),
             .launches = {{.build = build_id(),
                           .host = host_name(),
                           .pid = ::getpid(),
                           .started = seconds_since_1970()}}} {}

Recorder::~Recorder() {
  if (!writer_.joinable()) return;
  {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
  }
  closing_.notify_one();
  writer_.join();
  for (const char* name : {kStatusSampleName, kStopName}) ::unlink((folder_ / name).c_str());
}

void Recorder::on_request(const RunRequest& request) {
  entry_.name = request.name;
  entry_.command = request.command;
  entry_.parameters = request.parameters;
  entry_.inputs = request.inputs;
}

void Recorder::drop_name_unless_begun() {
  if (entry_.id.empty()) entry_.name.clear();
}

void Recorder::on_job(const JobDescription& job, std::map<std::string, std::string> outputs) {
  entry_.parameters = job.parameters;
  for (const auto& [name, path] : job.inputs) {
    if (job.piped.contains(name)) continue;
    entry_.inputs[name] = is_url(path) ? path : fs::absolute(path).lexically_normal().native();
  }
  entry_.fingerprints = job.stamps;
  entry_.fingerprints.insert(job.piped.begin(), job.piped.end());
  entry_.outputs = std::move(outputs);
}

void Recorder::begin(RunId run, const fs::path& run_dir) {
  entry_.id = id_of(run);
  entry_.run_dir = run_dir;
  try {
    take_folder();
  } catch (const std::exception& error) {
    error_ = Error{error.what()};
    return;
  }
  if (!run_dir.empty()) registration_ = std::jthread(save_until_done, entry_);
  writer_ = std::thread([this] { write_until_closed(); });
}

// The lock is on a new file, since a root that has been taken over may still hold its own.
void Recorder::take_folder() {
  const fs::path folder = fs::absolute(record_folder(entry_.id));
  real_file_system().make_folder(folder);
  for (const char* name : {kLiveName, kStatusSampleName, kStopName})
    ::unlink((folder / name).c_str());
  live_ = Descriptor(::open((folder / kLiveName).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  struct flock whole {
    .l_type = F_RDLCK, .l_whence = SEEK_SET
  };
  if (!live_ || TEMP_FAILURE_RETRY(::fcntl(live_.get(), F_OFD_SETLK, &whole)) != 0) {
    throw_errno("cannot lock " + (folder / kLiveName).native());
  }
  folder_ = folder;
}

void Recorder::add(std::string_view event, const std::string& line) {
  // These two are too frequent to keep, and the timings events summarise them.
  if (event == "superstep" || event == "worker_changed") return;
  const std::scoped_lock lock(mutex_);
  if (event == "pulse") {
    status_sample_ = line;
    sample_is_new_ = true;
  } else if (!error_ && lines_.size() < kMostWaitingBytes) {
    lines_.append(line).push_back('\n');
  }
}

std::string Recorder::status_sample() {
  const std::scoped_lock lock(mutex_);
  return status_sample_;
}

std::optional<Error> Recorder::end(const RunEnd& end) {
  if (entry_.id.empty()) begin(RunId(random_number()), "");
  if (error_) return error_;
  registration_ = {};
  LaunchEntry& launch = entry_.launches.back();
  launch.state = end.joins_with ? "interrupted" : name_of(end.status);
  launch.failure_class = end.joins_with ? "" : failure_class(end);
  launch.message = end.error + end.skipped_because;
  launch.ended = seconds_since_1970();
  launch.attempts = static_cast<std::int64_t>(end.attempts);
  entry_.cache_key = end.cache_key;
  entry_.run_dir = end.kept_folder;
  entry_.cached_from = end.cached_from;
  entry_.supersteps = static_cast<std::int64_t>(end.supersteps);
  entry_.rows = static_cast<std::int64_t>(end.rows);
  entry_.stamps = end.stamps;
  entry_.input_digests = end.input_digests;
  entry_.output_digests = end.output_digests;
  for (const auto& [name, value] : end.results) entry_.results[name] = fmt::format("{}", value);
  for (const auto& [name, value] : end.counters) entry_.counters[name] = std::to_string(value);
  return try_to_save(entry_);
}

void Recorder::write_until_closed() {
  RollingText events(folder_ / kEventsName, kEventsFileBytes);
  for (;;) {
    std::unique_lock lock(mutex_);
    const bool closed = closing_.wait_for(lock, kBetweenFlushes, [this] { return closed_; });
    const std::string lines = std::exchange(lines_, {});
    const std::string sample = std::exchange(sample_is_new_, false) ? status_sample_ : "";
    lock.unlock();
    if (!lines.empty()) events.append(lines);
    if (closed) return;
    if (!sample.empty())
      best_effort([&] { write_atomically(folder_ / kStatusSampleName, sample); });
    poll_stop_requests();
  }
}

void Recorder::poll_stop_requests() {
  try {
    const std::size_t asked = read_small_file(folder_ / kStopName).value_or("").size();
    for (; stops_ < asked; ++stops_) on_stop_();
  } catch (const std::system_error&) {
    return;
  }
}

bool is_live(const std::string& id) {
  const Descriptor file(::open((record_folder(id) / kLiveName).c_str(), O_RDONLY | O_CLOEXEC));
  struct flock whole {
    .l_type = F_WRLCK, .l_whence = SEEK_SET
  };
  return file && TEMP_FAILURE_RETRY(::fcntl(file.get(), F_OFD_GETLK, &whole)) == 0 &&
         whole.l_type != F_UNLCK;
}

}  // namespace understudy::engine
