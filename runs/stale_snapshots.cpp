#include "runs/stale_snapshots.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "runs/paths.hpp"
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

}  // namespace

std::vector<Event> move_stale_snapshots(const std::map<std::string, std::string>& outputs,
                                        std::uint64_t first, const JobDescription& job) {
  const auto has_other_use = [&](const fs::path& file) {
    return !is_regular_file(file) ||
           std::ranges::any_of(outputs, [&](const auto& other) { return other.second == file; }) ||
           std::ranges::any_of(
               job.stamps, [&](const auto& input) { return same_regular_file(file, input.first); });
  };
  std::vector<Event> events;
  for (const auto& [name, path] : outputs) {
    const fs::path output = path;
    const fs::path older = path + ".older";
    std::size_t moved = 0;
    try {
      std::vector<std::string> names;
      // A folder may be writable and not readable.
      best_effort([&] { names = real_file_system().list(output.parent_path()); });
      for (const std::string& other : names) {
        if (!is_snapshot_of(output, other, first) || has_other_use(output.parent_path() / other))
          continue;
        fs::create_directory(older);
        fs::rename(output.parent_path() / other, older / other);
        ++moved;
      }
    } catch (const std::system_error& error) {
      throw FatalError(fmt::format("the older snapshots of {} cannot be moved to {}: {}", path,
                                   older.native(), error.code().message()));
    }
    if (moved == 0) continue;
    events.emplace_back(event::Warning{fmt::format("moved {} older snapshot{} to {}", moved,
                                                   moved == 1 ? "" : "s", older.native())});
  }
  return events;
}

}  // namespace understudy::engine
