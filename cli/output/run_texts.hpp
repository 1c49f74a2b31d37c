// Finds the run that a command names, and formats its registry entry as JSON or text.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <utility>
#include <vector>

#include "cli/options/arguments.hpp"
#include "runs/registry/registry.hpp"

namespace understudy::engine {

Option run_option();
Option json_option();

/// The RUN that was given. Throws InputError if there is none.
std::string given_run(const Arguments& arguments, const std::string& command);
/// That run, or else the newest that is live, or else the newest.
RunEntry run_to_show(const Arguments& arguments);

nlohmann::ordered_json json_of(const RunEntry& run);
/// With a line end. Bytes that are not UTF-8 become U+FFFD.
std::string json_text(const nlohmann::ordered_json& json);

/// Names with their values; those that have none are left out.
std::vector<std::pair<std::string, std::string>> facts_of(const RunEntry& run);

/// Such as "1.5 GB, superstep 40"; empty if the run has nothing on disk.
std::string kept_text(const RunEntry& run);

/// How long its launches have lasted, as far as is known; 0 if nothing is.
double seconds_of(const RunEntry& run);

/// Aligns the columns and escapes control characters.
std::string table_text(std::vector<std::vector<std::string>> rows);

}  // namespace understudy::engine
