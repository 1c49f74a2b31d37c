// Keeps the paths in a stored command valid when `resume` is run from another folder.
#pragma once

#include <map>
#include <string>

#include "cli/commands/commands.hpp"
#include "runs/directory/stored_command.hpp"

namespace understudy::engine {

/// Changes to the folder in which `stored` was started. Throws InputError if a relative path would
/// then lead to the wrong place: one among `added`, or a stored one if that folder is gone.
void enter_folder_of(const StoredCommand& stored, Words added);

/// Rewrites the absolute paths in `stored` after its folder was moved to the current one. `inputs`
/// are the run's absolute input paths.
void move_to_working_folder(StoredCommand& stored,
                            const std::map<std::string, std::string>& inputs);

/// Where `run_dir` is now, if it was inside the command's folder and has moved with it.
std::string moved_run_dir(const std::string& run_dir, const StoredCommand& stored);

}  // namespace understudy::engine
