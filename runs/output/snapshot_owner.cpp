#include "runs/output/snapshot_owner.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/files/atomic_file.hpp"
#include "base/files/paths.hpp"
#include "base/files/private_files.hpp"
#include "base/words.hpp"
#include "runs/output/publisher.hpp"

namespace understudy::engine {
namespace {

namespace fs = std::filesystem;

constexpr const char* kMarkerAdvice = "the folder of the snapshots must be writable and have room";

bool is_snapshot_of(const fs::path& output, const std::string& name, std::uint64_t first) {
  for (std::size_t dot = name.find('.'); dot != std::string::npos; dot = name.find('.', dot + 1)) {
    const auto superstep =
        number_in<std::uint64_t>(name.substr(dot + 1, name.find('.', dot + 1) - dot - 1));
    if (superstep >= first && snapshot_of(output, *superstep).filename() == name) return true;
  }
  return false;
}

fs::path marker_of(const fs::path& output) {
  const std::string name = output.filename();
  return output.parent_path() /
         (".understudy-snapshots-" + hexadecimal(fingerprint(std::as_bytes(std::span(name)))));
}

fs::path make_older_folder(const fs::path& output) {
  fs::path folder = output.native() + ".older";
  for (int number = 2; exists(symlink_status(folder)); ++number) {
    folder = fmt::format("{}.older-{}", output.native(), number);
  }
  create_directory(folder);
  return folder;
}

}  // namespace

std::vector<fs::path> SnapshotOwner::snapshots_of(const fs::path& output,
                                                  std::uint64_t first) const {
  const auto has_other_use = [&](const fs::path& file) {
    return !is_regular_file(file) ||
           std::ranges::any_of(outputs_, [&](const auto& other) { return other.second == file; }) ||
           std::ranges::any_of(job_.stamps, [&](const auto& input) {
             return same_regular_file(file, input.first);
           });
  };
  std::vector<std::string> names;
  // A folder may be writable and not readable.
  best_effort([&] { names = real_file_system().list(output.parent_path()); });
  std::vector<fs::path> snapshots;
  for (const std::string& name : names) {
    const fs::path file = output.parent_path() / name;
    if (is_snapshot_of(output, name, first) && !has_other_use(file)) snapshots.push_back(file);
  }
  return snapshots;
}

bool SnapshotOwner::owns(const fs::path& output) const {
  return read_small_file(marker_of(output)) == id_;
}

std::vector<Event> SnapshotOwner::claim(std::uint64_t outdated_from) const {
  std::vector<Event> events;
  for (const auto& [name, output] : outputs_) {
    try {
      const bool owned = owns(output);
      const std::vector<fs::path> stale = snapshots_of(output, owned ? outdated_from : 0);
      if (!stale.empty()) {
        const fs::path older = make_older_folder(output);
        for (const fs::path& file : stale) fs::rename(file, older / file.filename());
        const std::string count = count_text(stale.size(), "older snapshot", "older snapshots");
        events.emplace_back(event::Warning{"moved " + count + " to " + older.native()});
      }
      if (!owned) write_atomically(marker_of(output), id_, kMarkerAdvice);
    } catch (const std::system_error& error) {
      throw FatalError(fmt::format("the older snapshots of {} cannot be moved to a new folder: {}",
                                   output, error.code().message()));
    }
  }
  return events;
}

void SnapshotOwner::adopt() const {
  for (const auto& [name, output] : outputs_) {
    if (!exists(marker_of(output)) && !snapshots_of(output, 0).empty())
      write_atomically(marker_of(output), id_, kMarkerAdvice);
  }
}

void SnapshotOwner::release() const {
  for (const auto& entry : outputs_) {
    best_effort([&] {
      if (owns(entry.second)) fs::remove(marker_of(entry.second));
    });
  }
}

}  // namespace understudy::engine
