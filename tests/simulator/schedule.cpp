#include "tests/simulator/schedule.hpp"

#include <algorithm>
#include <functional>

#include "tests/simulator/random.hpp"

namespace understudy::engine::simulation {
namespace {

using Pattern = JobShape::Pattern;

JobShape draw_job(Random& random) {
  JobShape job;
  job.workers = random.pick({1U, 2U, 2U, 2U, 2U, 3U, 3U, 3U, 4U, random.between(2, kMostWorkers)});
  job.load_rounds = random.pick({1U, 1U, 2U, 3U});
  job.supersteps = random.one_in(24) ? random.between(12, 26) : random.between(1, 7);
  job.pattern = random.pick({Pattern::kSilent, Pattern::kRing, Pattern::kRing, Pattern::kSparse,
                             Pattern::kSparse, Pattern::kDense});
  job.most_batches = random.pick({1U, 1U, 2U, job.workers > 3 ? 2U : 5U});
  job.aggregates = !random.one_in(3);
  job.halts_early = random.one_in(3);
  job.snapshots = random.one_in(6);
  const std::uint32_t collectives = job.supersteps > 7 ? 0 : random.pick({0U, 0U, 0U, 1U, 2U, 3U});
  while (job.collectives.size() < collectives) {
    job.collectives.push_back(static_cast<JobShape::Collective>(random.below(3)));
  }
  job.reloads = !random.one_in(8);
  job.deterministic = !random.one_in(4);
  job.records = job.deterministic && random.one_in(6);
  return job;
}

RecoveryOptions draw_recovery(Random& random) {
  RecoveryOptions recovery;
  if (random.one_in(7)) recovery.mode = RecoveryMode::kGlobal;
  if (random.one_in(40)) recovery.mode = RecoveryMode::kOff;
  if (!random.one_in(4)) recovery.interval = EverySupersteps{random.between(1, 4)};
  if (random.one_in(6)) recovery.interval = Seconds(0.001 * random.below(30));
  recovery.keep_checkpoints = random.between(1, 3);
  if (random.one_in(5)) recovery.log_budget_bytes = random.below(1000);
  if (random.one_in(8)) recovery.history_budget_bytes = random.below(3000);
  recovery.keep_final = recovery.mode != RecoveryMode::kOff && random.one_in(8);
  return recovery;
}

TreeOptions draw_options(Random& random, std::uint32_t workers) {
  TreeOptions options;
  options.workers = workers;
  options.processes = random.one_in(2) ? workers : random.below(workers + 1);
  if (random.one_in(4)) options.transport = Transport::kTls;
  options.recovery = draw_recovery(random);
  if (random.one_in(8)) options.restarts.max_restarts = random.below(3);
  if (random.one_in(4)) options.restarts.window = Seconds(0.02);
  if (random.one_in(5)) options.restarts.tolerated_workers = random.below(workers);
  return options;
}

/// Half are failures of workers, since most other faults do harm only along with one.
Fault draw_fault(Random& random) {
  if (random.one_in(2)) return random.pick({Fault::kKill, Fault::kKill, Fault::kThrow});
  if (random.one_in(6)) return Fault::kBreakLink;
  const auto fault = static_cast<Fault>(random.below(static_cast<std::size_t>(Fault::kNodeJoins)));
  return fault == Fault::kThrowFatal && !random.one_in(4) ? Fault::kDamageCheckpoint : fault;
}

std::uint32_t rounds_of(const JobShape& job) {
  return job.load_rounds + job.supersteps * static_cast<std::uint32_t>(1 + job.collectives.size());
}

/// Faults tend to come in bursts, so that they meet each other's recoveries.
std::vector<PlannedFault> draw_faults(Random& random, const JobShape& job) {
  const std::uint32_t receivers = job.pattern == Pattern::kSilent  ? 0
                                  : job.pattern == Pattern::kDense ? job.workers
                                                                   : 1;
  const std::uint32_t points_a_round = job.workers * (6 + receivers);
  const std::uint32_t points = points_a_round * (rounds_of(job) + 3);
  std::vector<PlannedFault> faults(random.pick({1U, 2U, 3U, 4U, 5U, random.below(12)}));
  std::uint64_t point = random.below(points);
  for (PlannedFault& planned : faults) {
    planned = {point, draw_fault(random)};
    const std::uint32_t gap = random.pick({4U, points_a_round, 3 * points_a_round});
    point = random.one_in(3) ? random.below(points) : point + random.below(gap);
  }
  std::ranges::stable_sort(faults, std::greater(), &PlannedFault::point);
  return faults;
}

Bug draw_bug(Random& random, const JobShape& job) {
  return {WorkerId(random.below(job.workers)), Round(random.below(rounds_of(job) + 1)),
          random.pick({FailureKind::kException, FailureKind::kCrashed, FailureKind::kTransient}),
          random.pick({1U, 2U, 2U, 3U, UINT32_MAX})};
}

/// Narrows a schedule to one corner: many quick restarts, one other kind of fault, and a worker
/// that lags. An even mix would seldom bring these together.
void focus(Schedule& schedule, Random& random) {
  const Fault companion = random.pick({Fault::kLastingLogErrors, Fault::kLoseLog, Fault::kBreakLink,
                                       Fault::kThrow, draw_fault(random)});
  for (PlannedFault& planned : schedule.faults) {
    planned.fault = random.one_in(3) ? companion : Fault::kThrow;
  }
  schedule.faults.push_back({0, companion});
  schedule.laggard = WorkerId(random.below(schedule.job.workers));
  schedule.window = {1, random.between(1, 2)};
  schedule.job.deterministic = schedule.job.records || random.one_in(2);
  if (random.one_in(2)) {
    schedule.options.restarts.max_restarts = 1;
    schedule.options.restarts.tolerated_workers = schedule.job.workers - 1;
  }
}

void add_mistake(JobShape& job, Random& random) {
  if (job.workers < 2 || job.supersteps < 2 || job.collectives.empty()) return;
  job.halts_early = false;
  const bool among_peers = job.collectives.front() == JobShape::Collective::kSyncPeers;
  job.mistake = among_peers && !random.one_in(3) ? JobShape::Mistake::kNoPeers
                                                 : JobShape::Mistake::kOtherCall;
}

/// Spreads the processes over nodes, and turns some of the faults against whole nodes.
void make_cluster(Schedule& schedule, Random& random) {
  TreeOptions& options = schedule.options;
  options.cluster = {
      .nodes = random.between(1, 4), .root_works = !random.one_in(3), .join_timeout = Seconds(1e9)};
  options.grace = Seconds(random.pick({0.002, 0.05}));
  schedule.spares = random.pick({0U, 0U, 1U, 2U});
  for (PlannedFault& planned : schedule.faults) {
    if (random.one_in(2)) continue;
    planned.fault = random.pick({Fault::kKillNode, Fault::kKillNode, Fault::kCutOffNode,
                                 Fault::kSplitNodes, Fault::kNodeLeaves});
  }
  // Another corner: a node's processes are spread over two others, and then one of those goes.
  if (options.workers < 4 || !random.one_in(3)) return;
  options.processes = options.workers;
  options.cluster->nodes = 3;
  options.cluster->root_works = false;
  schedule.spares = 0;
  for (PlannedFault& planned : schedule.faults) planned.fault = Fault::kKillNode;
}

/// Makes the waits for a move short enough for the run, with hosts of different sizes that come
/// and go, and faults during a move.
void make_elastic(Schedule& schedule, Random& random) {
  TreeOptions& options = schedule.options;
  JobShape& job = schedule.job;
  options.heartbeat_timeout = Seconds(random.pick({0.0005, 0.003, 0.01, 0.03}));
  options.cluster->nodes = random.between(1, 2);
  options.cluster->rebalance = !random.one_in(20);
  schedule.most_cores = random.pick({1U, 4U});
  options.cluster->root_cores = random.between(1, schedule.most_cores);
  schedule.spares = random.between(1, 3);
  schedule.flapping_nodes = random.pick({0U, 0U, 2U});
  if (!random.one_in(3)) schedule.slow_one_in = 0;
  job.supersteps = job.collectives.empty() ? random.between(10, 40) : 7;
  job.halts_early = false;
  for (PlannedFault& planned : schedule.faults) {
    planned.point *= 3;
    if (random.one_in(3)) planned.fault = Fault::kNodeJoins;
  }
  for (std::uint32_t count = random.below(4); count > 0; --count) {
    const Fault fault = random.pick({Fault::kKillNode, Fault::kCutOffNode, Fault::kNodeLeaves,
                                     Fault::kNodeJoins, Fault::kSpareLeaves, Fault::kStop,
                                     Fault::kKill, Fault::kThrow, draw_fault(random)});
    schedule.faults_of_move.push_back({random.below(20 * job.workers), fault});
  }
  if (!random.one_in(4)) return;
  schedule.faults_of_move.push_back(
      {0, random.pick({Fault::kStallCommit, Fault::kCommitError, Fault::kCheckpointError})});
}

}  // namespace

Schedule draw_schedule(std::uint64_t seed) {
  Random random(seed);
  Schedule schedule{.seed = seed, .job = draw_job(random), .steady = false};
  schedule.options = draw_options(random, schedule.job.workers);
  schedule.window = {random.pick<std::uint64_t>({1, 100, 1000}), random.between(1, 4)};
  schedule.log_memory = random.pick<std::uint64_t>({0, 0, 1500, schedule.log_memory});
  schedule.rounds_among_peers = random.pick<std::uint64_t>({3, schedule.rounds_among_peers});
  schedule.slow_one_in = random.pick({0U, 4U, 12U, 50U});
  schedule.repeat_one_in = random.pick({0U, 0U, 5U, 30U});
  schedule.loses_records = random.one_in(10);
  schedule.errs_after_replay = schedule.job.workers > 1 && random.one_in(10);
  schedule.faults = draw_faults(random, schedule.job);
  if (random.one_in(4)) focus(schedule, random);
  if (schedule.options.processes > 0 && random.one_in(2)) make_cluster(schedule, random);
  Random growth(mix(seed, 2));
  if (schedule.options.cluster && schedule.options.processes > 1 && growth.one_in(3)) {
    make_elastic(schedule, growth);
  }
  const bool tolerant = schedule.options.restarts.tolerated_workers > 0;
  // Only the aggregates tell the survivors how far a dropped worker came.
  if (tolerant) {
    schedule.job.aggregates = true;
    std::ranges::fill(schedule.job.collectives, JobShape::Collective::kSync);
  } else if (random.one_in(30)) {
    add_mistake(schedule.job, random);
  }
  if (random.one_in(tolerant ? 2 : 8)) schedule.bug = draw_bug(random, schedule.job);
  return schedule;
}

}  // namespace understudy::engine::simulation
