#include "actors/runtime/live_rounds.hpp"

#include <sched.h>

#include "actors/runtime/task_context.hpp"
#include "base/checksum.hpp"
#include "base/seconds.hpp"

namespace understudy::engine {
namespace {

using Wait = WorkerProtocol::Wait;

// A worker that waits for peers spins, then offers its core to other threads, and then sleeps.
// Waking from sleep takes tens of microseconds, which every other worker then waits for.
constexpr int kSpins = 64;
constexpr double kSecondsBeforeSleep = 0.002;
constexpr std::time_t kSecondsOfLongWait = 1;

void relax_core() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

}  // namespace

LiveRounds::LiveRounds(const WorkerCommand& start, AttemptParts parts)
    : parts_(std::move(parts)),
      self_(start.to),
      epoch_(std::get<Start>(start.body).epoch),
      recovered_at_(std::get<Start>(start.body).recovered_at),
      protocol_(start, parts_.context.options, *parts_.context.log, parts_.segments),
      journal_(std::get<Start>(start.body).recorded, protocol_.round()),
      connections_(self_, parts_.context.most_dialled,
                   {[this](Address peer) { parts_.context.dial(self_, peer); },
                    [this] { parts_.inbox.signal(); },
                    [this](PeerMessage message) { protocol_.on_peer_message(std::move(message)); },
                    [this](WorkerId peer) { protocol_.on_peer_link(peer); }}) {
  begin_round();
}

void LiveRounds::begin_round() {
  round_ = protocol_.round();
  place_ = place_at(protocol_.header());
  this_thread_task()->place = place_;
  parts_.context.shared_status->set_position(self_.worker, position());
  parts_.board.update([&](Progress& progress) {
    progress.position = position();
    progress.waiting = false;
  });
  if (refresh_ && parts_.board.take_demand()) refresh_();
}

void LiveRounds::begin_collective() {
  ++collectives_called_;
  ++totals_.collectives;
}

void LiveRounds::inject(const Call& call, FaultSpec::Moment moment) {
  if (parts_.context.faults.empty() || call.kind == Call::Kind::kRelay) return;
  parts_.injector.inject(place_, moment,
                         is_boundary(call) ? std::nullopt : std::optional(collectives_called_ - 1));
}

Gathered& LiveRounds::pass(const Share& share) {
  parts_.inbox.deliver(protocol_);
  if (std::optional<Journal> journal = journal_.end_round()) {
    journal->position = position();
    protocol_.keep(std::move(*journal));
    settle();
  }
  for (const OutgoingBatch& batch : share.batches) {
    const bool to_all = batch.to == BatchEntry::kEveryone;
    totals_.sent_bytes += batch.room.bytes.size() * (to_all ? parts_.context.workers - 1 : 1);
  }
  // A replay may skip the work of the round after a transient one.
  if (parts_.context.services.tracer && !std::exchange(follows_transient_, share.transient)) {
    digest_ = checksum({}, digest_ ^ share.digest());
  }

  protocol_.write(share);
  inject(share.call, FaultSpec::Moment::kPublish);
  protocol_.publish();
  parts_.context.log->doorbell(self_.worker).ring_if_awaited();
  if (recovered_at_ != Round() && round_ >= recovered_at_) {
    recovered_at_ = Round();
    parts_.act({WorkerStatus{self_, waiting_progress()}});
  }
  inject(share.call, FaultSpec::Moment::kBarrier);

  settle();
  if (!is_boundary(share.call)) begin_round();
  return protocol_.gathered();
}

void LiveRounds::continue_after_boundary(WorkerOutput snapshot) {
  if (protocol_.pauses()) {
    protocol_.arrive(std::move(snapshot), waiting_progress());
    settle();
  }
  collectives_called_ = digest_ = 0;
  if (!protocol_.stop_due()) begin_round();
}

void LiveRounds::show_waiting() {
  if (refresh_) refresh_();
  parts_.board.update([](Progress& progress) { progress.waiting = true; });
}

Progress LiveRounds::waiting_progress() {
  show_waiting();
  return parts_.board.sample();
}

Wait LiveRounds::poll() {
  parts_.inbox.deliver(protocol_);
  Wait what = Wait::kNothing;
  do {
    what = protocol_.poll();
    if (protocol_.take_posted()) parts_.context.log->doorbell(self_.worker).ring_if_awaited();
    flush();
  } while (what == Wait::kPeers && connections_.receive());
  return what;
}

void LiveRounds::flush() {
  if (!protocol_.has_actions()) return;
  std::vector<WorkerAction> actions = protocol_.take_actions();
  std::erase_if(actions, [this](const WorkerAction& action) {
    const auto* message = std::get_if<PeerMessage>(&action);
    if (message == nullptr || !std::holds_alternative<Delivery>(message->body)) return false;
    const WorkerId to = message->to.worker;
    return connections_.send({to, protocol_.attempt_of(to)}, *message);
  });
  if (!actions.empty()) parts_.act(std::move(actions));
}

void LiveRounds::settle() {
  Wait what = poll();
  for (int spins = parts_.context.spins ? kSpins : 0; what == Wait::kPeers && spins > 0; --spins) {
    relax_core();
    what = poll();
  }
  if (what != Wait::kNothing) wait(what);
}

void LiveRounds::wait(Wait what) {
  parts_.context.shared_status->set_waiting(self_.worker, true);
  const Stopwatch yielding;
  while (what == Wait::kPeers && yielding.seconds() < kSecondsBeforeSleep) {
    ::sched_yield();
    what = poll();
  }
  totals_.wait_seconds += yielding.seconds();
  if (what == Wait::kPeers) show_waiting();
  if (what != Wait::kNothing) {
    const Stopwatch sleeping;
    for (; what != Wait::kNothing; what = poll()) sleep(what);
    totals_.wait_seconds += sleeping.seconds();
  }
  parts_.context.shared_status->set_waiting(self_.worker, false);
}

void LiveRounds::sleep(Wait what) {
  Doorbell& bell = bell_for(what);
  const std::uint32_t announced = bell.announce();
  parts_.inbox.wake_through(&bell);
  if (what == Wait::kPeers) connections_.watch();
  const std::size_t missing = protocol_.barrier().missing().size();
  const bool unchanged = poll() == what && protocol_.barrier().missing().size() == missing;
  if (unchanged && !bell.sleep(announced, kSecondsOfLongWait)) protocol_.on_long_wait();
  parts_.inbox.wake_through(nullptr);
}

// Any missing worker will do. If it were always the first, workers that finish in order would each
// wake all the others.
Doorbell& LiveRounds::bell_for(Wait what) {
  constexpr std::uint32_t kScatter = 2'654'435'761U;
  WorkerId awaited = self_.worker;
  if (what == Wait::kPeers) {
    const std::vector<WorkerId>& missing = protocol_.barrier().missing();
    awaited =
        protocol_.barrier().announcer_of(missing[(++sleeps_ * kScatter >> 8U) % missing.size()]);
  }
  return parts_.context.log->doorbell(awaited);
}

}  // namespace understudy::engine
