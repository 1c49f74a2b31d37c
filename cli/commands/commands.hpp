// The subcommands, except `run`, `check` and `join`. In each, `command` is the command line before
// `words`. They return the exit status, and throw InputError or DatabaseError.
#pragma once

#include <span>
#include <string>

#include "understudy/main.hpp"

namespace understudy::engine {

using Jobs = std::span<const detail::JobType>;
using Words = std::span<const std::string>;

// listing_commands.cpp
int runs_command(const std::string& command, Words words);
int status_command(const std::string& command, Words words);
int import_command(const std::string& command, Words words);

// stop_resume_replay.cpp
int stop_command(const std::string& command, Words words);
int resume_command(const std::string& command, Jobs jobs, Words words);
int replay_command(const std::string& command, Jobs jobs, Words words);

// Each has a file of the same name.
int bench_command(const std::string& command, const detail::JobType& type, Words words);
int clean_command(const std::string& command, Words words);
int devices_command(const std::string& command, Jobs jobs, Words words);
int generate_command(const std::string& command, Words words);
int inspect_command(const std::string& command, Words words);
int logs_command(const std::string& command, Words words);
int new_command(const std::string& command, Words words);
int report_command(const std::string& command, Words words);

}  // namespace understudy::engine
