#include "runs/cluster/shared_folders.hpp"

#include "runs/inputs/input_files.hpp"
#include "storage/storage.hpp"

namespace understudy::engine {
namespace {

// The next launch with the same file replaces a mark that a killed one has left.
std::filesystem::path mark_beside(const std::filesystem::path& file) {
  const std::string name = file.filename();
  return absolute(file).parent_path() /
         (".understudy-root-" + hexadecimal(fingerprint(std::as_bytes(std::span(name)))));
}

}  // namespace

void mark_folders(std::span<const std::filesystem::path> files, std::uint64_t launch) {
  for (const std::filesystem::path& file : files)
    best_effort([&] { storage().put(mark_beside(file), std::to_string(launch)); });
}

void unmark_folders(std::span<const std::filesystem::path> files, std::uint64_t launch) {
  for (const std::filesystem::path& file : files) {
    if (is_marked(file, launch)) best_effort([&] { storage().remove(mark_beside(file)); });
  }
}

bool is_marked(const std::filesystem::path& file, std::uint64_t launch) {
  bool marked = false;
  best_effort([&] { marked = storage().get(mark_beside(file)) == std::to_string(launch); });
  return marked;
}

}  // namespace understudy::engine
