// Which faults of --fault have fired. A fault may kill its process or its host before anything is
// sent, so each leaves a file in the launch's staging folder.
#pragma once

#include <span>
#include <string>

#include "actors/drill.hpp"
#include "runs/event_stream.hpp"

namespace understudy::engine {

void mark_drill_as_fired(const std::string& staging_folder, std::size_t drill);

void warn_of_unfired_drills(const std::string& staging_folder, std::span<const Drill> drills,
                            EventStream& events);

}  // namespace understudy::engine
