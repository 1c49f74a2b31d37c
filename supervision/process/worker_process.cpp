#include "supervision/process/worker_process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <iostream>

#include "base/deadline.hpp"
#include "base/process/numa.hpp"
#include "base/process/process_limits.hpp"
#include "kernels/threads.hpp"
#include "storage/storage.hpp"
#include "supervision/process/child_process.hpp"
#include "supervision/process/crash_handler.hpp"
#include "supervision/process/spawn.hpp"
#include "supervision/tree/process_actor.hpp"

namespace understudy::engine {
namespace {

constexpr Seconds kTimeToDestroyJobs{1};
constexpr int kInternalError = 70;

// Processes that the job starts must not inherit this process's descriptors.
Descriptor inherit(int fd) {
  if (::fcntl(fd, F_SETFD, FD_CLOEXEC) != 0) throw_errno("a worker process lacks a descriptor");
  return Descriptor(fd);
}

std::optional<Key> read_key(const ProcessSetup& setup) {
  if (!needs_peer_links(setup.options)) return std::nullopt;
  const Mapping pem(inherit(setup.key_fd), Mapping::Access::kSharedRead);
  return Key({reinterpret_cast<const char*>(pem.bytes().data()), pem.bytes().size()});
}

// Below a wrapper, this process need not be a child of its node supervisor. The kernel then kills
// it, even if it is frozen, when the supervisor's end of the pipe is closed.
void die_with_reader_of(const Descriptor& pipe) {
  if (::fcntl(pipe.get(), F_SETOWN, ::getpid()) != 0 ||
      ::fcntl(pipe.get(), F_SETSIG, SIGKILL) != 0 || ::fcntl(pipe.get(), F_SETFL, O_ASYNC) != 0) {
    throw_errno("a worker process cannot watch its supervisor");
  }
  pollfd end{.fd = pipe.get()};
  if (::poll(&end, 1, 0) > 0) throw std::runtime_error("its supervisor has ended");
}

// Empty handlers replace SIG_IGN, which processes that the job starts would inherit.
void disregard_signals() {
  struct sigaction action {};
  action.sa_handler = [](int) {};
  action.sa_flags = SA_RESTART;
  for (int signal : kIgnoredSignals) ::sigaction(signal, &action, nullptr);
}

int crash_pipe_fd = -1;

// It allocates nothing, since there may be no memory left.
[[noreturn]] void leave_at_limit(const char* cause) {
  write_all(crash_pipe_fd, kLimitPrefix);
  write_all(crash_pipe_fd, cause);
  std::_Exit(kInternalError);
}

// The actor system is not shut down: that can hang, and the kernel frees all of it.
[[noreturn]] void leave(const std::string& error) {
  if (!error.empty()) std::cerr << "a worker process failed: " << error << '\n';
  std::cout.flush();
  static_cast<void>(std::fflush(nullptr));
  std::_Exit(error.empty() ? EXIT_SUCCESS : kInternalError);
}

// A cluster moves its processes, a GPU has a node of its own, and a wrapper may bind as it likes.
void bind_to_numa_node(const ProcessSetup& setup, std::span<const int> cores) {
  const TreeOptions& options = setup.options;
  if (options.cluster || !options.devices.empty() || !options.wrap.empty()) return;
  if (std::size_t{options.processes} * options.threads < cores.size()) return;
  bind_to(cores_of_own_node(cores, setup.process.value, options.processes));
}

[[noreturn]] void serve(const ProcessSetup& setup, JobServices services) {
  const std::vector<int> cores = allowed_cores();
  bind_to_numa_node(setup, cores);
  set_kernel_threads(setup.options.threads);
  raise_descriptor_limit();
  ActorSystem system(ActorSystem::Reach::kOtherProcesses);

  std::promise<std::pair<WorkerExecutors, std::optional<Failure>>> ended;
  const caf::actor supervisor = spawn_process_supervisor(
      *system, {.setup = setup,
                .services = std::move(services),
                .files = &storage(),
                .shared_status = std::make_shared<SharedStatus>(shared_status_shape(setup),
                                                                inherit(setup.shared_status_fd)),
                .log = std::make_shared<HostLog>(setup.options.workers, inherit(setup.log_fd)),
                .key = read_key(setup),
                .to_parent = inherit(setup.parent_fd),
                .on_end =
                    [&](WorkerExecutors executors, std::optional<Failure> failure) {
                      if (failure && failure->kind == FailureKind::kLimitReached) {
                        leave_at_limit(failure->cause.c_str());
                      }
                      ended.set_value({std::move(executors), std::move(failure)});
                    },
                .cores = cores.size()});
  const auto end = ended.get_future().get();
  run_with_deadline(kTimeToDestroyJobs, [&] {
    for (const auto& executor : end.first) executor->join();
  });
  leave(end.second ? end.second->cause : "");
}

}  // namespace

void serve_as_worker_process(
    const std::function<JobServices(const std::string& job_description)>& make_services) {
  // NOLINTBEGIN(concurrency-mt-unsafe): no other thread has been started yet.
  const char* variable = std::getenv(kSetupVariable);
  if (variable == nullptr) return;
  const std::string setup_fd = variable;
  ::unsetenv(kSetupVariable);
  // NOLINTEND(concurrency-mt-unsafe)

  ::prctl(PR_SET_NAME, program_invocation_short_name);
  static_cast<void>(std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ));
  disregard_signals();
  Descriptor crash_pipe;
  try {
    const ProcessSetup setup =
        decode_setup(Mapping(inherit(std::stoi(setup_fd)), Mapping::Access::kSharedRead).bytes());
    crash_pipe = inherit(setup.crash_fd);
    crash_pipe_fd = crash_pipe.get();
    prepare_for_limits(leave_at_limit);
    if (!setup.options.wrap.empty()) die_with_reader_of(crash_pipe);
    install_crash_handler(crash_pipe.get());
    serve(setup, make_services(setup.job_description));
  } catch (const std::exception& error) {
    const std::optional<std::string> limit = limit_behind_current_exception();
    if (limit && crash_pipe) leave_at_limit(limit->c_str());
    leave(limit.value_or(error.what()));
  }
}

}  // namespace understudy::engine
