#include "runs/registry/run_lookup.hpp"

#include <fmt/core.h>

#include <fstream>
#include <thread>

#include "base/files/paths.hpp"
#include "base/files/rolling_text.hpp"
#include "runs/directory/state_folder.hpp"
#include "runs/directory/stored_command.hpp"
#include "runs/directory/stored_run.hpp"
#include "runs/registry/leased_runs.hpp"
#include "runs/registry/recorder.hpp"
#include "supervision/core/placement.hpp"

namespace understudy::engine {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t kMaxRunsOfOneName = 100;
constexpr std::size_t kLeastDigits = 4;
constexpr std::chrono::milliseconds kStopPollInterval{20};

// A root saves its last state before it releases its lock.
RunEntry with_current_state(RunEntry run) {
  if (run.state() == "succeeded" || run.state() == "partial") return run;
  const bool is_live_here = is_live(run.id);
  if (is_live_here) {
    run.launches.back().state = "running";
  } else if (run.state() == "running") {
    const std::vector<RunEntry> again = Registry().with_id_prefix(run.id);
    if (!again.empty() && again.front().state() != "running") run = again.front();
    if (run.state() == "running" && !is_live(run.id)) run.launches.back().state = "interrupted";
  }
  follow_lease(run, is_live_here);
  return run;
}

std::vector<RunEntry> with_current_state(std::vector<RunEntry> runs) {
  for (RunEntry& run : runs) run = with_current_state(run);
  return runs;
}

// It needs no registry.
std::optional<RunEntry> run_in(const fs::path& folder) {
  std::error_code missing;
  if (!is_url(folder) && !is_directory(folder, missing)) return std::nullopt;
  Storage files(kBriefRetries);
  std::optional<Manifest> manifest = ManifestChain(files, folder).found();
  if (const auto lease = manifest ? std::nullopt : newest_lease(folder);
      lease && lease->run.id != 0)
    manifest = {.run = RunId(lease->run.id), .command = lease->run.command};
  if (!manifest) return std::nullopt;
  RunEntry run{.id = id_of(manifest->run),
               .job = decode_command(manifest->command).job,
               .launches = {{.state = "interrupted"}}};
  try {
    if (auto known = Registry().with_id_prefix(run.id); !known.empty()) run = known.front();
  } catch (const std::runtime_error&) {
    run.launches.back().message = "the registry cannot be read";
  }
  run.command = manifest->command;
  run.run_dir = is_url(folder) ? folder : canonical(folder);
  return with_current_state(run);
}

}  // namespace

RunEntry find_run(const std::string& given, const std::function<bool(const RunEntry&)>& preferred) {
  std::vector<RunEntry> runs;
  try {
    if (!given.empty() && given.find('/') == std::string::npos) {
      runs = with_current_state(Registry().named(
          given.substr(given.size() > 1 && given[0] == '@' ? 1 : 0), kMaxRunsOfOneName));
    }
    if (runs.empty() && given.size() >= kLeastDigits && !is_url(given) &&
        !fs::is_directory(given)) {
      runs = with_current_state(Registry().with_id_prefix(given));
      if (runs.size() > 1)
        throw InputError(fmt::format("the ids of several runs start with {}", given));
    }
  } catch (const DatabaseError&) {
    if (!fs::is_directory(given)) throw;
  }
  for (const RunEntry& run : runs) {
    if (preferred && preferred(run)) return run;
  }
  if (!runs.empty()) return runs.front();
  if (std::optional<RunEntry> run = run_in(given)) return *run;
  throw InputError(fmt::format("no run has the id, the name or the directory '{}'", given));
}

std::vector<RunEntry> list_runs(std::int64_t count, const std::string& name) {
  std::vector<RunEntry> runs =
      name.empty() ? Registry().newest(count) : Registry().named(name, count);
  return with_current_state(std::move(runs));
}

std::vector<RunEntry> runs_that_keep_files() {
  std::vector<RunEntry> runs = Registry().with_run_dir();
  std::erase_if(runs, [](const RunEntry& run) { return !kept_by(run); });
  return with_current_state(std::move(runs));
}

RunEntry newest_run() {
  for (const RunEntry& run : Registry().not_ended()) {
    if (RunEntry now = with_current_state(run); now.state() == "running") return now;
  }
  const std::vector<RunEntry> runs = list_runs(1);
  if (runs.empty()) throw InputError("there is no run yet");
  return runs.front();
}

bool has_begun(const RunEntry& run) {
  return !run.run_dir.empty() || run.launches.back().attempts != 0 || !run.stamps.empty();
}

std::optional<Manifest> manifest_of(const RunEntry& run) {
  if (run.run_dir.empty()) return std::nullopt;
  Storage files(kBriefRetries);
  const ManifestChain chain(files, run.run_dir);
  return chain.found() && id_of(chain.found()->run) == run.id ? chain.found() : std::nullopt;
}

std::optional<KeptFiles> kept_by(const RunEntry& run) {
  try {
    const std::optional<Manifest> manifest = manifest_of(run);
    if (!manifest) return std::nullopt;
    KeptFiles kept{.bytes = stored_bytes(run.run_dir)};
    if (!manifest->checkpoints.empty())
      kept.checkpoint = manifest->checkpoints.back().header.superstep;
    return kept;
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

void read_events(const RunEntry& run, const std::function<void(const std::string&)>& take) {
  read_rolling_text(record_folder(run.id) / kEventsName, take);
}

bool has_used_gpu(const RunEntry& run) {
  bool found = false;
  read_events(run, [&](const std::string& line) {
    found = found || line.find(R"("device":"cuda:)") != std::string::npos;
  });
  return found;
}

std::string status_sample_of(const RunEntry& run) {
  std::string line;
  if (run.state() != "running") return line;
  const std::optional<LeaseRecord> lease = lease_of(run);
  if (lease && !lease->status_sample.empty()) return lease->status_sample;
  std::getline(std::ifstream(record_folder(run.id) / kStatusSampleName), line);
  return line;
}

std::uint32_t process_of_worker(std::uint32_t worker, std::uint32_t workers,
                                std::uint32_t processes) {
  return Placement({.workers = workers, .processes = processes}).process_of(WorkerId(worker)).value;
}

void read_output(const RunEntry& run, std::uint32_t process,
                 const std::function<void(const std::string&)>& take) {
  read_rolling_text(record_folder(run.id) / output_name(ProcessId(process)), take);
}

RunEntry stop_run(const RunEntry& run, bool at_once) {
  const std::optional<LeaseRecord> lease = lease_of(run);
  if (lease && !lease->has_ended()) {
    // The lock of a root that is frozen would never be released.
    if (!stop_through_lease(run.run_dir, *lease, at_once)) return with_current_state(run);
  } else {
    const fs::path request = record_folder(run.id) / kStopName;
    std::error_code absent;
    const std::uintmax_t asked = exists(request, absent) ? file_size(request, absent) : 0;
    if ((at_once || asked == 0) &&
        !(std::ofstream(request, std::ios::app) << (at_once ? "!!" : "!") << std::flush)) {
      throw InputError(fmt::format("cannot write {}: {}", request.native(), last_error()));
    }
  }
  while (is_live(run.id)) std::this_thread::sleep_for(kStopPollInterval);
  return with_current_state(run);
}

}  // namespace understudy::engine
