// The worker processes that this process has not reaped, for an exit that runs no destructor.
// Nothing here allocates or takes a lock. The kernel would kill them too, but only afterwards.
#pragma once

#include <sys/types.h>

namespace understudy::engine {

void add_live_child(pid_t child);
/// Call it before the child is reaped, since its pid may then pass to another process.
void remove_live_child(pid_t child);
void kill_and_reap_live_children();

}  // namespace understudy::engine
