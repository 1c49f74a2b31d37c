// Which faults of --fault have fired. A fault may kill its process or its host before anything is
// sent, so each leaves a file in the launch's staging folder.
#pragma once

#include <span>
#include <string>

#include "actors/faults/fault_spec.hpp"
#include "runs/launch/event_stream.hpp"

namespace understudy::engine {

void mark_fault_as_fired(const std::string& staging_folder, std::size_t fault);

void warn_of_unfired_faults(const std::string& staging_folder, std::span<const FaultSpec> faults,
                            EventStream& events);

}  // namespace understudy::engine
