#include "actors/saboteur.hpp"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <new>
#include <system_error>

#include "actors/memory_use.hpp"
#include "kernels/device_kernels.hpp"
#include "persistence/damage.hpp"

namespace understudy::engine {
namespace {

using Call = InterceptedFileSystem::Call;

// Whether `pid` is this process or an ancestor, and so cannot have passed to a stranger.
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

Saboteur::Saboteur(const WorkerContext& context, const RunStore& store, WorkerId worker,
                   Epoch epoch)
    : context_(&context),
      worker_(worker),
      epoch_(epoch),
      files_(*store.files,
             [this](Call call, const FileSystem::Path& path) { before_call(call, path); }),
      store_(store) {
  if (!context.drills.empty()) store_.files = &files_;
}

bool Saboteur::waits_for(Place place, Drill::Moment moment) const {
  return std::ranges::any_of(context_->drills,
                             [&](const Drill& drill) { return matches(drill, place, moment); });
}

void Saboteur::strike(Place place, Drill::Moment moment) {
  for (std::size_t i = 0; i < context_->drills.size(); ++i) {
    const Drill& drill = context_->drills[i];
    if (!matches(drill, place, moment) || !context_->board->spend_drill(i)) continue;
    if (has_no_target(drill)) continue;
    if (context_->services.on_drill) context_->services.on_drill(i);
    set_off(drill);
  }
}

bool Saboteur::matches(const Drill& drill, Place place, Drill::Moment moment) const {
  if (drill.worker != worker_ || drill.moment != moment || drill.place.phase != place.phase) {
    return false;
  }
  if (moment == Drill::Moment::kCheckpoint) return drill.place.superstep <= place.superstep;
  return place.phase != Phase::kCompute || drill.place.superstep == place.superstep;
}

// The worker may have moved to the CPU, or to a host where the drill has no target.
bool Saboteur::has_no_target(const Drill& drill) const {
  switch (drill.kind) {
    case Drill::Kind::kDeviceLost:
    case Drill::Kind::kDeviceBusy: return !gpu_;
    case Drill::Kind::kKillRoot: return !context_->parent_is_root;
    case Drill::Kind::kKillNode: return context_->parent_is_root;
    default: return false;
  }
}

void Saboteur::set_off(const Drill& drill) {
  const std::string cause = "the drill " + to_string(drill);
  switch (drill.kind) {
    case Drill::Kind::kKill: static_cast<void>(std::raise(SIGKILL)); break;
    case Drill::Kind::kFreeze: static_cast<void>(std::raise(SIGSTOP)); break;
    case Drill::Kind::kCrash: static_cast<void>(std::raise(SIGSEGV)); break;
    case Drill::Kind::kThrow: throw TransientError(cause);
    case Drill::Kind::kFatal: throw FatalError(cause);
    case Drill::Kind::kOutOfMemory: throw std::bad_alloc();
    case Drill::Kind::kCutLinks: context_->cut_links(); break;
    case Drill::Kind::kFullDisk: disk_full_ = true; break;
    case Drill::Kind::kDamageLog:
      damage_log(context_->store, worker_, epoch_);
      throw TransientError(cause);
    case Drill::Kind::kDamageCheckpoint:
      damage_checkpoint(context_->store, worker_);
      throw TransientError(cause);
    case Drill::Kind::kDeviceLost: ruin_context(); break;
    case Drill::Kind::kDeviceBusy:
      throw DeviceError(DeviceError::Kind::kBusy, "its GPU is busy: " + cause);
    case Drill::Kind::kKillRoot:
    case Drill::Kind::kKillNode:
      if (!descends_from(context_->parent_pid)) {
        throw FatalError(cause + " cannot reach its target from below the command of --wrap");
      }
      ::kill(context_->parent_pid, SIGKILL);  // It takes this process with it.
      [[fallthrough]];
    case Drill::Kind::kHang:
      context_->board->enter(worker_, drill.place);
      for (;;) ::pause();
  }
}

void Saboteur::ruin_context() const {
  const DeviceScope scope(gpu_.get());
  gpu_->kernels().trap();
  gpu_->wait();
}

void Saboteur::before_call(Call call, const FileSystem::Path& path) {
  if (call == Call::kSync && path.parent_path() == store_.checkpoints()) {
    strike({Phase::kCompute, checkpoint_superstep_}, Drill::Moment::kCheckpoint);
  }
  if (disk_full_ && (call == Call::kCreate || call == Call::kWrite || call == Call::kSync)) {
    throw std::system_error(ENOSPC, std::generic_category(), "cannot write " + path.string());
  }
}

}  // namespace understudy::engine
