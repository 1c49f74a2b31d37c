#include "cli/commands/working_folder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/environment.hpp"
#include "storage/url.hpp"

namespace understudy::engine {
namespace {

/// Where a path starts in a command's arguments. It extends to the end of that word.
struct PathInWords {
  std::size_t word;
  std::size_t offset;
};

std::vector<PathInWords> paths_of_options(Words words) {
  const std::set<std::string> kPathOptions{
      "-o",        "--report",      "--events", "--trace", "--bad-records",
      "--run-dir", "--scratch-dir", "--key",    "--input", "--output"};
  std::vector<PathInWords> paths;
  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::string& word = words[at];
    const std::string option = word.substr(0, word.starts_with("--") ? word.find('=') : 2);
    if (!kPathOptions.contains(option)) continue;
    std::size_t offset = option.size() + (option == "-o" ? 0 : 1);
    if (offset >= word.size()) {
      if (++at == words.size()) break;
      offset = 0;
    }
    if (option.ends_with("put")) offset += words[at].substr(offset).find('=') + 1;
    paths.push_back({at, offset});
  }
  return paths;
}

// Empty if there is none.
std::string first_relative_path(Words words) {
  for (const auto& [word, offset] : paths_of_options(words)) {
    std::string path = words[word].substr(offset);
    if (path != "-" && !path.starts_with('/') && !is_url(path)) return path;
  }
  return "";
}

}  // namespace

void enter_folder_of(const StoredCommand& stored, Words added) {
  std::error_code error;
  if (std::filesystem::equivalent(stored.folder, ".", error)) return;
  const bool gone = !std::filesystem::is_directory(stored.folder, error);
  if (const std::string path = first_relative_path(gone ? Words(stored.words) : added);
      !path.empty()) {
    throw InputError(
        fmt::format("the run was started in {}, {}", stored.folder,
                    gone ? "which is gone, and '" + path +
                               "' was in it; change to the folder that replaces it, and add --here"
                         : "so give '" + path + "' as an absolute path"));
  }
  if (const std::string home = variable("UNDERSTUDY_HOME"); !home.empty()) {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread has been started yet.
    ::setenv("UNDERSTUDY_HOME", std::filesystem::absolute(home).c_str(), 1);
  }
  if (!gone) std::filesystem::current_path(stored.folder);
}

void move_to_working_folder(StoredCommand& stored,
                            const std::map<std::string, std::string>& inputs) {
  const std::string old_place = std::filesystem::path(stored.folder) / "";
  const std::string new_place = std::filesystem::current_path() / "";
  if (old_place == new_place || old_place.size() <= 1) return;
  const auto rewrite = [&](std::string& word, std::size_t offset) {
    if (word.compare(offset, old_place.size(), old_place) == 0) {
      word.replace(offset, old_place.size(), new_place);
    }
  };
  std::map<std::size_t, std::size_t> offsets;
  for (const auto& [word, offset] : paths_of_options(stored.words)) offsets[word] = offset;
  for (const auto& [name, path] : inputs) {
    const auto word = std::ranges::find(stored.words, path);
    if (word != stored.words.end()) offsets.emplace(word - stored.words.begin(), 0);
  }
  for (const auto& [word, offset] : offsets) rewrite(stored.words[word], offset);
  for (auto& [name, path] : stored.pinned) rewrite(path, 0);
}

std::string moved_run_dir(const std::string& run_dir, const StoredCommand& stored) {
  std::error_code error;
  if (run_dir.empty() || is_url(run_dir) || std::filesystem::exists(run_dir, error)) return run_dir;
  const std::filesystem::path here =
      std::filesystem::path(run_dir).lexically_relative(stored.folder);
  return is_directory(here, error) ? canonical(here).native() : run_dir;
}

}  // namespace understudy::engine
