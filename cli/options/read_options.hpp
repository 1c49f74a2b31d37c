// The options that control how an input is read, which `run`, `check` and `inspect` share.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "cli/options/arguments.hpp"

namespace understudy::engine {

std::vector<Option> reading_options();

/// The text of each of those options that was given, by name. Throws InputError.
std::map<std::string, std::string> given_reading_options(const Arguments& arguments);

}  // namespace understudy::engine
