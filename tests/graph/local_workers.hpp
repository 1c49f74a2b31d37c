// Drives the instances of a graph job through their hooks, in turn and with no engine.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "actors/job/round_journal.hpp"
#include "kernels/threads.hpp"
#include "tests/graph/load/loading_threads.hpp"
#include "tests/support/kept_output.hpp"
#include "understudy/graph_actor.hpp"

namespace understudy::testing {

template <class GraphJob>
class LocalWorkers {
 public:
  using Parameters = std::map<std::string, std::string>;

  LocalWorkers(int workers, std::string path, Parameters parameters = {})
      : path_(std::move(path)), parameters_(std::move(parameters)), jobs_(workers), sent_(workers) {
    const LoadingThreads loading(workers, [&](Loading& seat, int worker) {
      jobs_[worker] = make(worker);
      jobs_[worker]->load(seat);
      prepare(*jobs_[worker]);
    });
    for (const std::string& error : loading.errors()) {
      if (!error.empty()) throw FatalError(error);
    }
  }

  /// Returns whether the run goes on.
  bool superstep() {
    SentBatches next(jobs_.size());
    std::vector<std::vector<std::byte>> added;
    bool goes_on = false;
    for (const auto& job : jobs_) {
      Mail mail(sent_, job->worker(), next[job->worker()]);
      engine::RoundJournal journal({}, engine::Round());
      Rows snapshot;
      Step step = detail::StepAccess::make(number_, job->worker(), job->workers(), mail, journal,
                                           nullptr, snapshot);
      set_aggregates(*job);
      for (auto* collective : members<detail::Collective>(*job)) collective->receive(mail);
      for (detail::Member* member : members(*job)) member->before_superstep(step);
      job->superstep(step);
      for (detail::Member* member : members(*job)) member->after_superstep(step);
      for (const auto* aggregate : members<detail::AggregateBase>(*job)) {
        added.emplace_back(aggregate->contribution().begin(), aggregate->contribution().end());
      }
      goes_on = goes_on || !step.halted() || !next[job->worker()].empty();
      for (auto* collective : members<detail::Collective>(*job)) collective->send(mail, false);
    }
    for (const auto& batches : next) {
      for (const SentBatch& batch : batches) add_to_trace(batch.bytes);
    }
    for (const auto& contribution : added) add_to_trace(contribution);
    sent_ = std::move(next);
    added_ = std::move(added);
    ++number_;
    return goes_on;
  }

  /// Replaces a worker by a new instance that has only its declared state, of which `added` is new.
  void restore(int worker, const std::string& added = "") {
    std::unique_ptr<Job> fresh = make(worker);
    const auto saved = members<detail::StateBase>(*jobs_[worker]);
    const auto states = members<detail::StateBase>(*fresh);
    for (std::size_t i = 0; i < states.size(); ++i) {
      if (states[i]->name() != added) states[i]->restore(saved[i]->save());
    }
    for (detail::StateBase* state : states) {
      if (state->name() == added) state->start_at_initial_value();
    }
    prepare(*fresh);
    jobs_[worker] = std::move(fresh);
  }

  Rows run() {
    while (superstep()) {
    }
    return finish();
  }

  Rows finish() {
    Rows rows;
    for (const auto& job : jobs_) {
      for (detail::Member* member : members(*job)) member->before_finish(rows);
      job->finish(rows);
    }
    return rows;
  }

  std::int64_t supersteps() const { return number_; }
  const SentBatches& last_sent() const { return sent_; }
  /// A hash of each batch and each contribution to an aggregate so far.
  const std::vector<std::size_t>& trace() const { return trace_; }

 private:
  class Mail final : public detail::BatchIo {
   public:
    Mail(const SentBatches& sent, int worker, std::vector<SentBatch>& drafts)
        : sent_(sent), worker_(worker), drafts_(drafts) {}

    Draft draft(std::uint32_t channel, int to, std::size_t bytes) override {
      if (bytes > kMaxBatchBytes) throw std::length_error("a batch is too long");
      drafts_.push_back({to, detail::Array<std::byte>(bytes), channel});
      // The engine's drafts start with any values, so none may be left unwritten.
      std::ranges::fill(drafts_.back().bytes, static_cast<std::byte>(engine::kernel_threads()));
      return {drafts_.size() - 1, drafts_.back().bytes};
    }
    void shorten(std::size_t index, std::size_t bytes) override {
      drafts_[index].bytes.shrink(bytes);
    }
    std::span<const ReceivedBatch> received(std::uint32_t channel) const override {
      return received_[channel] = batches_for(sent_, worker_, channel);
    }

   private:
    const SentBatches& sent_;
    int worker_;
    std::vector<SentBatch>& drafts_;
    mutable std::map<std::uint32_t, std::vector<ReceivedBatch>> received_;
  };

  template <class Kind = detail::Member>
  static std::vector<Kind*> members(Job& job) {
    return detail::JobAccess::all<Kind>(job);
  }

  std::unique_ptr<Job> make(int worker) const {
    auto job = std::make_unique<GraphJob>();
    detail::JobAccess::place(*job, worker, static_cast<int>(jobs_.size()));
    members<Input>(*job).front()->set_path(path_);
    for (auto* parameter : members<detail::ParameterBase>(*job)) {
      const auto given = parameters_.find(parameter->name());
      if (given != parameters_.end()) parameter->parse(given->second);
    }
    return job;
  }

  void add_to_trace(std::span<const std::byte> bytes) {
    trace_.push_back(
        std::hash<std::string_view>{}({reinterpret_cast<const char*>(bytes.data()), bytes.size()}));
  }

  static void prepare(Job& job) {
    for (detail::Member* member : members(job)) member->before_prepare();
    job.prepare();
  }

  void set_aggregates(Job& job) const {
    const auto aggregates = members<detail::AggregateBase>(job);
    for (auto* aggregate : aggregates) aggregate->reset();
    for (std::size_t i = 0; i < added_.size(); ++i) {
      aggregates[i % aggregates.size()]->fold(added_[i]);
    }
  }

  std::string path_;
  Parameters parameters_;
  std::vector<std::unique_ptr<Job>> jobs_;
  SentBatches sent_;
  std::vector<std::vector<std::byte>> added_;
  std::vector<std::size_t> trace_;
  std::int64_t number_ = 0;
};

}  // namespace understudy::testing
