// The names of runs, and the inputs that are given as @NAME.
#pragma once

#include <map>
#include <string>

#include "runs/registry/registry.hpp"

namespace understudy::engine {

/// Throws InputError unless a run can have this name.
void check_name(const std::string& name);

/// The stamp of a file, or those of a folder's parts.
std::string stamps_at(const std::string& path);

/// The hash of a file's bytes, or of a folder's parts.
std::string digest_at(const std::string& path);

/// For @NAME and @NAME:OUTPUT, the file of that name's latest success; else `given`. Throws
/// InputError, also if a later run of that name has failed, unless that is the caller's `own_name`.
std::string resolve_input(const std::string& given, const std::string& own_name = "");

/// Resolves each input. With `skip_if_missing`, throws Skipped for one that does not exist yet.
void resolve_inputs(std::map<std::string, std::string>& inputs, bool skip_if_missing,
                    const std::string& own_name = "");

/// Whether `given` is an @NAME that stands for what a run wrote, and not for an imported file.
bool names_a_result(const std::string& given);

/// Registers an outside file or folder as the output of a success. Throws InputError or
/// DatabaseError.
RunEntry import_file(const std::string& path, const std::string& name);

}  // namespace understudy::engine
