#include "storage/s3/credential_process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <ctime>
#include <nlohmann/json.hpp>
#include <optional>
#include <utility>

#include "base/files/descriptor.hpp"
#include "storage/s3/store_error.hpp"

namespace understudy::engine {
namespace {

constexpr double kProcessSeconds = 60;
constexpr std::size_t kMaxPrintedBytes = std::size_t{1} << 20U;

[[noreturn]] void fail_process(const Profile& profile, const std::string& how) {
  throw StoreError(
      EACCES, fmt::format("the credential_process of the profile '{}' {}; run it in a shell to "
                          "see why",
                          profile.name, how));
}

/// In a process group of its own, since a signal to the run's group asks for a checkpoint, which
/// may need new credentials.
pid_t spawn_shell(std::string command, const Descriptor& output) {
  posix_spawn_file_actions_t files;
  ::posix_spawn_file_actions_init(&files);
  ::posix_spawn_file_actions_adddup2(&files, output.get(), STDOUT_FILENO);
  ::posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  ::posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  // It must not keep the run's locks and memory alive.
  ::posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  sigset_t signals;
  ::sigemptyset(&signals);
  ::posix_spawnattr_setsigmask(&attributes, &signals);
  ::sigfillset(&signals);
  ::posix_spawnattr_setsigdefault(&attributes, &signals);
  ::posix_spawnattr_setflags(
      &attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  std::array<std::string, 2> shell{"/bin/sh", "-c"};
  const std::array<char*, 4> argv{shell[0].data(), shell[1].data(), command.data(), nullptr};
  pid_t child = 0;
  const int error = ::posix_spawn(&child, argv[0], &files, &attributes, argv.data(), environ);
  ::posix_spawn_file_actions_destroy(&files);
  ::posix_spawnattr_destroy(&attributes);
  if (error != 0) throw_errno("cannot start the credential_process", error);
  return child;
}

std::string printed_by_process(const Profile& profile) {
  const Descriptor output = memory_file("credentials", 0);
  const pid_t child = spawn_shell(profile["credential_process"], output);
  int status = 0;
  for (const Stopwatch running; ::waitpid(child, &status, WNOHANG) == 0; ::poll(nullptr, 0, 5)) {
    if (running.seconds() < kProcessSeconds &&
        std::cmp_less(::lseek(output.get(), 0, SEEK_CUR), kMaxPrintedBytes)) {
      continue;
    }
    ::kill(-child, SIGKILL);
    TEMP_FAILURE_RETRY(::waitpid(child, nullptr, 0));
    fail_process(profile, "did not end");
  }
  if (WIFSIGNALED(status)) fail_process(profile, fmt::format("got signal {}", WTERMSIG(status)));
  if (status != 0) fail_process(profile, fmt::format("ended with status {}", WEXITSTATUS(status)));
  const Mapping printed(output, Mapping::Access::kSharedRead);
  return {reinterpret_cast<const char*>(printed.bytes().data()), printed.bytes().size()};
}

/// Reads RFC 3339, such as 2031-05-01T12:00:00.5+02:00.
std::optional<Credentials::Clock::time_point> time_in(const std::string& text) {
  std::tm time{};
  const char* rest = ::strptime(text.c_str(), "%Y-%m-%dT%H:%M:%S", &time);
  if (rest == nullptr) return std::nullopt;
  if (*rest == '.') rest += 1 + std::strspn(rest + 1, "0123456789");
  std::tm zone{};
  if (*rest != '\0' && ::strptime(rest, "%z", &zone) == nullptr) return std::nullopt;
  constexpr int kLastYear = 2200 - 1900;  // The clock's range ends soon after.
  time.tm_year = std::clamp(time.tm_year, 0, kLastYear);
  return Credentials::Clock::from_time_t(::timegm(&time) - zone.tm_gmtoff);
}

}  // namespace

Credentials run_credential_process(const Profile& profile) {
  const auto printed = nlohmann::json::parse(printed_by_process(profile), nullptr, false);
  const auto text = [&](const char* name) {
    const auto found = printed.find(name);
    return found != printed.end() && found->is_string() ? found->get<std::string>() : "";
  };
  Credentials credentials{text("AccessKeyId"), text("SecretAccessKey"), text("SessionToken")};
  if (credentials.key_id.empty() || credentials.secret.empty())
    fail_process(profile, "did not print JSON with an AccessKeyId and a SecretAccessKey");
  if (text("Expiration").empty()) return credentials;
  const auto expiry = time_in(text("Expiration"));
  if (!expiry) fail_process(profile, "printed an Expiration that is not a time");
  if (*expiry <= Credentials::Clock::now())
    fail_process(profile, "printed credentials that have expired");
  credentials.expiry = *expiry;
  return credentials;
}

}  // namespace understudy::engine
