// Each call to the file system that a run makes, failed in turn.

#include <atomic>
#include <boost/test/unit_test.hpp>

#include "persistence/intercepted_file_system.hpp"
#include "tests/runs/small_run.hpp"

namespace understudy::testing {
namespace {

using namespace engine;
using Call = InterceptedFileSystem::Call;

/// Gives the error for a call, or 0, from how many calls it comes after the chosen one.
using Fault = int (*)(int calls_since, Call call);

int one_error(int calls_since, Call /*call*/) { return calls_since == 0 ? EIO : 0; }

int lasting_full_disk(int calls_since, Call call) {
  const bool needs_space = call == Call::kCreate || call == Call::kWrite || call == Call::kSync ||
                           call == Call::kMakeFolder || call == Call::kLink || call == Call::kClose;
  return calls_since >= 0 && needs_space ? ENOSPC : 0;
}

struct Tally {
  int succeeded = 0;
  int failed = 0;
};

void check_failed_run(SmallRun& small, const RunEnd& end) {
  BOOST_TEST(small.output() == "older");
  BOOST_TEST((contains(end.error, "Input/output error") || contains(end.error, "No space left")),
             end.error);
  small.request.faults.clear();
  const RunEnd again = small.run();
  BOOST_TEST(exit_status(again.status) == 0, again.error);
}

/// Returns whether the run made as many calls as `chosen`.
bool fail_call(int chosen, Fault fault, bool resuming, Tally& tally) {
  SmallRun small;
  small.folder.write("out.tsv", "older");
  if (resuming) {
    small.request.faults = {parse_fault("fatal:0@4")};
    BOOST_TEST_REQUIRE(small.run().checkpoint.has_value());
  }
  small.request.faults = {parse_fault("throw:1@5")};
  std::atomic<int> calls = 0;
  InterceptedFileSystem files(real_file_system(), [&](Call call, const FileSystem::Path& path) {
    if (const int error = fault(calls++ - chosen, call)) {
      throw std::system_error(error, std::generic_category(), path);
    }
  });
  const RunEnd end = small.run(files);
  BOOST_TEST_INFO_SCOPE("call " << chosen << ": " << small.events);
  const bool succeeded = end.status == RunStatus::kSucceeded;
  ++(succeeded ? tally.succeeded : tally.failed);
  if (!succeeded) check_failed_run(small, end);
  BOOST_TEST(small.output() == SmallRun::kResult);
  BOOST_TEST(count_entries(small.folder.path()) == (exists(small.folder / "run") ? 3U : 2U));
  return calls > chosen;
}

void fail_each_call(Fault fault, bool resuming) {
  Tally tally;
  for (int chosen = 0; fail_call(chosen, fault, resuming, tally); ++chosen) continue;
  BOOST_TEST_MESSAGE(tally.succeeded << " runs succeeded and " << tally.failed << " failed");
  BOOST_TEST(tally.succeeded > 10);
  BOOST_TEST(tally.failed > 10);
}

BOOST_AUTO_TEST_CASE(any_one_failed_call_gives_the_right_bytes_or_a_clear_error) {
  fail_each_call(one_error, false);
}

BOOST_AUTO_TEST_CASE(so_does_any_one_failed_call_of_a_resumed_run) {
  fail_each_call(one_error, true);
}

BOOST_AUTO_TEST_CASE(read_errors_that_pass_cost_no_checkpoint) {
  // Eight in a row outlast the retries of one attempt.
  for (const auto& [error, count] : {std::pair(EIO, 1), {ESTALE, 1}, {EIO, 8}}) {
    SmallRun small;
    small.request.faults = {parse_fault("fatal:0@4")};
    const std::optional<std::uint64_t> checkpoint = small.run().checkpoint;
    BOOST_TEST_REQUIRE(checkpoint.has_value());
    small.request.faults.clear();
    std::atomic<int> left = count;
    InterceptedFileSystem files(
        real_file_system(), [&, code = error](Call call, const FileSystem::Path& path) {
          if (call != Call::kRead || !contains(path, "checkpoints/w1") || left-- <= 0) return;
          throw std::system_error(code, std::generic_category(), path);
        });
    BOOST_TEST(exit_status(small.run(files).status) == 0);
    BOOST_TEST((small.output() == SmallRun::kResult && left < 0));
    BOOST_TEST((!contains(small.events, "damaged") && !contains(small.events, "global")),
               small.events);
    BOOST_TEST(contains(small.events, "worker_failed") == (count > 1));
  }
}

BOOST_AUTO_TEST_CASE(so_does_a_disk_that_fills_at_any_call_and_stays_full) {
  fail_each_call(lasting_full_disk, false);
}

}  // namespace
}  // namespace understudy::testing
