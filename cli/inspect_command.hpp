// `inspect`: how a file will be read.
#pragma once

#include <span>
#include <string>

namespace understudy::engine {

/// `command` is what stood before `words`. Returns the exit status, or throws InputError.
int inspect_command(const std::string& command, std::span<const std::string> words);

}  // namespace understudy::engine
