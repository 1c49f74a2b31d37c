#include "runs/check/trial.hpp"

#include <fmt/core.h>

#include <fstream>
#include <sstream>

#include "base/files/scratch_folder.hpp"
#include "understudy/parameter.hpp"

namespace understudy::engine {
namespace {

namespace fs = std::filesystem;

fs::path temporary_folder() {
  std::error_code error;
  fs::path folder = fs::temp_directory_path(error);
  if (error) throw FatalError("there is no temporary folder (see $TMPDIR): " + error.message());
  return folder;
}

void arrange(RunRequest& request, const std::optional<Crash>& crash) {
  const std::uint64_t checkpoint = crash ? crash->checkpoint.value_or(0) : 0;
  request.options.recovery = {.interval = EverySupersteps{.count = 1, .only = checkpoint}};
  if (!crash) return;
  request.faults = {{request.processes == 0 ? FaultSpec::Kind::kThrow : FaultSpec::Kind::kKill,
                     crash->worker, crash->place}};
  if (!crash->collective) return;
  request.faults.back().collective = crash->collective;
  request.faults.back().moment =
      crash->before_publishing ? FaultSpec::Moment::kPublish : FaultSpec::Moment::kBarrier;
}

// Each output gets a folder, which its snapshots share.
void ask_for_every_output(RunRequest& request, const ScratchFolder& scratch) {
  auto place = [&, count = 0]() mutable {
    const fs::path folder = scratch / std::to_string(count++);
    fs::create_directory(folder);
    return folder / "output";
  };
  request.output = place();
  const std::unique_ptr<Job> job = request.job.make();
  for (const NamedOutput* output : detail::JobAccess::all<NamedOutput>(*job)) {
    request.outputs[output->name()] = place();
  }
}

void add_files(Trial& trial, const std::string& name, const fs::path& output) {
  for (const fs::path& file : fs::directory_iterator(output.parent_path())) {
    std::ostringstream bytes;
    bytes << std::ifstream(file, std::ios::binary).rdbuf();
    Product product{.name = name};
    if (file.has_extension()) {
      product = {std::stoull(file.extension().string().substr(1)), "the snapshot of " + name};
    }
    trial.products[product] = bytes.str();
  }
}

void add_products(Trial& trial, const RunRequest& request) {
  add_files(trial, "the output", request.output);
  for (const auto& [name, path] : request.outputs)
    add_files(trial, "the output '" + name + "'", path);
  for (const auto& [name, value] : trial.end.results) {
    trial.products[{.name = "the result '" + name + "'"}] = fmt::format("{}", value);
  }
  for (const auto& [name, value] : trial.end.counters) {
    trial.products[{.name = "the counter '" + name + "'"}] = std::to_string(value);
  }
}

}  // namespace

Trial run_trial(RunRequest request, const std::optional<Crash>& crash, StopSwitch& stop) {
  const ScratchFolder folder(temporary_folder(), "$TMPDIR");
  ask_for_every_output(request, folder);
  request.run_folder = folder / "run";
  request.bad_records = folder / "bad-records.csv";
  request.tracing.file = folder / "trace";
  arrange(request, crash);

  EventStream events([](const std::string& /*line*/) {});
  Trial trial{run(request, unsynced_file_system(), events, stop)};
  trial.trace = read_trace(request.tracing.file);
  add_products(trial, request);
  return trial;
}

}  // namespace understudy::engine
