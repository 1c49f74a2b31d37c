#include "benchmarks/suite/load.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "benchmarks/measure.hpp"
#include "formats/mapped_file.hpp"
#include "formats/text_lines.hpp"

namespace understudy::benchmarks {
namespace {

namespace fs = std::filesystem;

// Writes the edges of `lines` with `prefix` before each id.
std::string rewrite(std::string_view lines, std::string_view prefix, const fs::path& path) {
  std::ofstream file(path, std::ios::binary);
  while (!lines.empty()) {
    std::string_view line = engine::take_line(lines);
    const std::string_view source = engine::take_word(line);
    file << prefix << source << ' ' << prefix << engine::trim(line) << '\n';
  }
  if (!file.flush()) throw std::runtime_error("cannot write " + path.string());
  return path;
}

struct Load {
  void run(const Settings& settings, const fs::path& folder) {
    const std::string cores = std::to_string(settings.cores);
    time_program({program, "run", "pagerank", graph, "--iterations", "0", "--top", "1", "--workers",
                  cores, "--processes", cores, "--threads", "1", "--run-dir", folder / "run",
                  "--report", folder / "report.json"},
                 folder / "log");
    const auto report = nlohmann::json::parse(std::ifstream(folder / "report.json"));
    seconds.add(last = report.at("seconds").at("load"));
    counts = report.at("result");
  }

  const char* name;
  std::string program;
  std::string graph;
  Samples seconds;
  double last = 0;
  nlohmann::json counts;
};

struct Ratio {
  const char* name;
  const Load* over;
  const Load* under;
  bool of_one_graph;
  Samples values;
};

}  // namespace

void compare_loads(const Settings& settings, const LoadSettings& load) {
  const fs::path folder = load.folder;
  fs::create_directories(folder);
  const engine::MappedFile file(settings.graph);
  const std::string_view all = file.text();
  const std::string_view tenth = all.substr(0, engine::next_line_start(all, all.size() / 10));
  Load numbers{"numbers", settings.program, settings.graph};
  Load text{"text ids", settings.program, rewrite(all, "user_", folder / "text.el")};
  Load few_numbers{"numbers, a tenth", settings.program, rewrite(tenth, "", folder / "tenth.el")};
  Load little_text{"text ids, a tenth", settings.program,
                   rewrite(tenth, "user_", folder / "text-tenth.el")};
  Load baseline{"numbers, baseline", settings.baseline, settings.graph};
  std::vector<Load*> loads{&text, &few_numbers, &little_text, &numbers};
  std::vector<Ratio> ratios{{"text ids / numbers", &text, &numbers, true},
                            {"numbers / a tenth", &numbers, &few_numbers, false},
                            {"text ids / a tenth", &text, &little_text, false}};
  if (!settings.baseline.empty()) {
    loads.push_back(&baseline);
    ratios.push_back({"numbers / baseline", &numbers, &baseline, true});
  }
  for (int turn = 0; turn < settings.turns; ++turn) {
    for (Load* one : loads) one->run(settings, folder);
    std::ranges::reverse(loads);  // So that none always follows the same one.
    for (Ratio& ratio : ratios) {
      if (ratio.of_one_graph && ratio.over->counts != ratio.under->counts) {
        throw std::runtime_error(fmt::format("{}: the two read different graphs", ratio.name));
      }
      ratio.values.add(ratio.over->last / ratio.under->last);
    }
  }
  fmt::print("{}: {} cores; seconds to load, median of {} turns\n", settings.graph, settings.cores,
             settings.turns);
  for (const Load* one : loads) fmt::print("{:<22}{}\n", one->name, one->seconds.describe());
  for (const Ratio& ratio : ratios) fmt::print("{:<22}{}\n", ratio.name, ratio.values.describe());
}

}  // namespace understudy::benchmarks
