#include "runs/output/snapshot_owner.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/files/atomic_file.hpp"
#include "base/files/paths.hpp"
#include "base/words.hpp"
#include "runs/output/snapshot_names.hpp"

namespace understudy::engine {
namespace {

namespace fs = std::filesystem;

constexpr const char* kMarkerAdvice = "the folder of the snapshots must be writable and have room";

fs::path marker_of(const fs::path& output) {
  const std::string name = output.filename();
  return output.parent_path() /
         (".understudy-snapshots-" + hexadecimal(fingerprint(std::as_bytes(std::span(name)))));
}

}  // namespace

std::vector<fs::path> SnapshotOwner::snapshots_of(const fs::path& output,
                                                  std::uint64_t first) const {
  const auto has_other_use = [&](const fs::path& file) {
    return !(is_url(file) ? files_.s3().head(file).has_value() : is_regular_file(file)) ||
           std::ranges::any_of(outputs_, [&](const auto& other) { return other.second == file; }) ||
           std::ranges::any_of(job_.stamps, [&](const auto& input) {
             return same_regular_file(file, input.first);
           });
  };
  std::vector<std::string> names;
  try {
    names = files_.list(output.parent_path());
  } catch (const std::system_error&) {
    if (is_url(output)) throw;  // A folder on a disk may be writable and not readable.
  }
  std::vector<fs::path> snapshots;
  for (const std::string& name : names) {
    const fs::path file = output.parent_path() / name;
    if (is_snapshot_of(output, name, first) && !has_other_use(file)) snapshots.push_back(file);
  }
  return snapshots;
}

fs::path SnapshotOwner::make_older_folder(const fs::path& output) const {
  const auto is_taken = [&](const fs::path& folder) {
    if (!is_url(folder)) return exists(symlink_status(folder));
    return files_.s3().head(folder) || !files_.list(folder).empty();
  };
  fs::path folder = output.native() + ".older";
  for (int number = 2; is_taken(folder); ++number) {
    folder = fmt::format("{}.older-{}", output.native(), number);
  }
  if (!is_url(folder)) create_directory(folder);
  return folder;
}

bool SnapshotOwner::owns(const fs::path& output) const {
  return files_.get(marker_of(output)) == id_;
}

std::vector<Event> SnapshotOwner::claim(std::uint64_t outdated_from) const {
  std::vector<Event> events;
  for (const auto& [name, output] : outputs_) {
    try {
      const bool owned = owns(output);
      const std::vector<fs::path> stale = snapshots_of(output, owned ? outdated_from : 0);
      if (!stale.empty()) {
        const fs::path older = make_older_folder(output);
        for (const fs::path& file : stale) files_.rename(file, older / file.filename());
        const std::string count = count_text(stale.size(), "older snapshot", "older snapshots");
        events.emplace_back(event::Warning{"moved " + count + " to " + older.native()});
      }
      if (owned) continue;
      is_url(output) ? files_.put(marker_of(output), id_)
                     : write_atomically(marker_of(output), id_, kMarkerAdvice);
    } catch (const std::system_error& error) {
      throw FatalError(fmt::format("the older snapshots of {} cannot be moved to a new folder: {}",
                                   output, is_url(output) ? error.what() : error.code().message()));
    }
  }
  return events;
}

void SnapshotOwner::adopt() const {
  for (const auto& [name, output] : outputs_) {
    if (!is_url(output) && !exists(marker_of(output)) && !snapshots_of(output, 0).empty())
      write_atomically(marker_of(output), id_, kMarkerAdvice);
  }
}

void SnapshotOwner::release() const {
  for (const auto& entry : outputs_) {
    best_effort([&] {
      if (owns(entry.second)) files_.remove(marker_of(entry.second));
    });
  }
}

}  // namespace understudy::engine
