// Tracks unreaped worker processes, to kill them on an exit that runs no destructors. The kernel
// would kill them too, but only after that exit. Nothing here allocates or takes a lock.
#pragma once

#include <sys/types.h>

namespace understudy::engine {

void add_live_child(pid_t child);
/// Call it before the child is reaped, since its pid may then pass to another process.
void remove_live_child(pid_t child);
void kill_and_reap_live_children();

}  // namespace understudy::engine
