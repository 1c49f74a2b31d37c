#include "tests/simulator/model_job.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "tests/simulator/random.hpp"

namespace understudy::engine::simulation {
namespace {

using Collective = JobShape::Collective;

struct Aggregate {
  std::uint64_t coins;
  std::uint32_t worker;
  std::uint32_t value;
};

std::uint64_t hash_of(const Mailbox& mailbox, std::uint64_t hash) {
  for (const auto& [sender, batches] : mailbox) {
    for (const Batch& batch : batches) {
      std::uint64_t word = 0;
      std::memcpy(&word, batch.payload.bytes().data(), sizeof word);
      hash = mix(hash, word + sender.value + batch.payload.size());
    }
  }
  return hash;
}

void absorb(JobState& state, Frame& frame) {
  for (const std::string& value : std::exchange(frame.values, {})) {
    if (value.empty()) continue;
    Aggregate aggregate{};
    std::memcpy(&aggregate, value.data(), sizeof aggregate);
    state.value = mix(state.value, aggregate.value);
    if (aggregate.worker >= kMostWorkers) continue;
    state.trails[aggregate.worker] = {aggregate.coins,
                                      static_cast<std::uint32_t>(frame.round.value)};
  }
  state.value = hash_of(std::exchange(frame.last_round, {}), state.value);
  state.value = hash_of(frame.inbox, hash_of(frame.mailbox, state.value));
}

std::vector<ModelBatch> make_batches(const JobShape& job, WorkerId sender, std::uint64_t value) {
  using Pattern = JobShape::Pattern;
  std::vector<ModelBatch> batches;
  Random random(value);
  for (std::uint32_t receiver = 0; receiver < job.workers; ++receiver) {
    std::uint32_t count = 0;
    if (job.pattern == Pattern::kRing) {
      count = receiver == (sender.value + 1) % job.workers ? job.most_batches : 0;
    } else if (job.pattern == Pattern::kDoubling) {
      count = std::has_single_bit((receiver + job.workers - sender.value) % job.workers) ? 1 : 0;
    } else if (job.pattern != Pattern::kSilent) {
      const bool sends = job.pattern == Pattern::kDense || random.one_in(3);
      count = sends ? random.between(1, job.most_batches) : 0;
    }
    // A worker's batches to itself alone never reach the protocol.
    if (receiver == sender.value && job.pattern != Pattern::kDense) continue;
    const std::uint32_t to = receiver == sender.value ? BatchEntry::kEveryone : receiver;
    for (std::uint32_t sequence = 0; sequence < count; ++sequence) {
      batches.push_back({to, mix(value, receiver * 64 + sequence), 8 + 40 * (sequence % 3)});
    }
  }
  return batches;
}

void call_collective(const JobShape& job, WorkerId worker, const Frame& frame, ModelShare& made) {
  const bool errs =
      worker == WorkerId(1) && frame.header.superstep == 1 && frame.collectives_done == 0;
  const Collective collective = job.collectives[frame.collectives_done];
  Share& share = made.share;
  if (collective == Collective::kSlices) {
    share = {.call = {Call::Kind::kAllReduce}, .transient = true};
    std::erase_if(made.batches,
                  [](const ModelBatch& one) { return one.to == BatchEntry::kEveryone; });
  } else if (collective == Collective::kSync) {
    share = {.call = {Call::Kind::kSync}, .use = Share::Use::kUntilNextSync};
  } else {
    share = {.call = {Call::Kind::kSyncPeers}, .use = Share::Use::kUntilNextSync};
    const auto self = static_cast<int>(worker.value);
    if (self > 0) made.peers.push_back(self - 1);
    if (worker.value + 1 < job.workers) made.peers.push_back(self + 1);
    if (errs && job.mistake == JobShape::Mistake::kNoPeers) made.peers.clear();
    std::erase_if(made.batches, [&](const ModelBatch& one) {
      return std::ranges::count(made.peers, static_cast<int>(one.to)) == 0;
    });
  }
  if (errs && job.mistake == JobShape::Mistake::kOtherCall) share.call = {Call::Kind::kBroadcast};
}

void reach_boundary(const JobShape& job, const JobState& state, const Frame& frame,
                    ModelShare& made) {
  const bool loading = frame.header.phase == Phase::kLoad;
  const bool last = loading ? frame.round.value + 1 == job.load_rounds
                            : frame.header.superstep + 1 >= job.supersteps;
  if (last) made.batches.clear();
  made.share.use = Share::Use::kWholeSuperstep;
  if (loading) {
    made.share.call = {last ? Call::Kind::kEndOfLoad : Call::Kind::kLoadExchange};
  } else {
    made.share.flags = {.halt = last || (job.halts_early && state.value % 2 == 0),
                        .active = !made.batches.empty()};
  }
}

Mailbox mailbox_for(WorkerId receiver, const std::vector<std::optional<ModelShare>>& shares) {
  Mailbox mailbox;
  for (WorkerId sender; sender.value < shares.size(); sender = sender.next()) {
    if (!shares[sender.value]) continue;
    for (const ModelBatch& batch : shares[sender.value]->batches) {
      if (batch.to != receiver.value && batch.to != BatchEntry::kEveryone) continue;
      Payload payload = Payload::allocate(batch.size);
      write_batch(batch, payload.writable_bytes());
      mailbox[sender].push_back({0, std::move(payload)});
    }
  }
  return mailbox;
}

std::vector<std::string> values_for(WorkerId receiver,
                                    const std::vector<std::optional<ModelShare>>& shares) {
  const ModelShare& own = *shares[receiver.value];
  std::vector<std::string> values;
  for (WorkerId sender; sender.value < shares.size(); sender = sender.next()) {
    if (own.hears(receiver, sender) && shares[sender.value])
      values.push_back(shares[sender.value]->value);
  }
  return values;
}

RoundHeader header_following(const Frame& frame,
                             const std::vector<std::optional<ModelShare>>& shares) {
  bool continues = false;
  for (const std::optional<ModelShare>& made : shares) {
    if (!made) continue;
    continues = continues || (frame.header.phase == Phase::kLoad
                                  ? made->share.call.kind == Call::Kind::kLoadExchange
                                  : !made->share.flags.halt || made->share.flags.active);
  }
  if (frame.header.phase == Phase::kLoad) {
    return {frame.round.next(), continues ? Phase::kLoad : Phase::kCompute};
  }
  return {frame.round.next(), continues ? Phase::kCompute : Phase::kFinish,
          frame.header.superstep + 1};
}

}  // namespace

void write_batch(const ModelBatch& batch, std::span<std::byte> bytes) {
  std::ranges::fill(bytes, std::byte{0});
  std::memcpy(bytes.data(), &batch.word, sizeof batch.word);
}

ModelShare run_round(const JobShape& job, WorkerId worker, JobState& state, Frame& frame,
                     bool coin) {
  ModelShare made;
  // The slices affect the state only through what all workers fold from them.
  if (frame.folding) {
    made.share.call = {Call::Kind::kAllReduce};
    made.batches = {{BatchEntry::kEveryone, hash_of(std::exchange(frame.last_round, {}), 0), 8}};
    return made;
  }
  absorb(state, frame);
  const auto round = static_cast<std::uint32_t>(frame.round.value);
  state.value = mix(state.value, mix(round, worker.value * 2 + (coin ? 1 : 0)));
  Trail unkept;
  Trail& trail = worker.value < kMostWorkers ? state.trails[worker.value] : unkept;
  trail = {trail.coins | (coin ? std::uint64_t{1} << round : 0), round + 1};

  made.batches = make_batches(job, worker, state.value);
  if (frame.header.phase == Phase::kCompute && frame.collectives_done < job.collectives.size()) {
    call_collective(job, worker, frame, made);
  } else {
    reach_boundary(job, state, frame, made);
  }
  if (job.aggregates && !made.share.transient) {
    const Aggregate aggregate{trail.coins, worker.value, static_cast<std::uint32_t>(state.value)};
    made.value.assign(reinterpret_cast<const char*>(&aggregate), sizeof aggregate);
  }
  return made;
}

void receive(Frame& frame, const Share& share, std::vector<std::string> values, Mailbox mailbox) {
  frame.round = frame.round.next();
  frame.values = std::move(values);
  (share.use == Share::Use::kUntilNextSync ? frame.inbox : frame.last_round) = std::move(mailbox);
  frame.folding = share.transient;
  if (!frame.folding) ++frame.collectives_done;
}

std::vector<std::uint64_t> run_serially(const JobShape& job, const Trails& trails) {
  std::vector<JobState> states(job.workers);
  std::vector<Frame> frames(job.workers);
  for (Round round;; round = round.next()) {
    std::vector<std::optional<ModelShare>> shares(job.workers);
    const Frame* any = nullptr;
    for (WorkerId worker; worker.value < job.workers; worker = worker.next()) {
      const Trail trail = worker.value < kMostWorkers ? trails[worker.value] : Trail{0, UINT32_MAX};
      if (round.value >= trail.rounds) continue;
      any = &frames[worker.value];
      shares[worker.value] = run_round(job, worker, states[worker.value], frames[worker.value],
                                       (trail.coins >> round.value & 1U) != 0);
    }
    if (any == nullptr || any->header.phase == Phase::kFinish) break;
    RoundHeader next = header_following(*any, shares);
    for (WorkerId worker; worker.value < job.workers; worker = worker.next()) {
      if (!shares[worker.value]) continue;
      const Share& share = shares[worker.value]->share;
      if (is_boundary(share.call)) {
        next.contributions = std::make_shared<std::vector<std::string>>(values_for(worker, shares));
        frames[worker.value] = Frame(next, mailbox_for(worker, shares));
      } else {
        receive(frames[worker.value], share, values_for(worker, shares),
                mailbox_for(worker, shares));
      }
    }
  }
  std::vector<std::uint64_t> values;
  values.reserve(states.size());
  for (const JobState& state : states) values.push_back(state.value);
  return values;
}

}  // namespace understudy::engine::simulation
