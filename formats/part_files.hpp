// A folder that stands for one file, as Spark, Hadoop and `split` write one.
#pragma once

#include <string>
#include <vector>

namespace understudy::engine {

/// The paths of the parts, in their order. Throws InputError if there is none, or if the folder
/// holds files that do not belong together.
std::vector<std::string> part_files(const std::string& folder);

/// Those, if `path` is a folder, or else `path` itself.
std::vector<std::string> files_at(const std::string& path);

}  // namespace understudy::engine
