#include "actors/job/job_instance.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "actors/job/device_state_copy.hpp"
#include "base/words.hpp"
#include "understudy/aggregate.hpp"
#include "understudy/counter.hpp"
#include "understudy/detail/channel.hpp"
#include "understudy/gauge.hpp"
#include "understudy/parameter.hpp"
#include "understudy/state.hpp"

namespace understudy::engine {
namespace {

using detail::JobAccess;

// An attachment is stored as a state with the name of its owner, this mark and its number.
constexpr char kAttachmentMark = '#';

std::vector<StateView> with_attachments(std::vector<StateView> views,
                                        std::span<detail::StateBase* const> states) {
  for (const detail::StateBase* state : states) {
    std::size_t number = 0;
    for (const std::span<const std::byte> bytes : state->attachments())
      views.push_back({state->name() + kAttachmentMark + std::to_string(number++), bytes});
  }
  return views;
}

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
  LoadingPhase(JobInstance& instance, const LoadCallbacks& hooks, bool shows_notes)
      : instance_(&instance), hooks_(&hooks), shows_notes_(shows_notes) {}

  std::span<std::byte> send(int to, std::size_t bytes) override {
    return instance_->buffers_.draft(kLoadChannel, to, bytes).bytes;
  }

  std::span<const ReceivedBatch> exchange() override {
    hooks_->exchange(instance_->share_for(Call::Kind::kLoadExchange, {}));
    return instance_->buffers_.received(kLoadChannel);
  }

  void keep(std::span<const std::byte> bytes) override { hooks_->keep(bytes); }

  void note(std::string line) override {
    if (shows_notes_) instance_->rounds_->journal().log(std::move(line));
  }

 private:
  JobInstance* instance_;
  const LoadCallbacks* hooks_;
  bool shows_notes_;
};

JobInstance::JobInstance(std::unique_ptr<Job> job, WorkerId worker, std::uint32_t workers,
                         Rounds& rounds, std::shared_ptr<Gpu> gpu)
    : gpu_(std::move(gpu)),
      job_(std::move(job)),
      rounds_(&rounds),
      buffers_(rounds, worker, workers),
      communicator_(rounds, buffers_, {worker, workers, job_->tolerates_lost_workers()},
                    [this] { return flush_messages(); }),
      states_(JobAccess::all<detail::StateBase>(*job_)),
      aggregates_(JobAccess::all<detail::AggregateBase>(*job_)),
      collectives_(JobAccess::all<detail::Collective>(*job_)),
      channels_(JobAccess::all<detail::ChannelBase>(*job_)),
      counters_(JobAccess::all<Counter>(*job_)),
      gauges_(JobAccess::all<Gauge>(*job_)),
      inputs_(JobAccess::all<Input>(*job_)) {
  JobAccess::place(*job_, static_cast<int>(worker.value), static_cast<int>(workers));
  for (const detail::Collective* one : collectives_) aggregate_channels_.push_back(one->channel());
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

Share JobInstance::load(const LoadCallbacks& hooks) { return load(hooks, true); }

Share JobInstance::load(const LoadCallbacks& hooks, bool shows_notes) {
  LoadingPhase loading(*this, hooks, shows_notes);
  watching_inputs([&] { job_->load(loading); });
  for (const Input* input : inputs_) {
    if (job_->worker() == 0 && !input->note().empty()) loading.note(input->note());
  }
  buffers_.release_idle();
  prepare();
  if (buffers_.has_drafts_outside({}))
    throw FatalError("the job's load sent batches after its last exchange");
  return share_for(Call::Kind::kEndOfLoad, {});
}

bool JobInstance::reload(Round rounds,
                         const std::function<std::vector<std::byte>(WorkerId)>& kept) {
  // A load of one round needed no other worker.
  if (rounds == Round(1)) {
    load({[](const Share&) { throw DamagedFile("the job's load has changed"); },
          [](std::span<const std::byte>) {}},
         false);
    return true;
  }
  ReloadingPhase reloading(job_->workers(), kept);
  bool reloaded = false;
  watching_inputs([&] { reloaded = job_->reload(reloading); });
  if (reloaded) prepare();
  return reloaded;
}

void JobInstance::restore(const std::function<Mailbox(const WorkerCheckpoints::StateSink&)>& read) {
  std::set<detail::StateBase*> missing(states_.begin(), states_.end());
  Mailbox mailbox = read([&](const std::string& name, std::span<const std::byte> bytes) {
    const auto find = [&](const std::string& wanted) {
      const auto found = std::ranges::find(states_, wanted, &detail::StateBase::name);
      return found == states_.end() ? nullptr : *found;
    };
    if (detail::StateBase* state = find(name)) {
      missing.erase(state);
      return state->restore(bytes);
    }
    const std::size_t mark = name.rfind(kAttachmentMark);
    const auto number = number_in<std::size_t>(name.substr(mark + 1));
    detail::StateBase* owner = number ? find(name.substr(0, mark)) : nullptr;
    if (owner != nullptr) return owner->restore_attachment(*number, bytes);
    throw FatalError("the checkpoint holds the state '" + name +
                     "', which the job does not declare");
  });
  buffers_.deliver(nullptr, Share::Use::kWholeSuperstep, std::move(mailbox));
  for (detail::StateBase* state : missing) {
    if (!state->may_be_new())
      throw FatalError("the checkpoint lacks the state '" + state->name() + "'");
    state->start_at_initial_value();
  }
  prepare();
}

Share JobInstance::superstep(const RoundHeader& header, Output& snapshot) {
  begin_round(header);
  Step step = detail::StepAccess::make(static_cast<std::int64_t>(header.superstep), job_->worker(),
                                       job_->workers(), buffers_, rounds_->journal(),
                                       &communicator_, snapshot);
  on_device(gpu_, [&] {
    for (detail::Member* member : JobAccess::members(*job_)) member->before_superstep(step);
    watching_inputs([&] { job_->superstep(step); });
    for (detail::Member* member : JobAccess::members(*job_)) member->after_superstep(step);
  });
  const RoundFlags flags{.halt = step.halted(),
                         .active = buffers_.has_drafts_outside(aggregate_channels_)};
  send_aggregates();
  return share_for(Call::Kind::kEndOfSuperstep, flags);
}

void JobInstance::send_aggregates() {
  chosen_channels_.clear();
  for (const detail::Collective* collective : collectives_) {
    if (collective->scatters()) chosen_channels_.push_back(collective->channel());
  }
  const bool relay = !chosen_channels_.empty();
  if (relay) {
    const Share slices{.call = {Call::Kind::kRelay},
                       .batches = buffers_.collect(&chosen_channels_)};
    buffers_.deliver(&aggregate_channels_, slices.use, std::move(rounds_->pass(slices).mailbox));
  }
  for (detail::Collective* collective : collectives_) collective->send(buffers_, relay);
}

BatchBuffers::Channels JobInstance::flush_messages() {
  chosen_channels_.clear();
  for (detail::ChannelBase* channel : channels_) {
    if (channel->flush_for_sync()) chosen_channels_.push_back(channel->channel());
  }
  return &chosen_channels_;
}

Share JobInstance::share_for(Call::Kind kind, RoundFlags flags) {
  contribution_.clear();
  for (const detail::AggregateBase* aggregate : aggregates_) {
    const std::span<const std::byte> bytes = aggregate->contribution();
    contribution_.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  }
  return {.call = {kind},
          .flags = flags,
          .value = std::as_bytes(std::span(contribution_)),
          .batches = buffers_.collect(nullptr),
          .use = Share::Use::kWholeSuperstep};
}

void JobInstance::end_round(const Share& share) {
  buffers_.deliver(nullptr, share.use, std::move(rounds_->pass(share).mailbox));
}

void JobInstance::finish(const RoundHeader& header, Output& output) {
  begin_round(header);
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

void JobInstance::read_counters(std::map<std::string, std::int64_t>& counts) const {
  for (const Counter* counter : counters_) counts[counter->name()] = **counter;
}

std::map<std::string, GaugeSeries> JobInstance::gauge_series() const {
  std::map<std::string, GaugeSeries> series;
  for (const Gauge* gauge : gauges_) {
    const detail::GaugeHistory& history = **gauge;
    if (history.count == 0) continue;
    series[gauge->name()] = {history.count,
                             history.last,
                             history.stride,
                             {history.values().begin(), history.values().end()}};
  }
  return series;
}

std::vector<StateView> JobInstance::states() const {
  std::vector<StateView> views;
  for (const detail::StateBase* state : states_) {
    views.push_back({state->name(), state->save(), state->is_constant()});
  }
  return with_attachments(std::move(views), states_);
}

std::vector<StateView> JobInstance::states_for_checkpoint() {
  if (gpu_ && !copy_stream_) copy_stream_ = gpu_->open_another();
  std::vector<StateView> views;
  on_device(gpu_, [&] { views = copy_states(states_, copy_stream_); });
  return with_attachments(std::move(views), states_);
}

void JobInstance::prepare() {
  JobAccess::loaded(*job_) = true;
  on_device(gpu_, [&] {
    for (detail::Member* member : JobAccess::members(*job_)) member->before_prepare();
  });
  watching_inputs([&] { job_->prepare(); });
}

void JobInstance::begin_round(const RoundHeader& header) {
  for (detail::Collective* collective : collectives_) collective->receive(buffers_);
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

JobInstance::Sizes JobInstance::sizes() const {
  Sizes sizes;
  for (const detail::StateBase* state : states_) {
    (state->is_constant() ? sizes.constant_bytes : sizes.changing_bytes) += state->saved_bytes();
  }
  for (const auto& [sender, batches] : mailbox()) {
    for (const Batch& batch : batches) sizes.mailbox_bytes += batch.payload.size();
  }
  return sizes;
}

}  // namespace understudy::engine
