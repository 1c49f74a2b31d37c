#include "runs/fired_drills.hpp"

#include <sys/stat.h>

#include "runs/paths.hpp"

namespace understudy::engine {
namespace {

std::string mark_of(const std::string& staging_folder, std::size_t drill) {
  return staging_folder + "/fault-" + std::to_string(drill);
}

}  // namespace

void mark_drill_as_fired(const std::string& staging_folder, std::size_t drill) {
  ::mkdir(staging_folder.c_str(), 0700);
  ::mknod(mark_of(staging_folder, drill).c_str(), S_IFREG | 0600, 0);
}

void warn_of_unfired_drills(const std::string& staging_folder, std::span<const Drill> drills,
                            EventStream& events) {
  for (std::size_t drill = 0; drill < drills.size(); ++drill) {
    if (fresh_stamp_of(mark_of(staging_folder, drill)) != "absent") continue;
    events.warn("--fault " + to_string(drills[drill]) +
                " never fired: that worker did not reach that point in this run");
  }
}

}  // namespace understudy::engine
