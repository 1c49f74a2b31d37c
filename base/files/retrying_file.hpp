// Reads a stored file, retrying after transient disk or NFS errors.
#pragma once

#include <memory>

#include "base/files/file_system.hpp"

namespace understudy::engine {

/// Opens a file for reading. After EIO, ESTALE or ETIMEDOUT, a call opens the file again and
/// retries, a few times within a sixth of a second, before it throws.
std::unique_ptr<File> open_with_retries(FileSystem& files, const FileSystem::Path& path);

}  // namespace understudy::engine
