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

bool is_mark_of(const std::filesystem::path& mark, std::uint64_t launch) {
  bool marked = false;
  best_effort([&] { marked = storage().get(mark) == std::to_string(launch); });
  return marked;
}

}  // namespace

void mark_folders(std::span<const std::filesystem::path> files, RunSummary& run) {
  for (const std::filesystem::path& file : files) {
    if (best_effort([&] { storage().put(mark_beside(file), std::to_string(run.launch)); }))
      run.marks.emplace(std::to_string(run.marks.size()), mark_beside(file));
  }
}

void unmark_folders(const RunSummary& run) {
  for (const auto& mark : run.marks) {
    if (is_mark_of(mark.second, run.launch)) best_effort([&] { storage().remove(mark.second); });
  }
}

bool is_marked(const std::filesystem::path& file, std::uint64_t launch) {
  return is_mark_of(mark_beside(file), launch);
}

}  // namespace understudy::engine
