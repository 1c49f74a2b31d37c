// The restart policy, alone and as the supervisor applies it.

#include <algorithm>
#include <boost/test/unit_test.hpp>

#include "supervision/core/supervisor.hpp"

namespace understudy::engine {
namespace {

using Kind = RestartDecision::Kind;

TreeOptions options_with(RestartOptions restarts, std::uint32_t processes = 2) {
  return {.workers = 4, .processes = processes, .restarts = restarts};
}

Failure failure_of(FailureKind kind, std::uint64_t superstep = 3) {
  return {kind, "it broke", {Phase::kCompute, superstep}};
}

/// A policy whose judgements are one call each.
struct PolicyDriver {
  explicit PolicyDriver(RestartOptions restarts, std::uint64_t seed = 1, std::uint32_t dropped = 0)
      : policy(options_with(restarts), dropped, seed) {}

  RestartDecision on(std::uint32_t worker, FailureKind kind = FailureKind::kKilled,
                     double seconds = 0) {
    return policy.decide_restart({WorkerId(worker)}, failure_of(kind), Seconds(seconds));
  }
  bool gives(Kind expected, std::uint32_t worker, FailureKind kind = FailureKind::kKilled,
             double seconds = 0) {
    return on(worker, kind, seconds).kind == expected;
  }
  void progress() { policy.on_progress(round = round.next()); }

  RestartPolicy policy;
  Round round;
};

BOOST_AUTO_TEST_SUITE(restart_policy)

BOOST_AUTO_TEST_CASE(fatal_errors_and_bad_input_fail_at_once_even_with_tolerance) {
  for (FailureKind kind : {FailureKind::kFatal, FailureKind::kBadInput}) {
    BOOST_TEST(PolicyDriver({.tolerated_workers = 2}).gives(Kind::kFail, 0, kind));
  }
}

BOOST_AUTO_TEST_CASE(the_budget_counts_restarts_within_the_window) {
  for (const auto& [seconds, decision] : {std::pair(59, Kind::kFail), {61, Kind::kRestart}}) {
    PolicyDriver decide_restart({.max_restarts = 2});
    for (int restart = 0; restart < 2; ++restart) {
      BOOST_TEST(decide_restart.gives(Kind::kRestart, 0));
      decide_restart.progress();
    }
    BOOST_TEST(decide_restart.gives(decision, 0, FailureKind::kKilled, seconds));
  }
}

BOOST_AUTO_TEST_CASE(by_default_only_restarts_without_progress_count) {
  PolicyDriver decide_restart({});
  for (int restart = 0; restart < 100; ++restart) {
    BOOST_TEST(decide_restart.gives(Kind::kRestart, 0));
    decide_restart.progress();
  }
  for (int restart = 0; restart < 10; ++restart)
    BOOST_TEST(decide_restart.gives(Kind::kRestart, 0));
  BOOST_TEST(decide_restart.gives(Kind::kFail, 0));
}

BOOST_AUTO_TEST_CASE(time_without_progress_forgives_nothing) {
  PolicyDriver decide_restart({.max_restarts = 1});
  BOOST_TEST(decide_restart.gives(Kind::kRestart, 0));
  const RestartDecision decision = decide_restart.on(0, FailureKind::kKilled, 1000);
  BOOST_TEST((decision.kind == Kind::kFail));
  BOOST_TEST(decision.reason.find("--max-restarts") != std::string::npos);
}

BOOST_AUTO_TEST_CASE(workers_that_fail_together_count_once) {
  PolicyDriver decide_restart({.max_restarts = 1});
  for (std::uint32_t worker = 0; worker < 4; ++worker) {
    BOOST_TEST(decide_restart.gives(Kind::kRestart, worker));
  }
  BOOST_TEST(decide_restart.gives(Kind::kFail, 2));
}

BOOST_AUTO_TEST_CASE(backoff_starts_at_nothing_doubles_to_a_limit_and_ends_with_progress) {
  PolicyDriver decide_restart({.max_restarts = 100});
  BOOST_TEST(decide_restart.on(0).delay.count() == 0);
  double longest = 0.05;
  for (int failure = 0; failure < 12; ++failure) {
    const double delay = decide_restart.on(0, FailureKind::kTransient).delay.count();
    BOOST_TEST(delay >= longest / 2);
    BOOST_TEST(delay <= longest);
    longest = std::min(2 * longest, 5.0);
  }
  decide_restart.progress();
  BOOST_TEST(decide_restart.on(0).delay.count() == 0);
}

BOOST_AUTO_TEST_CASE(jitter_follows_the_seed) {
  const auto second_delay = [](std::uint64_t seed) {
    PolicyDriver decide_restart({}, seed);
    decide_restart.on(0);
    return decide_restart.on(0).delay.count();
  };
  BOOST_TEST(second_delay(1) == second_delay(1));
  BOOST_TEST(second_delay(1) != second_delay(2));
}

BOOST_AUTO_TEST_CASE(a_bug_escalates_at_its_second_strike_and_fails_at_its_third) {
  for (FailureKind kind : {FailureKind::kException, FailureKind::kCrashed, FailureKind::kHung}) {
    PolicyDriver decide_restart({});
    for (Kind decision : {Kind::kRestart, Kind::kEscalate, Kind::kFail}) {
      BOOST_TEST(decide_restart.gives(decision, 0, kind));
    }
  }
}

BOOST_AUTO_TEST_CASE(other_failures_are_no_strikes) {
  for (FailureKind kind : {FailureKind::kKilled, FailureKind::kFrozen, FailureKind::kOutOfMemory,
                           FailureKind::kTransient}) {
    PolicyDriver decide_restart({});
    for (int failure = 0; failure < 10; ++failure)
      BOOST_TEST(decide_restart.gives(Kind::kRestart, 0, kind));
    BOOST_TEST(decide_restart.gives(Kind::kFail, 0, kind));
  }
}

BOOST_AUTO_TEST_CASE(only_new_ground_forgives_strikes) {
  PolicyDriver decide_restart({});
  decide_restart.progress();
  decide_restart.on(0, FailureKind::kCrashed);
  decide_restart.policy.on_progress(Round(0));
  decide_restart.policy.on_progress(Round(1));
  BOOST_TEST(decide_restart.gives(Kind::kEscalate, 0, FailureKind::kCrashed));
  decide_restart.progress();
  BOOST_TEST(decide_restart.gives(Kind::kRestart, 0, FailureKind::kCrashed));
}

BOOST_AUTO_TEST_CASE(workers_that_keep_failing_are_dropped_as_far_as_tolerated) {
  PolicyDriver decide_restart({.tolerated_workers = 2}, 1, 1);
  BOOST_TEST(decide_restart.gives(Kind::kRestart, 1, FailureKind::kException));
  BOOST_TEST(decide_restart.gives(Kind::kRestart, 1, FailureKind::kException));
  BOOST_TEST((decide_restart.on(1, FailureKind::kException).dropped == std::vector{WorkerId(1)}));
  for (Kind decision : {Kind::kRestart, Kind::kEscalate, Kind::kFail}) {
    BOOST_TEST(decide_restart.gives(decision, 2, FailureKind::kException));
  }
}

BOOST_AUTO_TEST_SUITE_END()

/// A supervisor of four workers that are all in their first round.
struct Root {
  explicit Root(const TreeOptions& options) : supervisor({options, first_epoch(1)}, 1) { take(); }

  void take() { actions = supervisor.take_actions(); }

  void throw_in(std::uint32_t number) {
    const WorkerId worker(number);
    Failure failure = failure_of(FailureKind::kException);
    failure.culprit = worker;
    supervisor.on_worker_failed({worker, supervisor.coordinator().attempt_of(worker)}, failure, "",
                                now);
    take();
  }

  void end_process(std::uint32_t process, const Failure& failure) {
    supervisor.on_exited(ProcessId(process), failure, "", now);
    take();
  }

  void wait_out_backoff() {
    BOOST_TEST(started().empty());
    BOOST_TEST_REQUIRE(find<action::Wake>() != nullptr);
    now = find<action::Wake>()->at;
    supervisor.on_tick(now - Seconds(0.001));
    BOOST_TEST(supervisor.take_actions().empty());
    supervisor.on_tick(now);
    take();
  }

  template <class Action>
  const Action* find() const {
    for (const RootAction& action : actions) {
      if (const auto* found = std::get_if<Action>(&action)) return found;
    }
    return nullptr;
  }

  /// The numbers of the workers that have just been given a new attempt.
  std::string started() const {
    std::string workers;
    for (const RootAction& action : actions) {
      const auto* command = std::get_if<WorkerCommand>(&action);
      if (command != nullptr && std::holds_alternative<Start>(command->body)) {
        workers += std::to_string(command->to.worker.value);
      }
    }
    return workers;
  }

  Failed failed() const {
    BOOST_TEST_REQUIRE(find<Outcome>() != nullptr);
    return std::get<Failed>(*find<Outcome>());
  }

  Supervisor supervisor;
  RootActions actions;
  Seconds now{0};
};

BOOST_AUTO_TEST_SUITE(supervisor)

BOOST_AUTO_TEST_CASE(a_worker_that_keeps_throwing_escalates_to_its_process_then_ends_the_run) {
  Root root(options_with({}));
  root.throw_in(2);
  BOOST_TEST(root.started() == "2");

  root.throw_in(2);
  BOOST_TEST_REQUIRE(root.find<action::Kill>() != nullptr);
  BOOST_TEST(root.find<action::Kill>()->what.process.value == 1U);
  root.supervisor.on_exited(ProcessId(1), failure_of(FailureKind::kKilled), "", root.now);
  root.supervisor.take_actions();
  root.wait_out_backoff();
  BOOST_TEST(root.find<action::Spawn>() != nullptr);
  BOOST_TEST(root.started() == "23");

  root.throw_in(2);
  BOOST_TEST(root.failed().message ==
             "worker 2 failed in superstep 3: it broke. It failed there 3 times, so a restart is "
             "no cure.");
}

BOOST_AUTO_TEST_CASE(a_process_that_keeps_crashing_escalates_to_all_then_ends_with_its_trace) {
  Root root(options_with({}));
  Failure crash = failure_of(FailureKind::kCrashed);
  crash.stack_trace = "frames";
  root.end_process(0, crash);
  BOOST_TEST(root.started() == "01");
  root.end_process(0, crash);
  root.wait_out_backoff();
  BOOST_TEST(root.started() == "0123");
  root.end_process(0, crash);
  BOOST_TEST(root.failed().stack_trace == "frames");
}

BOOST_AUTO_TEST_CASE(a_worker_in_the_roots_process_escalates_straight_to_all) {
  Root root(options_with({}, 0));
  root.throw_in(1);
  root.throw_in(1);
  BOOST_TEST(root.find<action::Kill>() == nullptr);
  root.wait_out_backoff();
  BOOST_TEST(root.started() == "0123");
}

BOOST_AUTO_TEST_CASE(global_recovery_restarts_all_for_one_and_counts_that_once) {
  TreeOptions options = options_with({.max_restarts = 1});
  options.recovery.mode = RecoveryMode::kGlobal;
  Root root(options);
  for (std::uint32_t process : {0U, 1U}) {
    root.end_process(process, failure_of(FailureKind::kKilled));
    BOOST_TEST(root.started() == "0123");
  }
}

BOOST_AUTO_TEST_CASE(without_recovery_the_first_failure_ends_the_run) {
  TreeOptions options = options_with({});
  options.recovery.mode = RecoveryMode::kOff;
  Root root(options);
  root.end_process(1, failure_of(FailureKind::kKilled));
  BOOST_TEST(root.failed().message ==
             "workers 2, 3 failed while loading: it broke. Recovery is off.");
}

BOOST_AUTO_TEST_CASE(a_crash_drops_its_culprit_and_restarts_the_rest_of_the_process) {
  Root root(options_with({.max_restarts = 0, .tolerated_workers = 1}));
  Failure crash = failure_of(FailureKind::kCrashed);
  crash.culprit = WorkerId(1);
  root.end_process(0, crash);
  BOOST_TEST((root.supervisor.coordinator().attempt_of(WorkerId(1)) == kDropped));
  BOOST_TEST(root.started() == "0");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::engine
