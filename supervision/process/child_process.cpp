#include "supervision/process/child_process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstring>

#include "base/process/live_children.hpp"
#include "supervision/process/crash_handler.hpp"
#include "supervision/process/spawn.hpp"

namespace understudy::engine {
namespace {

constexpr std::size_t kKeptOutputBytes = 8192;
constexpr std::uint64_t kOutputFileBytes = std::uint64_t{1} << 20U;

/// Returns the end to write to. The end to read from never blocks.
Descriptor open_pipe(Descriptor& reading_end) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno("cannot make a pipe");
  reading_end = Descriptor(ends[0]);
  Descriptor writing_end(ends[1]);
  if (::fcntl(ends[0], F_SETFL, O_NONBLOCK) != 0) throw_errno("cannot make a pipe");
  return writing_end;
}

/// What the pipe holds now; nothing at end of file.
std::optional<std::string> read_available(const Descriptor& pipe) {
  // A pipe's size depends on the page size, and its writer may change it.
  std::string text(std::max(::fcntl(pipe.get(), F_GETPIPE_SZ), PIPE_BUF), '\0');
  const ssize_t count = TEMP_FAILURE_RETRY(::read(pipe.get(), text.data(), text.size()));
  if (count == 0) return std::nullopt;
  text.resize(count > 0 ? count : 0);
  return text;
}

// A wrapper that waits for the worker process reports a signal as a shell does, as 128 + N.
Failure explain_status(int status, bool wrapped) {
  constexpr int kSignalled = 128;
  const int reported = wrapped && WIFEXITED(status) ? WEXITSTATUS(status) - kSignalled : 0;
  const int signal = reported > 0 && reported < NSIG ? reported : WTERMSIG(status);
  if (WIFEXITED(status) && signal == 0) {
    return {FailureKind::kCrashed,
            fmt::format("{}exited with status {}", wrapped ? "--wrap " : "", WEXITSTATUS(status))};
  }
  const char* abbreviation = ::sigabbrev_np(signal);
  const std::string name = abbreviation != nullptr ? fmt::format("SIG{}", abbreviation)
                                                   : fmt::format("signal {}", signal);
  for (int crash : kCrashSignals) {
    if (signal == crash) return {FailureKind::kCrashed, "crashed with " + name};
  }
  return {FailureKind::kKilled, "killed by " + name};
}

}  // namespace

ChildProcess::ChildProcess(ProcessSetup setup, std::function<void()> on_end)
    : wrapped_(!setup.options.wrap.empty()), reaped_event_(::eventfd(0, EFD_CLOEXEC)) {
  if (!reaped_event_) throw_errno("cannot create an eventfd");
  const Descriptor output = open_pipe(output_pipe_);
  Descriptor crash = open_pipe(crash_pipe_);
  setup.crash_fd = crash.get();
  if (!setup.output_folder.empty()) {
    const auto file = std::make_shared<RollingText>(
        setup.output_folder + "/" + output_name(setup.process), kOutputFileBytes);
    kept_output_.emplace(BackgroundWriter::Sink{
        [file](std::string_view text) { file->append(text); }, [](std::size_t /*bytes*/) {}});
  }
  const Descriptor encoded = memory_file("understudy-setup", encode_setup(setup));
  std::vector<int> inherited{encoded.get(), setup.parent_fd, setup.shared_status_fd, setup.log_fd,
                             setup.crash_fd};
  if (needs_peer_links(setup.options)) inherited.push_back(setup.key_fd);
  pid_ = spawn_this_program(fmt::format("{}={}", kSetupVariable, encoded.get()), output.get(),
                            inherited, setup.options.wrap);
  add_live_child(pid_);
  if (wrapped_) crash_writer_ = std::move(crash);
  try {
    forwarder_ = std::thread([this] { forward_until_reaped(); });
    waiter_ = std::thread([pid = pid_, on_end = std::move(on_end)] {
      siginfo_t info{};
      TEMP_FAILURE_RETRY(::waitid(P_PID, static_cast<id_t>(pid), &info, WEXITED | WNOWAIT));
      on_end();
    });
  } catch (...) {
    kill();
    reap();
    throw;
  }
}

ChildProcess::~ChildProcess() {
  if (reaped_) return;
  kill();
  reap();
}

void ChildProcess::kill() const {
  if (!reaped_ && pid_ > 0) ::kill(pid_, SIGKILL);
}

// Below a wrapper, the worker process makes itself the owner of the crash pipe as it starts. The
// kernel gives its pid as this process knows it, even from within a container.
bool ChildProcess::is_busy() {
  const pid_t below_wrapper = wrapped_ ? ::fcntl(crash_writer_.get(), F_GETOWN) : 0;
  return activity_.is_busy(below_wrapper > 0 ? below_wrapper : pid_);
}

Failure ChildProcess::reap() {
  if (waiter_.joinable()) waiter_.join();
  remove_live_child(pid_);
  int status = 0;
  rusage usage{};
  const bool known = TEMP_FAILURE_RETRY(::wait4(pid_, &status, 0, &usage)) == pid_;
  reaped_ = true;
  ::eventfd_write(reaped_event_.get(), 1);
  if (forwarder_.joinable()) forwarder_.join();
  forward_output();
  if (kept_output_) kept_output_->drain([] { return true; });

  const bool killed = WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
  if (const auto cause = killed ? oom_watch_.cause_of_kill() : std::nullopt) {
    return {FailureKind::kOutOfMemory,
            fmt::format("killed by SIGKILL as {}, with up to {} MB in use", *cause,
                        usage.ru_maxrss * 1024 / 1'000'000)};
  }
  const std::string report = read_available(crash_pipe_).value_or("");
  if (report.starts_with(kLimitPrefix)) {
    return {FailureKind::kLimitReached, report.substr(kLimitPrefix.size())};
  }
  Failure failure = known ? explain_status(status, wrapped_)
                          : Failure{report.empty() ? FailureKind::kKilled : FailureKind::kCrashed,
                                    "ended, but other code collected its exit status"};
  read_crash_report(report, failure);
  return failure;
}

std::string ChildProcess::output() {
  forward_output();
  const std::scoped_lock lock(output_mutex_);
  return output_;
}

bool ChildProcess::forward_output() {
  const std::scoped_lock lock(output_mutex_);
  const std::optional<std::string> text = read_available(output_pipe_);
  if (!text) return false;
  if (kept_output_) kept_output_->write(*text);
  standard_error().write(*text);
  output_ += *text;
  if (output_.size() > kKeptOutputBytes) output_.erase(0, output_.size() - kKeptOutputBytes);
  return true;
}

// The pipe may stay open for ever, in a process that the job has started.
void ChildProcess::forward_until_reaped() {
  std::array<pollfd, 2> watched{
      {{output_pipe_.get(), POLLIN, 0}, {reaped_event_.get(), POLLIN, 0}}};
  while (TEMP_FAILURE_RETRY(::poll(watched.data(), watched.size(), -1)) > 0) {
    if (watched[1].revents != 0 || !forward_output()) return;
    standard_error().wait_for_room([&] { return ::poll(&watched[1], 1, 0) != 0; });
  }
}

}  // namespace understudy::engine
