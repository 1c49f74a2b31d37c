// Objects as the files of a FileSystem.
#pragma once

#include <memory>
#include <string>

#include "base/files/file_system.hpp"
#include "storage/s3/client.hpp"

namespace understudy::engine {

/// With kCreate, it is `sync` or `close` that fails if the name is taken. With kOverwrite, each
/// write uploads the whole object again.
std::unique_ptr<File> open_object(const S3Client& client, const std::string& url,
                                  FileSystem::Mode mode);

enum class IfTaken : bool { kFail, kReplace };

void copy_to_object(File& from, const S3Client& client, const std::string& url, IfTaken if_taken);

}  // namespace understudy::engine
