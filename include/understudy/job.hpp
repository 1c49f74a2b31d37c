// The base of every job, and the hooks through which a run drives it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "understudy/detail/text.hpp"
#include "understudy/detail/type_tag.hpp"
#include "understudy/errors.hpp"
#include "understudy/output.hpp"
#include "understudy/step.hpp"

namespace understudy {

class Launch;

namespace detail {
class Member;
struct JobAccess;
}  // namespace detail

/// A bulk-synchronous program. Each of a run's workers holds one instance and calls
///
///     load, prepare, superstep, superstep, ..., finish
///
/// on one thread. After a crash a new instance gets its declared state back, and then `prepare`
/// and the lost supersteps run again. So whatever must outlive a superstep is either declared
/// (see state.hpp) or rebuilt by `prepare`.
///
/// Derive from `Actor<Messages...>`, `GraphActor` or `VertexActor`. The constructor only declares
/// members: it also runs in the process that the user started, to list the job's parameters and
/// inputs.
class Job {
 public:
  Job() = default;
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  virtual ~Job() = default;

  /// Checks or adjusts the parameters and inputs, or skips the run: see launch.hpp. It is called at
  /// each start of a run, in the process that the user started, on an instance of its own. Throw
  /// InputError to refuse the run.
  virtual void before_run(Launch& /*launch*/) {}

  /// Reads this worker's share of the input into declared state.
  virtual void load(Loading& /*loading*/) {}

  /// Rebuilds what `load` built, without the other workers, after a crash that came before the
  /// first checkpoint. It is called only if `load` called `Loading::exchange`; otherwise `load`
  /// itself runs again. Returning false makes every worker load again.
  virtual bool reload(Reloading& /*reloading*/) { return false; }

  /// Builds scratch from declared state, after loading and after every restore.
  virtual void prepare() {}

  /// One superstep. The run ends after one in which every worker halted and none sent a message.
  virtual void superstep(Step& step) = 0;

  /// Writes this worker's part of the result.
  virtual void finish(Output& /*output*/) {}

  /// Whether the result is still of use if some workers are lost, as in a Monte Carlo job. Only
  /// such a job accepts `--tolerate-workers`.
  virtual bool tolerates_lost_workers() const { return false; }

  /// Whether its result may be rows of an id and a value, among which `--top` chooses. If it says
  /// no, that option is refused before the work and not after it.
  virtual bool accepts_top() const { return true; }

  /// Whether its supersteps may run on a GPU, if it is built for one: see docs/gpus.md. A job that
  /// indexes views outside kernels must say no.
  virtual bool runs_on_devices() const { return true; }

  /// Whether a GPU is likely to be faster, so that `--device auto` uses one. It can read the
  /// parameters. `input_bytes` is nothing if the job has no input, or a pipe. Starting a GPU and
  /// copying the data is unlikely to pay off for a small input.
  virtual bool gains_from_device(std::optional<std::uint64_t> input_bytes) const {
    constexpr std::uint64_t kLeastBytes = std::uint64_t{256} << 20U;
    return input_bytes.value_or(kLeastBytes) >= kLeastBytes;
  }

  /// This worker's number, from 0.
  int worker() const { return worker_; }
  /// How many workers the run has.
  int workers() const { return workers_; }

  /// A folder for this worker that is empty in each new attempt. Success removes it.
  std::string temporary_folder() const { return folder(false); }
  /// A folder for this worker that keeps its files over restarts and resumes, such as for a
  /// download. No rollback undoes a write to it. Success removes it.
  std::string lasting_folder() const { return folder(true); }

 private:
  friend struct detail::JobAccess;

  std::string folder(bool lasting) const {
    if (!folders_) throw FatalError("a job's folders are available only once it starts loading");
    return folders_(lasting);
  }

  std::vector<detail::Member*> members_;
  std::function<std::string(bool lasting)> folders_;
  std::uint32_t channels_ = 0;
  int worker_ = 0;
  int workers_ = 1;
  bool loaded_ = false;
};

namespace detail {

/// The engine's way in to a job.
struct JobAccess {
  static std::vector<Member*>& members(Job& job) { return job.members_; }
  static bool& loaded(Job& job) { return job.loaded_; }
  static auto& folders(Job& job) { return job.folders_; }
  static std::uint32_t& channels(Job& job) { return job.channels_; }
  static void place(Job& job, int worker, int workers) {
    job.worker_ = worker;
    job.workers_ = workers;
  }

  /// The members of one kind, in the order of their declaration.
  template <class Kind>
  static std::vector<Kind*> all(Job& job) {
    std::vector<Kind*> found;
    for (Member* member : job.members_) {
      if (auto* match = dynamic_cast<Kind*>(member)) found.push_back(match);
    }
    return found;
  }
};

/// Something that a job declares by name: a parameter, input, state, aggregate or channel.
class Member {
 public:
  /// Outputs have names of their own, so that a job can both read and write a "model".
  enum class Scope : std::uint8_t { kJob, kOutputs };

  [[gnu::cold]] Member(Job* job, std::string name, Scope scope = Scope::kJob)
      : job_(job), name_(std::move(name)), scope_(scope) {
    for (const Member* other : JobAccess::members(*job)) {
      if (other->name_ != name_ || other->scope_ != scope_) continue;
      throw FatalError(joined({"the job declares '", name_, "' twice"}));
    }
    JobAccess::members(*job).push_back(this);
  }
  Member(const Member&) = delete;
  Member& operator=(const Member&) = delete;
  virtual ~Member() = default;

  const std::string& name() const { return name_; }

  /// What a run directory records as the type of a state, an aggregate or a channel.
  virtual TypeTag stored_type() const { return {"none", nullptr, {}}; }
  /// The size of its values, which a rebuilt program may have changed under the same type's name.
  virtual std::size_t value_bytes() const { return 0; }

  /// The name by which a user knows it, if it keeps its job on the CPU.
  virtual const char* lacks_device_code() const { return nullptr; }

  /// Called on every member, in order: before the job's `prepare`, and around its `superstep`.
  virtual void before_prepare() {}
  virtual void before_superstep(Step& /*step*/) {}
  virtual void after_superstep(Step& /*step*/) {}
  /// Called likewise before the job's `finish`.
  virtual void before_finish(Output& /*output*/) {}

 protected:
  Job& job() const { return *job_; }

 private:
  Job* job_;
  std::string name_;
  Scope scope_;
};

}  // namespace detail
}  // namespace understudy
