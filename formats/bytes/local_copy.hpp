// Copies an input in a bucket to this host, for a job that opens its input itself.
#pragma once

#include <string>

#include "formats/source.hpp"

namespace understudy::engine {

/// The path of a file with the object's name and bytes, or of a folder with the prefix's parts. The
/// first caller on a host makes it.
std::string local_copy(const Source& source);

}  // namespace understudy::engine
