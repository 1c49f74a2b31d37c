// `generate`: seeded graphs and tables.
#pragma once

#include <span>
#include <string>

namespace understudy::engine {

/// `command` is what stood before `words`. Returns the exit status. Throws InputError.
int generate_command(const std::string& command, std::span<const std::string> words);

}  // namespace understudy::engine
