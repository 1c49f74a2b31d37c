// Further outputs and snapshots on a disk that is slow or fails.

#include <atomic>
#include <boost/test/unit_test.hpp>
#include <latch>

#include "persistence/intercepted_file_system.hpp"
#include "tests/runs/small_run.hpp"

namespace understudy::testing {
namespace {

using namespace engine;
using Call = InterceptedFileSystem::Call;
namespace fs = std::filesystem;

bool is_draft(const fs::path& path) { return path.filename().native().starts_with(".understudy-"); }

BOOST_FIXTURE_TEST_SUITE(publisher, SmallRun)

BOOST_AUTO_TEST_CASE(counts_are_summed_over_the_workers_and_not_over_snapshots) {
  request.parameters["snapshots"] = "true";
  const RunEnd end = run();
  BOOST_TEST(end.counters.at("totals") == 223);
  EventStream([this](const std::string& line) { events = line; }).ended(end);
  BOOST_TEST(contains(events, R"("counters":{"totals":223})"));
}

BOOST_AUTO_TEST_CASE(no_output_appears_if_a_part_of_any_is_lost) {
  request.outputs["copy"] = folder / "copy.csv";
  for (const char* lost : {"-o0-w1-", "-o1-w1-"}) {
    InterceptedFileSystem files(real_file_system(), [&](Call call, const fs::path& path) {
      if (call == Call::kOpen && contains(path, lost)) fs::remove(path);
    });
    BOOST_TEST(contains(run(files).error, lost));
    BOOST_TEST((!exists(request.output) && !exists(folder / "copy.csv")));
  }
  BOOST_TEST(run().error == "");
  BOOST_TEST(read_text(folder / "copy.csv") == "total\n112\n111\n");
}

BOOST_AUTO_TEST_CASE(a_snapshot_that_cannot_be_stored_ends_the_run_and_the_resumed_one_has_no_gap) {
  request.parameters["snapshots"] = "true";
  int drafts = 0;
  InterceptedFileSystem files(real_file_system(), [&](Call call, const fs::path& path) {
    if (call == Call::kSync && is_draft(path) && ++drafts == 4) {
      throw std::system_error(ENOSPC, std::generic_category());
    }
  });
  const RunEnd end = run(files);
  BOOST_TEST(contains(end.error, "the snapshot of superstep 3 cannot be published: No space"));
  BOOST_TEST(end.checkpoint.value_or(0) <= 2U);
  BOOST_TEST(exists(folder / "out.000002.tsv"));
  BOOST_TEST((!exists(folder / "out.000003.tsv") && !exists(folder / "out.000004.tsv")));
  BOOST_TEST(run().error == "");
  BOOST_TEST(read_text(folder / "out.000003.tsv") == "0\t14\n1\t13\n");
  BOOST_TEST(read_text(folder / "out.000005.tsv") == "0\t56\n1\t55\n");
}

BOOST_AUTO_TEST_CASE(the_barrier_goes_four_snapshots_ahead_of_the_disk_and_no_further) {
  request.parameters["snapshots"] = "true";
  request.options.recovery.mode = RecoveryMode::kOff;
  std::latch ahead(1);
  std::atomic<bool> too_far = false;
  Relay::on_step = [&](std::int64_t superstep) {
    if (superstep == 4) ahead.count_down();
    if (superstep == 5) too_far = !exists(folder / "out.000000.tsv");
  };
  InterceptedFileSystem files(real_file_system(), [&](Call call, const fs::path& path) {
    if (call == Call::kOpen && is_draft(path)) ahead.wait();
  });
  BOOST_TEST(run(files).error == "");
  BOOST_TEST(!too_far);
}

BOOST_AUTO_TEST_CASE(a_snapshot_never_replaces_an_input) {
  request.parameters["snapshots"] = "true";
  request.inputs["start"] = folder.write("out.000002.tsv", "3");
  BOOST_TEST(contains(run().error, "has another use for"));
  BOOST_TEST(read_text(folder / "out.000002.tsv") == "3");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::testing
