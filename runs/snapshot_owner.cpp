#include "runs/snapshot_owner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "formats/draft_file.hpp"
#include "runs/own_files.hpp"
#include "runs/paths.hpp"
#include "runs/private_files.hpp"
#include "runs/publisher.hpp"

namespace understudy::engine {
namespace {

namespace fs = std::filesystem;

bool is_snapshot_of(const fs::path& output, const std::string& name, std::uint64_t first) {
  for (std::size_t dot = name.find('.'); dot != std::string::npos; dot = name.find('.', dot + 1)) {
    std::uint64_t superstep = 0;
    const auto [end, error] = std::from_chars(&name[dot + 1], name.data() + name.size(), superstep);
    if (error == std::errc{} && superstep >= first &&
        snapshot_of(output, superstep).filename() == name) {
      return true;
    }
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

void SnapshotOwner::mark(const fs::path& output) const {
  DraftFile marker(marker_of(output), "");
  marker.append(id_);
  marker.publish();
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
        events.emplace_back(
            event::Warning{fmt::format("moved {} older snapshot{} to {}", stale.size(),
                                       stale.size() == 1 ? "" : "s", older.native())});
      }
      if (!owned) mark(output);
    } catch (const std::system_error& error) {
      throw FatalError(fmt::format("the older snapshots of {} cannot be moved to a new folder: {}",
                                   output, error.code().message()));
    }
  }
  return events;
}

void SnapshotOwner::adopt() const {
  for (const auto& [name, output] : outputs_) {
    if (!exists(marker_of(output)) && !snapshots_of(output, 0).empty()) mark(output);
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
