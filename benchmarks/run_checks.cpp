#include "benchmarks/run_checks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <set>
#include <system_error>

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
  return failure.worker == drill.worker.value && failure.place >= drill.place &&
         (failure.process != 0) == drill.needs_processes();
}

// Takes what the drill has caused out of `failures`, so that no other drill can claim it.
bool claim(const Drill& drill, std::vector<ChildRun::Failure>& failures) {
  const auto caused = std::ranges::find_if(
      failures, [&](const auto& failure) { return may_have_caused(drill, failure); });
  if (caused == failures.end()) return false;
  const std::int64_t process = caused->process;
  failures.erase(caused);
  std::erase_if(failures,
                [&](const auto& other) { return process != 0 && other.process == process; });
  return true;
}

bool met_full_disk(const ChildRun& run) {
  const std::string cause = std::generic_category().message(ENOSPC);
  return std::ranges::any_of(run.warnings, [&](const std::string& warning) {
    return warning.find(cause) != std::string::npos;
  });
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

std::optional<Drill> idle_drill(std::vector<Drill> drills, const ChildRun& run) {
  // A late drill fits fewer failures than an early one, and so chooses first.
  std::ranges::sort(drills, std::greater(), &Drill::place);
  std::vector<ChildRun::Failure> failures = run.failures;
  for (const Drill& drill : drills) {
    // No worker fails of a full disk, and a link is dialled again without a word.
    const bool reached =
        drill.place.phase != engine::Phase::kCompute || drill.place.superstep < run.supersteps;
    const bool struck = drill.kind == Drill::Kind::kCutLinks   ? reached
                        : drill.kind == Drill::Kind::kFullDisk ? reached && met_full_disk(run)
                                                               : claim(drill, failures);
    if (!struck) return drill;
  }
  return std::nullopt;
}

}  // namespace understudy::harness
