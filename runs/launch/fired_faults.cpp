#include "runs/launch/fired_faults.hpp"

#include <sys/stat.h>

#include "storage/storage.hpp"

namespace understudy::engine {
namespace {

std::string mark_of(const std::string& staging_folder, std::size_t fault) {
  return staging_folder + "/fault-" + std::to_string(fault);
}

}  // namespace

void mark_fault_as_fired(const std::string& staging_folder, std::size_t fault) {
  if (is_url(staging_folder)) {
    best_effort([&] { Storage(kBriefRetries).put(mark_of(staging_folder, fault), ""); });
    return;
  }
  ::mkdir(staging_folder.c_str(), 0700);
  ::mknod(mark_of(staging_folder, fault).c_str(), S_IFREG | 0600, 0);
}

void warn_of_unfired_faults(const std::string& staging_folder, std::span<const FaultSpec> faults,
                            EventStream& events) {
  for (std::size_t fault = 0; fault < faults.size(); ++fault) {
    bool fired = true;
    best_effort(
        [&] { fired = Storage(kBriefRetries).get(mark_of(staging_folder, fault)).has_value(); });
    if (fired) continue;
    events.warn("--fault " + to_string(faults[fault]) +
                " never fired: that worker did not reach that point in this run");
  }
}

}  // namespace understudy::engine
