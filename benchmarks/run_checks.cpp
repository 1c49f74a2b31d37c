#include "benchmarks/run_checks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "formats/mapped_file.hpp"

namespace understudy::harness {
namespace {

namespace fs = std::filesystem;
using engine::Drill;

std::set<std::string> names_in(const fs::path& folder) {
  std::set<std::string> names;
  for (const auto& entry : fs::directory_iterator(folder)) names.insert(entry.path().filename());
  return names;
}

std::string difference_in(const fs::path& wanted, const fs::path& found) {
  const engine::MappedFile wanted_file(wanted);
  const engine::MappedFile found_file(found);
  const std::string_view bytes = found_file.text();
  if (bytes == wanted_file.text()) return "";
  const auto* at = std::ranges::mismatch(bytes, wanted_file.text()).in1;
  const std::string name = found.filename();
  return name.ends_with(".npy")
             ? fmt::format("{} differs at byte {}", name, at - bytes.begin())
             : fmt::format("{} differs in line {}", name, 1 + std::count(bytes.begin(), at, '\n'));
}

bool may_have_caused(const Drill& drill, const ChildRun::Failure& failure) {
  // Either end of a broken link may be the one that is restarted, and it may be elsewhere by then.
  if (drill.kind == Drill::Kind::kCutLinks) return true;
  if (failure.worker != drill.worker.value) return false;
  if (failure.place.phase != drill.place.phase) return failure.place > drill.place;
  return drill.place.phase != engine::Phase::kCompute || failure.place >= drill.place;
}

}  // namespace

std::string difference_between(const ChildRun& reference, const ChildRun& run) {
  const std::set<std::string> names = names_in(reference.outputs);
  if (names != names_in(run.outputs)) return "it wrote other files";
  for (const std::string& name : names) {
    std::string difference = difference_in(reference.outputs / name, run.outputs / name);
    if (!difference.empty()) return difference;
  }
  if (run.figures == reference.figures) return "";
  return fmt::format("its figures are {}, not {}", run.figures, reference.figures);
}

std::optional<Drill> idle_drill(std::vector<Drill> drills,
                                std::vector<ChildRun::Failure> failures) {
  // Each failure goes to one drill, and those that fit the fewest choose first.
  std::ranges::sort(drills, std::greater(), [](const Drill& drill) {
    return std::pair(drill.kind != Drill::Kind::kCutLinks, drill.place);
  });
  for (const Drill& drill : drills) {
    const auto caused = std::ranges::find_if(
        failures, [&](const auto& failure) { return may_have_caused(drill, failure); });
    if (caused == failures.end()) return drill;
    failures.erase(caused);
  }
  return std::nullopt;
}

}  // namespace understudy::harness
