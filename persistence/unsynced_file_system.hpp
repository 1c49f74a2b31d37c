#pragma once

#include "persistence/file_system.hpp"

namespace understudy::engine {

/// The real file system without its syncs, for runs that need not outlive a power cut.
FileSystem& unsynced_file_system();

}  // namespace understudy::engine
