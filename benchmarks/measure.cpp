#include "benchmarks/measure.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <stdexcept>
#include <system_error>

#include "formats/mapped_file.hpp"

namespace understudy::benchmarks {

void Samples::add(double value) { sorted_.insert(std::ranges::upper_bound(sorted_, value), value); }

double Samples::median() const {
  return (sorted_[sorted_.size() / 2] + sorted_[(sorted_.size() - 1) / 2]) / 2;
}

std::string Samples::describe() const {
  return fmt::format("{:.3f} ({:.3f} to {:.3f})", median(), sorted_.front(), sorted_.back());
}

double time_program(std::vector<std::string> command, const std::string& log) {
  std::vector<char*> arguments(command.size() + 1);
  std::ranges::transform(command, arguments.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(),
                                     O_WRONLY | O_CREAT | O_TRUNC, 0600);
  ::posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);

  const Stopwatch stopwatch;
  pid_t child = 0;
  const int error =
      ::posix_spawn(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  ::posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), command[0]);
  int status = 0;
  if (::waitpid(child, &status, 0) != child || status != 0) {
    throw std::runtime_error(
        fmt::format("{} failed:\n{}", command[0], engine::MappedFile(log).text()));
  }
  return stopwatch.seconds();
}

}  // namespace understudy::benchmarks
