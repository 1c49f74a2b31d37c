#include "runs/trial.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "persistence/unsynced_file_system.hpp"
#include "runs/paths.hpp"
#include "understudy/parameter.hpp"

namespace understudy::engine {
namespace {

namespace fs = std::filesystem;

class ScratchFolder {
 public:
  ScratchFolder() : path_(fs::temp_directory_path() / "understudy-check-XXXXXX") {
    if (::mkdtemp(path_.data()) == nullptr) {
      throw FatalError(fmt::format("cannot make the folder {}: {}", path_, last_error()));
    }
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  fs::path operator/(const char* name) const { return fs::path(path_) / name; }

 private:
  std::string path_;
};

void arrange(RunRequest& request, const std::optional<Crash>& crash) {
  const std::uint64_t checkpoint = crash ? crash->checkpoint.value_or(0) : 0;
  request.options.recovery = {.interval = EverySupersteps{.count = 1, .only = checkpoint}};
  if (!crash) return;
  request.drills = {{request.processes == 0 ? Drill::Kind::kThrow : Drill::Kind::kKill,
                     crash->worker, crash->place}};
}

std::map<std::string, std::string> products_of(const RunEnd& end, const fs::path& outputs) {
  std::map<std::string, std::string> products;
  for (const fs::path& file : fs::directory_iterator(outputs)) {
    std::ostringstream bytes;
    bytes << std::ifstream(file, std::ios::binary).rdbuf();
    products["the " + file.filename().string()] = bytes.str();
  }
  for (const auto& [name, value] : end.results) {
    products["the result '" + name + "'"] = fmt::format("{}", value);
  }
  return products;
}

}  // namespace

Trial run_trial(RunRequest request, const std::optional<Crash>& crash, StopSwitch& stop) {
  const ScratchFolder folder;
  const fs::path outputs = folder / "outputs";
  fs::create_directory(outputs);
  request.output = outputs / "output";
  const std::unique_ptr<Job> job = request.job.make();
  for (const NamedOutput* declared : detail::JobAccess::all<NamedOutput>(*job)) {
    std::string name = declared->name();
    std::ranges::replace(name, '/', '_');
    request.outputs[declared->name()] = outputs / ("output '" + name + "'");
  }
  request.run_folder = folder / "run";
  request.tracing.file = folder / "trace";
  arrange(request, crash);

  EventStream events([](const std::string& /*line*/) {});
  const RunEnd end = run(request, unsynced_file_system(), events, stop);
  return {end, read_trace(request.tracing.file), products_of(end, outputs)};
}

}  // namespace understudy::engine
