#include "base/process/proc_files.hpp"

#include <fstream>
#include <limits>

namespace understudy::engine {

std::optional<std::uint64_t> read_kernel_figure(const std::filesystem::path& file,
                                                std::string_view key) {
  std::ifstream lines(file);
  for (std::string word; lines >> word;) {
    std::uint64_t figure = 0;
    if (word == key && lines >> figure) return figure;
    lines.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  }
  return std::nullopt;
}

std::optional<std::uint64_t> read_kernel_figure(const std::filesystem::path& file) {
  std::ifstream text(file);
  std::uint64_t figure = 0;
  return text >> figure ? std::optional(figure) : std::nullopt;
}

bool is_runnable(const std::filesystem::path& thread) {
  std::string line;
  std::getline(std::ifstream(thread / "stat"), line, '\0');
  // The state follows the name, which may hold any character.
  const std::size_t end_of_name = line.rfind(')');
  return end_of_name != std::string::npos && line.compare(end_of_name, 3, ") R") == 0;
}

std::vector<Cgroup> cgroups_of(std::string_view controller, const std::filesystem::path& root) {
  const std::string listed = "," + std::string(controller) + ",";
  std::vector<Cgroup> groups;
  std::ifstream lines(root / "proc/self/cgroup");
  std::string number;
  std::string controllers;
  std::string own;
  while (std::getline(lines, number, ':') && std::getline(lines, controllers, ':') &&
         std::getline(lines, own)) {
    // Version 2 has one hierarchy, which lists no controllers.
    if (!controllers.empty() && ("," + controllers + ",").find(listed) == std::string::npos) {
      continue;
    }
    std::filesystem::path name = "/";
    std::filesystem::path folder = root / "sys/fs/cgroup" / controllers;
    groups.push_back({name, folder});
    for (const std::filesystem::path& part : std::filesystem::path(own).relative_path()) {
      groups.push_back({name /= part, folder /= part});
    }
  }
  return groups;
}

}  // namespace understudy::engine
