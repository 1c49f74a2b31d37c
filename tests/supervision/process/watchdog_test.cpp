#include <boost/test/unit_test.hpp>

#include <functional>

#include "supervision/process/watchdog.hpp"

using namespace understudy::engine;

namespace {

constexpr ProcessId kProcess(1);
constexpr WorkerId kWorker(3);
constexpr Place kPlace{Phase::kCompute, 7};

struct Watched {
  explicit Watched(std::optional<Seconds> superstep_timeout = Seconds(10),
                   Seconds heartbeat = Seconds(5))
      : options{.workers = 4,
                .processes = 2,
                .heartbeat_timeout = heartbeat,
                .superstep_timeout = superstep_timeout} {
    watchdog.watch(kProcess);
    shared_status.set_position(kWorker, {.place = kPlace});
  }

  /// Ticks for an hour of the watchdog's time, or until it finds a failure.
  std::optional<Failure> run(const std::function<void()>& between_ticks) {
    for (elapsed = Seconds(0); elapsed < Seconds(3600);) {
      between_ticks();
      elapsed += watchdog_tick(options);
      if (std::optional<Failure> failure = watchdog.tick(kProcess, [&] { return busy; }))
        return failure;
    }
    return std::nullopt;
  }

  TreeOptions options;
  SharedStatus shared_status{{4, 0}};
  Watchdog watchdog{options, shared_status};
  Seconds elapsed{0};
  bool busy = false;
};

}  // namespace

BOOST_AUTO_TEST_CASE(a_process_that_stops_beating_is_frozen_within_the_timeout) {
  Watched watched;
  watched.shared_status.beat(kProcess);
  BOOST_TEST((watched.run([] {}).value().kind == FailureKind::kFrozen));
  BOOST_TEST((watched.elapsed > Seconds(4) && watched.elapsed <= Seconds(5)));
}

BOOST_AUTO_TEST_CASE(a_process_too_busy_to_beat_is_frozen_only_once_it_stops_working) {
  Watched watched;
  watched.busy = true;
  BOOST_TEST(!watched.run([] {}).has_value());
  watched.busy = false;
  BOOST_TEST((watched.run([] {}).value().kind == FailureKind::kFrozen));
  BOOST_TEST((watched.elapsed > Seconds(4) && watched.elapsed <= Seconds(5)));
}

BOOST_AUTO_TEST_CASE(a_process_has_time_to_start_however_short_the_timeout) {
  Watched watched(std::nullopt, Seconds(0.1));
  BOOST_TEST((watched.run([] {}).value().kind == FailureKind::kFrozen));
  BOOST_TEST((watched.elapsed > Seconds(4)));
}

BOOST_AUTO_TEST_CASE(a_superstep_of_an_hour_is_no_fault_without_a_timeout) {
  Watched watched(std::nullopt);
  watched.shared_status.enter(kWorker);
  BOOST_TEST(!watched.run([&] { watched.shared_status.beat(kProcess); }).has_value());
}

BOOST_AUTO_TEST_CASE(job_code_past_the_timeout_is_blamed_with_its_place) {
  Watched watched;
  watched.shared_status.enter(kWorker);
  const Failure failure = watched.run([&] { watched.shared_status.beat(kProcess); }).value();
  BOOST_TEST((failure.kind == FailureKind::kHung && failure.culprit == kWorker &&
              failure.place == kPlace));
  BOOST_TEST((watched.elapsed >= Seconds(10) && watched.elapsed < Seconds(11)));
}

BOOST_AUTO_TEST_CASE(many_short_calls_and_a_long_wait_are_no_hang) {
  Watched watched;
  BOOST_TEST(!watched
                  .run([&] {
                    watched.shared_status.beat(kProcess);
                    watched.shared_status.leave(kWorker);
                    watched.shared_status.enter(kWorker);
                  })
                  .has_value());
  watched.shared_status.leave(kWorker);
  BOOST_TEST(!watched.run([&] { watched.shared_status.beat(kProcess); }).has_value());
}

BOOST_AUTO_TEST_CASE(a_wait_in_a_collective_does_not_count_towards_the_timeout) {
  Watched watched;
  const auto beat = [&] { watched.shared_status.beat(kProcess); };
  watched.shared_status.enter(kWorker);
  watched.shared_status.set_waiting(kWorker, true);
  BOOST_TEST(!watched.run(beat).has_value());
  watched.shared_status.set_waiting(kWorker, false);
  BOOST_TEST((watched.run(beat).value().kind == FailureKind::kHung));
  BOOST_TEST((watched.elapsed > Seconds(9)));
}

BOOST_AUTO_TEST_CASE(a_new_process_is_not_blamed_for_the_call_in_which_the_last_one_died) {
  Watched watched;
  watched.shared_status.enter(kWorker);
  watched.watchdog.watch(kProcess);
  BOOST_TEST(!watched.run([&] { watched.shared_status.beat(kProcess); }).has_value());
}
