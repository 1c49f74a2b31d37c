// The `new` command, which copies examples/project under a name that the user chooses.

#include <fmt/core.h>

#include <boost/algorithm/string/replace.hpp>
#include <filesystem>
#include <iostream>

#include "cli/commands/commands.hpp"
#include "cli/options/arguments.hpp"
#include "cli/output/whole_file.hpp"
#include "cli/project_files.hpp"
#include "reports/text.hpp"

namespace understudy::engine {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kLongestProjectName = 64;

// The name is used for the program, and appears unquoted in CMake and C++.
std::string project_name(const fs::path& folder) {
  std::string name = (absolute(folder) / "").lexically_normal().parent_path().filename();
  const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  const auto fits = [&](char c) {
    return is_letter(c) || (c >= '0' && c <= '9') || c == '_' || c == '-';
  };
  if (name.empty() || name.size() > kLongestProjectName || !is_letter(name.front()) ||
      !std::ranges::all_of(name, fits)) {
    throw InputError(fmt::format(
        "'{}' cannot name a project: use up to {} letters, digits, _ and -, with a letter first",
        name, kLongestProjectName));
  }
  for (const char* taken :
       {"all", "clean", "edit_cache", "help", "job_test", "rebuild_cache", "test"}) {
    if (name != taken) continue;
    throw InputError(
        fmt::format("'{}' cannot name a project: the build has a target of that name", name));
  }
  return name;
}

// Tells `find_package` where Understudy is installed, unless CMake looks there anyway.
std::string package_hint() {
  std::error_code unknown;
  const fs::path prefix = fs::read_symlink("/proc/self/exe", unknown).parent_path().parent_path();
  if (prefix == "/usr" || prefix == "/usr/local" || !exists(prefix / kPackageFolder, unknown)) {
    return "";
  }
  std::string quoted = prefix;
  for (const std::string mark : {"\\", "\"", "$"}) boost::replace_all(quoted, mark, "\\" + mark);
  return " HINTS \"" + quoted + "\"";
}

void make_empty_folder(const fs::path& folder) {
  std::error_code error;
  create_directories(folder, error);
  if (!error && !is_empty(folder, error) && !error) {
    throw InputError(folder.native() + " is not empty; choose another name");
  }
  if (error) throw InputError(fmt::format("cannot make {}: {}", folder.native(), error.message()));
}

}  // namespace

int new_command(const std::string& command, Words words) {
  const auto arguments =
      parse_or_help({command,
                     "Writes a small CMake project with a job and its test",
                     {{"NAME", "NAME", "A new or empty folder; the job is named after it"}}},
                    words);
  if (!arguments) return 0;
  const fs::path folder = arguments->last("NAME").value_or("");
  if (folder.empty()) throw InputError("name the project after '" + command + "'");
  const std::string name = project_name(folder);
  make_empty_folder(folder);
  const std::string required = " REQUIRED" + package_hint() + ")";
  for (const ProjectFile& file : kProjectFiles) {
    std::string text(file.text);
    boost::replace_all(text, "my_job", name);
    boost::replace_first(text, " REQUIRED)", required);
    ResultTarget target(folder / file.name, {});
    write_whole(target, [&](const ByteSink& sink) { sink(text); }, {});
  }
  std::cout << harmless(
      fmt::format("The job is in {}. To build, test and run it:\n\n"
                  "  cd {}\n  cmake -S . -B build\n  cmake --build build\n"
                  "  ctest --test-dir build\n  build/bin/{} run graph.txt\n",
                  (folder / "job.hpp").native(), shell_word(folder), name));
  return 0;
}

}  // namespace understudy::engine
