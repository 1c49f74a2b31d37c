#include "cli/embedding.hpp"

#include <fmt/core.h>

#include <set>
#include <typeindex>

#include "runs/launch/job_description.hpp"
#include "runs/launch/job_factory.hpp"
#include "runs/launch/run.hpp"
#include "understudy/run.hpp"

namespace understudy::engine {
namespace {

// Written only at the start of `main`.
std::set<std::type_index>& served_jobs() {
  static std::set<std::type_index> jobs;
  return jobs;
}

}  // namespace

void fit_to_host_program(RunRequest& request) {
  for (const FaultSpec& fault : request.faults) {
    if (fault.kind == FaultSpec::Kind::kKillRoot) {
      throw InputError("--fault kill-root would kill the program that started the run");
    }
  }
  if (served_jobs().contains(*request.job.type)) return;
  if (request.processes.value_or(0) != 0) {
    throw InputError(fmt::format(
        "--processes {} needs a main that begins with understudy::serve<Jobs...>(), with the job "
        "'{}' among them",
        *request.processes, job_name(request.job)));
  }
  request.processes = 0;
}

HeldWriteSignals::HeldWriteSignals() {
  sigset_t before;
  ::pthread_sigmask(SIG_BLOCK, nullptr, &before);
  ::sigemptyset(&held_);
  for (const int signal : {SIGPIPE, SIGXFSZ}) {
    if (::sigismember(&before, signal) == 0) ::sigaddset(&held_, signal);
  }
  ::pthread_sigmask(SIG_BLOCK, &held_, nullptr);
}

HeldWriteSignals::~HeldWriteSignals() {
  const timespec at_once{};
  while (::sigtimedwait(&held_, nullptr, &at_once) > 0) continue;
  ::pthread_sigmask(SIG_UNBLOCK, &held_, nullptr);
}

}  // namespace understudy::engine

void understudy::detail::serve_jobs(std::span<const JobType> jobs) {
  // A worker process never returns from the first call, so it would not know these jobs.
  if (!engine::served_jobs().empty()) {
    throw FatalError("call understudy::serve once, with all of the program's jobs");
  }
  engine::job_names(jobs);
  engine::serve_if_worker_process(jobs);
  for (const JobType& job : jobs) engine::served_jobs().insert(*job.type);
}
