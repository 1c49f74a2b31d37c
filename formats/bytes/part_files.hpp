// Lists a folder of part files, as written by Spark, Hadoop or `split`, to be read as one file.
#pragma once

#include <string>
#include <vector>

namespace understudy::engine {

/// The paths of the parts, in their order. Throws InputError if there is none, or if the folder
/// holds files that do not belong together.
std::vector<std::string> part_files(const std::string& folder);

/// The same for a prefix in a bucket, given the URLs of all objects below it.
std::vector<std::string> part_objects(const std::string& prefix, std::vector<std::string> urls);

/// The part files if `path` is a folder, or else `path` itself.
std::vector<std::string> files_at(const std::string& path);

}  // namespace understudy::engine
