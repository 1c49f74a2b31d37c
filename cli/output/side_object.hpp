// A side file in a bucket.
#pragma once

#include "cli/output/side_file.hpp"

namespace understudy::engine {

/// An object cannot grow, so a thread uploads the whole text at intervals, and when it is drained.
/// It stops appending once another process, such as a root that took over, has added to the object.
std::unique_ptr<SideFile> open_side_object(const std::string& url, SideFile::Earlier earlier);

}  // namespace understudy::engine
