#include "actors/runtime/job_instance.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "actors/runtime/device_state_copy.hpp"
#include "actors/runtime/superstep_journal.hpp"
#include "base/checksum.hpp"
#include "understudy/aggregate.hpp"
#include "understudy/counter.hpp"
#include "understudy/detail/channel.hpp"
#include "understudy/parameter.hpp"
#include "understudy/state.hpp"

namespace understudy::engine {
namespace {

using detail::JobAccess;

// A job's own channels count from 1.
constexpr std::uint32_t kLoadChannel = 0;

// Waits for the device too, so that a kernel's failure is reported in the right superstep.
template <class Work>
void on_device(const std::shared_ptr<Gpu>& gpu, const Work& work) {
  const DeviceScope scope(gpu.get());
  work();
  if (gpu) gpu->wait();
}

class ReloadingPhase final : public Reloading {
 public:
  ReloadingPhase(int workers, const std::function<std::vector<std::byte>(WorkerId)>& kept)
      : workers_(workers), kept_(&kept) {}

  std::vector<std::byte> kept(int worker) override {
    if (worker < 0 || worker >= workers_) {
      throw FatalError("Reloading::kept was asked for worker " + std::to_string(worker) +
                       ", which does not exist");
    }
    return (*kept_)(WorkerId(worker));
  }

 private:
  int workers_;
  const std::function<std::vector<std::byte>(WorkerId)>* kept_;
};

}  // namespace

class JobInstance::LoadingPhase final : public Loading {
 public:
  LoadingPhase(JobInstance& instance, const LoadCallbacks& hooks)
      : instance_(&instance), hooks_(&hooks) {}

  std::span<std::byte> send(int to, std::size_t bytes) override {
    return instance_->buffers_->draft(kLoadChannel, to, bytes).bytes;
  }

  std::span<const ReceivedBatch> exchange() override {
    instance_->buffers_->open(hooks_->exchange(end_round(false)));
    return instance_->buffers_->received(kLoadChannel);
  }

  void keep(std::span<const std::byte> bytes) override { hooks_->keep(bytes); }
  void note(std::string line) override { notes_.push_back(std::move(line)); }

  RoundResult end_round(bool last) {
    RoundResult result = instance_->end_round({.halt = last}, false);
    result.summary.notes = std::exchange(notes_, {});
    return result;
  }

 private:
  JobInstance* instance_;
  const LoadCallbacks* hooks_;
  std::vector<std::string> notes_;
};

JobInstance::JobInstance(std::unique_ptr<Job> job, WorkerId worker, std::uint32_t workers,
                         BatchBuffers& buffers, std::shared_ptr<Gpu> gpu)
    : gpu_(std::move(gpu)),
      job_(std::move(job)),
      buffers_(&buffers),
      states_(JobAccess::all<detail::StateBase>(*job_)),
      aggregates_(JobAccess::all<detail::AggregateBase>(*job_)),
      collectives_(JobAccess::all<detail::Collective>(*job_)),
      counters_(JobAccess::all<Counter>(*job_)),
      inputs_(JobAccess::all<Input>(*job_)) {
  JobAccess::place(*job_, static_cast<int>(worker.value), static_cast<int>(workers));
}

JobInstance::~JobInstance() = default;

// If an input was modified, that is reported in place of any error that it caused in the job.
template <class Hook>
void JobInstance::watching_inputs(const Hook& hook) {
  const auto check = [this] {
    for (const Input* input : inputs_) {
      if (input->monitor() != nullptr) input->monitor()->after_hook();
    }
  };
  try {
    hook();
  } catch (const std::exception&) {
    check();
    throw;
  }
  check();
}

RoundResult JobInstance::load(const LoadCallbacks& hooks) {
  LoadingPhase loading(*this, hooks);
  watching_inputs([&] { job_->load(loading); });
  for (const Input* input : inputs_) {
    if (job_->worker() == 0 && !input->note().empty()) loading.note(input->note());
  }
  prepare();
  RoundResult result = loading.end_round(true);
  if (!result.outbox.empty())
    throw FatalError("the job's load sent batches after its last exchange");
  return result;
}

bool JobInstance::reload(const std::function<std::vector<std::byte>(WorkerId)>& kept) {
  ReloadingPhase reloading(job_->workers(), kept);
  bool reloaded = false;
  watching_inputs([&] { reloaded = job_->reload(reloading); });
  if (reloaded) prepare();
  return reloaded;
}

void JobInstance::restore(const std::function<void(const WorkerCheckpoints::StateSink&)>& read) {
  std::set<detail::StateBase*> missing(states_.begin(), states_.end());
  read([&](const std::string& name, std::span<const std::byte> bytes) {
    const auto state = std::ranges::find(states_, name, &detail::StateBase::name);
    if (state == states_.end()) {
      throw FatalError("the checkpoint holds the state '" + name +
                       "', which the job does not declare");
    }
    (*state)->restore(bytes);
    missing.erase(*state);
  });
  for (detail::StateBase* state : missing) {
    if (state->is_constant())
      throw FatalError("the checkpoint lacks the state '" + state->name() + "'");
    state->start_at_initial_value();
  }
  prepare();
}

RoundResult JobInstance::superstep(const Release& release, Mailbox mailbox, Output& snapshot,
                                   bool with_digest) {
  begin_round(release.header, std::move(mailbox));
  SuperstepJournal journal(release.recorded);
  Step step = detail::StepAccess::make(static_cast<std::int64_t>(release.header.superstep),
                                       *buffers_, journal, snapshot);
  on_device(gpu_, [&] {
    for (detail::Member* member : JobAccess::members(*job_)) member->before_superstep(step);
    watching_inputs([&] { job_->superstep(step); });
    for (detail::Member* member : JobAccess::members(*job_)) member->after_superstep(step);
  });

  RoundSummary summary{.halt = step.halted(), .quiet = !buffers_->has_drafts()};
  // The job's own messages wait for the superstep's last round.
  buffers_->swap_held();
  bool relay = false;
  for (detail::Collective* collective : collectives_)
    relay = collective->scatter(*buffers_) || relay;
  if (relay) {
    unfinished_ = summary;
  } else {
    buffers_->swap_held();
    for (detail::Collective* collective : collectives_) collective->send(*buffers_, false);
  }
  summary.relay = relay;
  journal.move_to(summary);
  return end_round(std::move(summary), with_digest);
}

RoundResult JobInstance::relay(Mailbox mailbox, bool with_digest) {
  buffers_->open(std::move(mailbox));
  buffers_->swap_held();
  for (detail::Collective* collective : collectives_) collective->send(*buffers_, true);
  return end_round(*std::exchange(unfinished_, std::nullopt), with_digest);
}

void JobInstance::finish(const RoundHeader& header, Mailbox mailbox, Output& output) {
  begin_round(header, std::move(mailbox));
  for (detail::Member* member : JobAccess::members(*job_)) member->before_finish(output);
  watching_inputs([&] { job_->finish(output); });
}

std::map<std::string, std::int64_t> JobInstance::state_bytes() const {
  std::map<std::string, std::int64_t> sizes;
  for (const detail::StateBase* state : states_) {
    if (const std::size_t bytes = state->saved_bytes()) sizes[state->name()] = bytes;
  }
  return sizes;
}

std::map<std::string, std::int64_t> JobInstance::counter_values() const {
  std::map<std::string, std::int64_t> counts;
  for (const Counter* counter : counters_) counts[counter->name()] = **counter;
  return counts;
}

std::vector<StateView> JobInstance::states() const {
  std::vector<StateView> views;
  for (const detail::StateBase* state : states_) {
    views.push_back({state->name(), state->save(), state->is_constant()});
  }
  return views;
}

std::vector<StateView> JobInstance::states_for_checkpoint() {
  if (gpu_ && !copy_stream_) copy_stream_ = gpu_->open_another();
  std::vector<StateView> views;
  on_device(gpu_, [&] { views = copy_states(states_, copy_stream_); });
  return views;
}

void JobInstance::prepare() {
  JobAccess::loaded(*job_) = true;
  on_device(gpu_, [&] {
    for (detail::Member* member : JobAccess::members(*job_)) member->before_prepare();
  });
  watching_inputs([&] { job_->prepare(); });
}

void JobInstance::begin_round(const RoundHeader& header, Mailbox mailbox) {
  buffers_->open(std::move(mailbox));
  for (detail::Collective* collective : collectives_) collective->receive(*buffers_);
  for (detail::AggregateBase* aggregate : aggregates_) aggregate->reset();
  for (const std::string& contribution : *header.contributions) {
    std::span<const std::byte> rest = std::as_bytes(std::span(contribution));
    for (detail::AggregateBase* aggregate : aggregates_) {
      const std::size_t size = aggregate->contribution().size();
      if (rest.size() < size) throw FatalError("the job's workers declare different aggregates");
      aggregate->fold(rest.first(size));
      rest = rest.subspan(size);
    }
  }
}

RoundResult JobInstance::end_round(RoundSummary summary, bool with_digest) {
  for (const detail::AggregateBase* aggregate : aggregates_) {
    const std::span<const std::byte> bytes = aggregate->contribution();
    summary.contribution.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  }
  if (with_digest) {
    summary.digest = buffers_->digest(
        checksum(std::as_bytes(std::span(summary.contribution)), summary.halt ? 1 : 0));
  }
  for (const detail::StateBase* state : states_) {
    (state->is_constant() ? summary.constant_bytes : summary.changing_bytes) +=
        state->saved_bytes();
  }
  return {buffers_->close(), std::move(summary)};
}

}  // namespace understudy::engine
