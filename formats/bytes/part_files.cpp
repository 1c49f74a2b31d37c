#include "formats/bytes/part_files.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <map>

#include "formats/bytes/compression.hpp"
#include "formats/text/text_lines.hpp"
#include "understudy/errors.hpp"

namespace understudy::engine {
namespace {

namespace fs = std::filesystem;

// `name` with each run of digits replaced by what `replace` makes of it.
template <class Replace>
std::string with_numbers(std::string_view name, const Replace& replace) {
  std::string made;
  while (!name.empty()) {
    const std::size_t digits = std::ranges::find_if_not(name, is_digit) - name.begin();
    made += digits == 0 ? std::string(1, name.front()) : replace(name.substr(0, digits));
    name.remove_prefix(std::max<std::size_t>(digits, 1));
  }
  return made;
}

// What the parts of one file have in common.
std::string family_of(const fs::path& file) {
  const std::string name = lower_case(without_compression_suffix(file.filename().native()));
  if (name.starts_with("part") || name.ends_with(".parquet")) return "part";
  if (name.size() == 3 && name.starts_with('x')) return "split";
  return with_numbers(name, [](std::string_view /*digits*/) { return std::string("0"); });
}

// Paths, keyed so that part-2 sorts before part-10.
using Files = std::multimap<std::string, std::string>;

void add_files(const fs::path& folder, Files& files) {
  if (fs::exists(folder / "_temporary") && !fs::exists(folder / "_SUCCESS")) {
    throw InputError(
        folder.native() +
        ": the job that writes this folder has not finished: it holds _temporary and no _SUCCESS");
  }
  if (fs::exists(folder / "_delta_log")) {
    throw InputError(folder.native() +
                     " is a Delta table, whose files also hold deleted rows; export it as Parquet");
  }
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    const bool is_partition = entry.is_directory() && name.find('=') != kNowhere;
    if (name.starts_with('.') || (name.starts_with('_') && !is_partition)) continue;
    if (is_partition && !entry.is_symlink()) {
      add_files(entry.path(), files);  // Spark's partitionBy.
    } else if (entry.is_regular_file()) {
      const auto padded = [](std::string_view digits) { return fmt::format("{:0>20}", digits); };
      files.emplace(with_numbers(entry.path().native(), padded) + '\0' + name, entry.path());
    } else {
      throw InputError(fmt::format("{} is a folder, but {} in it is not a part file; name a file",
                                   folder.native(), quoted_excerpt(name)));
    }
  }
}

}  // namespace

std::vector<std::string> part_files(const std::string& folder) {
  Files files;
  try {
    add_files(folder, files);
  } catch (const fs::filesystem_error& error) {
    throw InputError(
        fmt::format("cannot read {}: {}", error.path1().native(), error.code().message()));
  }
  if (files.empty()) throw InputError(folder + " is a folder with no part files in it");
  std::vector<std::string> paths;
  for (const auto& [key, path] : files) {
    if (!paths.empty() && family_of(path) != family_of(paths.front())) {
      throw InputError(fmt::format(
          "{} is a folder, but {} and {} are not named like the parts of one file; name a file",
          folder, paths.front(), path));
    }
    paths.push_back(path);
  }
  return paths;
}

std::vector<std::string> files_at(const std::string& path) {
  std::error_code unreadable;
  return fs::is_directory(path, unreadable) ? part_files(path) : std::vector{path};
}

}  // namespace understudy::engine
