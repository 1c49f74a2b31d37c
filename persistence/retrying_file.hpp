// Reading a stored file in spite of a passing error of its disk or its server.
#pragma once

#include <memory>

#include "persistence/file_system.hpp"

namespace understudy::engine {

/// Opens a file for reading. After EIO, ESTALE or ETIMEDOUT, a call opens the file anew and tries
/// again, a few times within a sixth of a second, before it throws.
std::unique_ptr<File> open_with_retries(FileSystem& files, const FileSystem::Path& path);

}  // namespace understudy::engine
