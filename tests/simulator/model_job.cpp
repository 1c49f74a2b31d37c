#include "tests/simulator/model_job.hpp"

#include <bit>
#include <cstring>
#include <memory>
#include <string>
#include <utility>

#include "tests/simulator/random.hpp"

namespace understudy::engine::simulation {
namespace {

struct Share {
  std::uint32_t worker;
  std::uint32_t coins;
  std::uint32_t value;
};

Batch make_batch(std::uint64_t word, std::uint32_t sequence) {
  auto bytes = std::make_shared<std::array<std::byte, batch_bytes(2)>>();
  std::byte* data = bytes->data();
  std::memcpy(data, &word, sizeof word);
  return {0, Payload({std::move(bytes), data}, batch_bytes(sequence))};
}

std::uint64_t hash_of(const Mailbox& batches_by_worker, std::uint64_t hash) {
  for (const auto& [worker, batches] : batches_by_worker) {
    for (const Batch& batch : batches) {
      std::uint64_t word = 0;
      std::memcpy(&word, batch.payload.bytes().data(), sizeof word);
      hash = mix(hash, word + worker.value);
    }
  }
  return hash;
}

void absorb_aggregates(JobState& state, const RoundHeader& header) {
  for (const std::string& contribution : *header.contributions) {
    if (contribution.empty()) continue;
    Share share{};
    std::memcpy(&share, contribution.data(), sizeof share);
    state.value = mix(state.value, share.value);
    if (share.worker >= kMostWorkers) continue;
    state.trails[share.worker] = {share.coins, static_cast<std::uint32_t>(header.round.value)};
  }
}

Outbox make_outbox(const JobShape& job, WorkerId sender, std::uint64_t value) {
  using Pattern = JobShape::Pattern;
  Outbox outbox;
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
    for (std::uint32_t sequence = 0; sequence < count; ++sequence) {
      outbox[WorkerId(receiver)].push_back(
          make_batch(mix(value, receiver * 64 + sequence), sequence));
    }
  }
  return outbox;
}

RoundHeader next_header(const RoundHeader& header, bool all_halted, bool under_way, bool relay) {
  if (relay) return {header.round.next(), Phase::kCompute, header.superstep};
  if (header.phase == Phase::kLoad) {
    return {header.round.next(), all_halted ? Phase::kCompute : Phase::kLoad};
  }
  return {header.round.next(), all_halted && !under_way ? Phase::kFinish : Phase::kCompute,
          header.superstep + 1};
}

}  // namespace

RoundResult run_round(const JobShape& job, WorkerId worker, JobState& state,
                      const RoundHeader& header, const Mailbox& mailbox, bool coin) {
  absorb_aggregates(state, header);
  const auto round = static_cast<std::uint32_t>(header.round.value);
  state.value = hash_of(mailbox, mix(state.value, mix(round, worker.value * 2 + (coin ? 1 : 0))));
  Trail unkept;
  Trail& trail = worker.value < kMostWorkers ? state.trails[worker.value] : unkept;
  trail = {trail.coins | (coin ? 1U << round : 0), round + 1};

  RoundResult result;
  RoundSummary& summary = result.summary;
  const bool last = header.phase == Phase::kLoad ? round + 1 == job.load_rounds
                                                 : header.superstep + 1 >= job.supersteps;
  summary.halt =
      last || (header.phase == Phase::kCompute && job.halts_early && state.value % 2 == 0);
  const bool relays = job.relays && header.phase == Phase::kCompute;
  summary.relay = state.relaying = relays && header.superstep % 2 == 0 && !state.relaying;
  summary.quiet = relays && last;
  if (summary.quiet || (!last && header.phase != Phase::kFinish)) {
    result.outbox = make_outbox(job, worker, state.value);
  }
  std::uint64_t digest = hash_of(result.outbox, summary.halt ? 1 : 0);
  if (job.aggregates) {
    const Share share{worker.value, trail.coins, static_cast<std::uint32_t>(state.value)};
    summary.contribution.assign(reinterpret_cast<const char*>(&share), sizeof share);
    digest = mix(digest, share.value);
  }
  summary.digest = digest;
  return result;
}

std::vector<std::uint64_t> run_serially(const JobShape& job, const Trails& trails) {
  std::vector<JobState> states(job.workers);
  std::vector<Mailbox> mailboxes(job.workers);
  for (RoundHeader header;;) {
    const auto takes_part = [&](WorkerId worker) {
      return worker.value >= kMostWorkers || header.round.value < trails[worker.value].rounds;
    };
    std::vector<Mailbox> sent(job.workers);
    auto contributions = std::make_shared<std::vector<std::string>>();
    bool all_halted = true;
    bool under_way = false;
    bool relay = false;
    for (WorkerId worker; worker.value < job.workers; worker = worker.next()) {
      if (!takes_part(worker)) continue;
      const bool coin = worker.value < kMostWorkers &&
                        ((trails[worker.value].coins >> header.round.value) & 1U) != 0;
      RoundResult result =
          run_round(job, worker, states[worker.value], header, mailboxes[worker.value], coin);
      relay = result.summary.relay;
      all_halted = all_halted && result.summary.halt;
      contributions->push_back(std::move(result.summary.contribution));
      for (auto& [receiver, batches] : result.outbox) {
        under_way = under_way || (takes_part(receiver) && !result.summary.quiet);
        sent[receiver.value][worker] = std::move(batches);
      }
    }
    if (header.phase == Phase::kFinish) break;
    mailboxes = std::move(sent);
    header = next_header(header, all_halted, under_way, relay);
    header.contributions = std::move(contributions);
  }
  std::vector<std::uint64_t> values;
  values.reserve(states.size());
  for (const JobState& state : states) values.push_back(state.value);
  return values;
}

}  // namespace understudy::engine::simulation
