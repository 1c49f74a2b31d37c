// The options on how to read an input, which `run`, `check` and `inspect` share.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "cli/arguments.hpp"

namespace understudy::engine {

std::vector<Option> reading_options();

/// The texts of those among `options` that were given, by their names. Throws InputError.
std::map<std::string, std::string> given_texts(const std::vector<Option>& options,
                                               const Arguments& arguments);

}  // namespace understudy::engine
