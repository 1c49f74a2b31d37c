#include "formats/bytes/part_files.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <map>
#include <span>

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

// `holds` says whether the folder has a file or a subfolder of some name.
template <class Holds>
void check_folder(const std::string& folder, const Holds& holds) {
  if (holds("_temporary") && !holds("_SUCCESS")) {
    throw InputError(
        folder +
        ": the job that writes this folder has not finished: it holds _temporary and no _SUCCESS");
  }
  if (holds("_delta_log")) {
    throw InputError(folder +
                     " is a Delta table, whose files also hold deleted rows; export it as Parquet");
  }
}

// As Spark's partitionBy writes it.
bool is_partition(std::string_view name, bool is_folder) {
  return is_folder && name.find('=') != kNowhere;
}

bool is_ignored(std::string_view name, bool is_folder) {
  return name.starts_with('.') || (name.starts_with('_') && !is_partition(name, is_folder));
}

void add_part(const fs::path& path, Files& files) {
  const auto padded = [](std::string_view digits) { return fmt::format("{:0>20}", digits); };
  files.emplace(with_numbers(path.native(), padded) + '\0' + path.filename().native(), path);
}

[[noreturn]] void refuse_stranger(const std::string& folder, std::string_view name) {
  throw InputError(fmt::format("{} is a folder, but {} in it is not a part file; name a file",
                               folder, quoted_excerpt(name)));
}

void add_files(const fs::path& folder, Files& files) {
  check_folder(folder, [&](const char* name) { return fs::exists(folder / name); });
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (is_ignored(name, entry.is_directory())) continue;
    if (is_partition(name, entry.is_directory()) && !entry.is_symlink()) {
      add_files(entry.path(), files);
    } else if (entry.is_regular_file()) {
      add_part(entry.path(), files);
    } else {
      refuse_stranger(folder, name);
    }
  }
}

// Consoles mark a folder with a key that ends in '/', and Hadoop with one that ends in "_$folder$".
void add_objects(const std::string& folder, std::span<const std::string> urls, Files& files) {
  const std::string prefix = folder.ends_with('/') ? folder : folder + '/';
  const auto below = [&](const std::string& name) {
    return std::span(std::ranges::lower_bound(urls, prefix + name + '/'),
                     std::ranges::lower_bound(urls, prefix + name + char{'/' + 1}));
  };
  check_folder(folder, [&](const char* name) {
    return std::ranges::binary_search(urls, prefix + name) || !below(name).empty();
  });
  for (std::size_t at = 0; at < urls.size();) {
    const std::size_t slash = urls[at].find('/', prefix.size());
    const bool is_folder = slash != kNowhere;
    const std::string name = urls[at].substr(0, slash).substr(prefix.size());
    const std::span own = is_folder ? below(name) : urls.subspan(at, 1);
    at += own.size();
    if (own.front() == prefix || name.ends_with("_$folder$") || is_ignored(name, is_folder))
      continue;
    if (is_partition(name, is_folder)) {
      add_objects(prefix + name, own, files);
    } else if (!is_folder) {
      add_part(own.front(), files);
    } else {
      refuse_stranger(folder, name);
    }
  }
}

std::vector<std::string> parts_in_order(const std::string& folder, const Files& files) {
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

}  // namespace

std::vector<std::string> part_files(const std::string& folder) {
  Files files;
  try {
    add_files(folder, files);
  } catch (const fs::filesystem_error& error) {
    throw InputError(
        fmt::format("cannot read {}: {}", error.path1().native(), error.code().message()));
  }
  return parts_in_order(folder, files);
}

std::vector<std::string> part_objects(const std::string& prefix, std::vector<std::string> urls) {
  std::ranges::sort(urls);
  Files files;
  add_objects(prefix, urls, files);
  return parts_in_order(prefix, files);
}

std::vector<std::string> files_at(const std::string& path) {
  std::error_code unreadable;
  return fs::is_directory(path, unreadable) ? part_files(path) : std::vector{path};
}

}  // namespace understudy::engine
