#include "actors/faults/fault_injector.hpp"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <new>
#include <system_error>

#include "base/process/proc_files.hpp"
#include "kernels/device_kernels.hpp"
#include "persistence/damage.hpp"

namespace understudy::engine {
namespace {

using FileCall = InterceptedFileSystem::Call;

// Whether `pid` is this process or an ancestor, so that the pid cannot have been reused.
bool descends_from(pid_t pid) {
  if (pid == ::getpid()) return true;
  for (pid_t ancestor = ::getppid(); ancestor > 0;) {
    if (ancestor == pid) return true;
    const std::string status = "/proc/" + std::to_string(ancestor) + "/status";
    ancestor = static_cast<pid_t>(read_kernel_figure(status.c_str(), "PPid:").value_or(0));
  }
  return false;
}

}  // namespace

FaultInjector::FaultInjector(const WorkerContext& context, const RunStore& store, WorkerId worker)
    : context_(&context),
      worker_(worker),
      files_(*store.files,
             [this](FileCall call, const FileSystem::Path& path) { before_call(call, path); }),
      store_(store) {
  if (!context.faults.empty()) store_.files = &files_;
}

void FaultInjector::inject(Place place, FaultSpec::Moment moment,
                           std::optional<std::uint64_t> collective) {
  for (std::size_t i = 0; i < context_->faults.size(); ++i) {
    const FaultSpec& fault = context_->faults[i];
    if (fault.collective != collective || !matches(fault, place, moment)) continue;
    if (!context_->shared_status->claim_fault(i)) continue;
    if (has_no_target(fault)) continue;
    if (context_->services.on_fault) context_->services.on_fault(i);
    trigger(fault);
  }
}

bool FaultInjector::matches(const FaultSpec& fault, Place place, FaultSpec::Moment moment) const {
  if (fault.worker != worker_ || fault.moment != moment || fault.place.phase != place.phase) {
    return false;
  }
  if (moment == FaultSpec::Moment::kCheckpoint) return fault.place.superstep <= place.superstep;
  return place.phase != Phase::kCompute || fault.place.superstep == place.superstep;
}

// The worker may have moved to the CPU, or to a host where the injected fault has no target.
bool FaultInjector::has_no_target(const FaultSpec& fault) const {
  switch (fault.kind) {
    case FaultSpec::Kind::kDeviceLost:
    case FaultSpec::Kind::kDeviceBusy: return !gpu_;
    case FaultSpec::Kind::kKillRoot: return !context_->parent_is_root;
    case FaultSpec::Kind::kKillNode: return context_->parent_is_root;
    default: return false;
  }
}

void FaultInjector::trigger(const FaultSpec& fault) {
  const std::string cause = "the injected fault " + to_string(fault);
  switch (fault.kind) {
    case FaultSpec::Kind::kKill: static_cast<void>(std::raise(SIGKILL)); break;
    case FaultSpec::Kind::kFreeze: static_cast<void>(std::raise(SIGSTOP)); break;
    case FaultSpec::Kind::kCrash: static_cast<void>(std::raise(SIGSEGV)); break;
    case FaultSpec::Kind::kThrow: throw TransientError(cause);
    case FaultSpec::Kind::kFatal: throw FatalError(cause);
    case FaultSpec::Kind::kOutOfMemory: throw std::bad_alloc();
    case FaultSpec::Kind::kCutLinks: context_->cut_links(); break;
    case FaultSpec::Kind::kFullDisk: disk_full_ = true; break;
    case FaultSpec::Kind::kDamageLog:
      context_->log->heads[worker_.value].lost_before =
          context_->shared_status->position_of(worker_).round.value;
      throw TransientError(cause);
    case FaultSpec::Kind::kDamageCheckpoint:
      damage_checkpoint(context_->store, worker_);
      throw TransientError(cause);
    case FaultSpec::Kind::kDeviceLost: corrupt_gpu_context(); break;
    case FaultSpec::Kind::kDeviceBusy:
      throw DeviceError(DeviceError::Kind::kBusy, "its GPU is busy: " + cause);
    case FaultSpec::Kind::kKillRoot:
    case FaultSpec::Kind::kKillNode:
      if (!descends_from(context_->parent_pid)) {
        throw FatalError(cause + " cannot reach its target through the --wrap command");
      }
      ::kill(context_->parent_pid, SIGKILL);  // This process dies with its parent.
      [[fallthrough]];
    case FaultSpec::Kind::kHang:
      context_->shared_status->enter(worker_);
      for (;;) ::pause();
  }
}

void FaultInjector::corrupt_gpu_context() const {
  const DeviceScope scope(gpu_.get());
  gpu_->kernels().trap();
  gpu_->wait();
}

void FaultInjector::before_call(FileCall call, const FileSystem::Path& path) {
  if (call == FileCall::kSync && path.parent_path() == store_.checkpoints()) {
    inject({Phase::kCompute, checkpoint_superstep_}, FaultSpec::Moment::kCheckpoint);
  }
  if (disk_full_ &&
      (call == FileCall::kCreate || call == FileCall::kWrite || call == FileCall::kSync)) {
    throw std::system_error(ENOSPC, std::generic_category(), "cannot write " + path.string());
  }
}

}  // namespace understudy::engine
