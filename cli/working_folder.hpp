// Gives the paths in a stored command their meaning, wherever `resume` is typed.
#pragma once

#include <map>
#include <string>

#include "cli/commands.hpp"
#include "runs/stored_command.hpp"

namespace understudy::engine {

/// Changes to the folder in which `stored` was given. Throws InputError if a relative path would
/// then lead to the wrong place: one among `added`, or a stored one if that folder is gone.
void enter_folder_of(const StoredCommand& stored, Words added);

/// For a command whose folder has become the working folder: rewrites the absolute paths that led
/// into the old one. `inputs` are the run's absolute paths.
void move_to_working_folder(StoredCommand& stored,
                            const std::map<std::string, std::string>& inputs);

/// A run directory within the command's folder has moved with it.
std::string moved_run_dir(const std::string& run_dir, const StoredCommand& stored);

}  // namespace understudy::engine
