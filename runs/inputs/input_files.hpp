// Tells whether the files of an input still hold the same bytes.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "base/checksum.hpp"
#include "persistence/manifest.hpp"

namespace understudy::engine {

/// An input that is a file or a folder of parts, on a disk or in a bucket.
struct InputFiles {
  std::string path;
  std::vector<std::string> companions;  ///< Files that are read along with it, if they exist.
  InputContent content;                 ///< As the run began.
};

/// A path without links, or a URL as it is.
std::string canonical_place(const std::string& path);

/// Whether nothing was at the input's path when it was stamped, which `resume` allows.
bool is_gone(const InputFiles& input);

/// The size, times and inode of each file, one per line, without folder names. Any write changes
/// it, and so does a `chmod`. For a URL it is the encoded `ObjectListing`.
std::string stamp_files(const InputFiles& input);

/// The same, but it asks a network file system's server only if it finds a difference from `known`.
std::string restamp_files(const InputFiles& input, const std::string& known);

/// The hash of the files' bytes. If they no longer have `stamp` afterwards, a second pass must give
/// the same. It is empty if that fails, if they cannot be read, or if `stop_requested` returns true
/// on any of the threads.
std::string hash_files(const InputFiles& input, const std::string& stamp, std::uint32_t threads,
                       const std::function<bool()>& stop_requested = {});

/// For messages: the file that two stamps of `input` most clearly disagree on.
std::string changed_file(const InputFiles& input, const std::string& before,
                         const std::string& now);

/// Always 32 digits.
std::string hexadecimal(Fingerprint hash);

/// Removes from lines of stamps the part that a new owner, permission or hard link changes.
std::string without_changes_of_status(std::string stamps);

}  // namespace understudy::engine
