#include "benchmarks/run_checks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <set>
#include <system_error>

#include "base/files/mapped_file.hpp"

namespace understudy::harness {
namespace {

namespace fs = std::filesystem;
using engine::FaultSpec;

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

bool may_have_caused(const FaultSpec& fault, const ChildRun::Failure& failure) {
  return failure.worker == fault.worker.value && failure.place >= fault.place &&
         (failure.process != 0) == fault.needs_processes();
}

// Removes the failures that `fault` caused, so that no other fault can claim them.
bool claim(const FaultSpec& fault, std::vector<ChildRun::Failure>& failures) {
  const auto caused = std::ranges::find_if(
      failures, [&](const auto& failure) { return may_have_caused(fault, failure); });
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
  if (names != names_in(run.outputs)) return "it wrote a different set of files";
  for (const std::string& name : names) {
    std::string difference = difference_in(reference.outputs / name, run.outputs / name);
    if (!difference.empty()) return difference;
  }
  if (run.figures == reference.figures) return "";
  return fmt::format("its figures are {}, not {}", run.figures, reference.figures);
}

std::optional<FaultSpec> unfired_fault(std::vector<FaultSpec> faults, const ChildRun& run) {
  // A late injected fault fits fewer failures than an early one, and so chooses first.
  std::ranges::sort(faults, std::greater(), &FaultSpec::place);
  std::vector<ChildRun::Failure> failures = run.failures;
  for (const FaultSpec& fault : faults) {
    // A full disk fails no worker, and a cut link is reconnected silently.
    const bool reached =
        fault.place.phase != engine::Phase::kCompute || fault.place.superstep < run.supersteps;
    const bool fired = fault.kind == FaultSpec::Kind::kCutLinks   ? reached
                       : fault.kind == FaultSpec::Kind::kFullDisk ? reached && met_full_disk(run)
                                                                  : claim(fault, failures);
    if (!fired) return fault;
  }
  return std::nullopt;
}

}  // namespace understudy::harness
