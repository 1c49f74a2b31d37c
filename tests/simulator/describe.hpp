// The lines of a trace. "w1.2" is attempt 2 of worker 1, "p0" a process and "r3" a round.
#pragma once

#include <string>

#include "actors/protocol/worker_protocol.hpp"
#include "supervision/core/actions.hpp"
#include "tests/simulator/message.hpp"
#include "tests/simulator/schedule.hpp"

namespace understudy::engine::simulation {

std::string name_of(Address address);
std::string name_of(ProcessId process);

std::string line_for(const Message& message);
std::string line_for(const Schedule& schedule);

/// These are empty for messages, which have their own lines, and for routine events.
std::string line_for(const RootAction& action);
std::string line_for(Address worker, const WorkerAction& action);
std::string line_for(Address worker, const Frame& frame);
std::string line_for(Address worker, const std::string& text);

}  // namespace understudy::engine::simulation
