#include "persistence/segment_files.hpp"

#include "tests/persistence/properties.hpp"

namespace understudy::testing {
namespace {

constexpr SegmentName kRecords{kWorker, kEpoch, kFirst, Round(9)};

struct StoredSegments : MemoryRun {
  SegmentFiles segments{store};
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(segment_files, StoredSegments)

BOOST_AUTO_TEST_CASE(a_segment_reads_back_as_it_was_written) {
  check_property([] {
    StoredSegments run;
    const SegmentName name{kWorker, kEpoch, kSecond, Round(any_below(99)), any_below(3)};
    const Bytes bytes = any_bytes();
    run.segments.write(name, bytes);
    const bool right = run.segments.list(kWorker, kEpoch) == std::vector{name} &&
                       run.segments.read(name) == Payload::copy_of(bytes);
    RC_ASSERT(right);
  });
}

BOOST_AUTO_TEST_CASE(damage_anywhere_loses_the_segment) {
  check_property([] {
    StoredSegments run;
    run.segments.write(kRecords, any_bytes());
    damage_anyhow(run.memory.bytes(run.only(run.store.logs())));
    RC_ASSERT(!run.segments.read(kRecords).has_value());
  });
}

BOOST_AUTO_TEST_CASE(every_truncation_and_bit_flip_is_noticed) {
  segments.write(kRecords, Bytes(600));
  with_each_damage(memory, only(store.logs()), [&] { BOOST_REQUIRE(!segments.read(kRecords)); });
  BOOST_CHECK(segments.read(kRecords) == Payload::copy_of(Bytes(600)));
}

BOOST_AUTO_TEST_CASE(only_blocks_that_shrink_are_compressed) {
  segments.write(kRecords, Bytes(kBlockBytes));
  BOOST_CHECK_LT(memory.bytes_in(store.logs()), kBlockBytes / 100);
  segments.write(kRecords, noise(kBlockBytes, 1));
  const std::uint64_t raw = memory.bytes_in(store.logs());
  BOOST_CHECK(raw > kBlockBytes && raw < kBlockBytes + 200);
}

BOOST_AUTO_TEST_CASE(trimming_removes_only_what_is_older_and_the_workers_own) {
  const Epoch now = kEpoch.next();
  for (const SegmentName& name : {kRecords,
                                  {kWorker, now, kFirst, Round(4), 3},
                                  {kWorker, now, kSecond, Round(5), 7},
                                  {kWorker, now.next(), Attempt(5), Round(1)},
                                  {WorkerId(4), kEpoch, kFirst, Round(1)}}) {
    segments.write(name, noise(9, 1));
  }
  segments.trim(kWorker, now, Round(5));
  const std::vector<std::string> left{"w3-e1.1-a2-r5-s7.log", "w3-e1.2-a5-r1-s0.log",
                                      "w4-e1.0-a1-r1-s0.log"};
  BOOST_TEST(memory.list(store.logs()) == left, boost::test_tools::per_element());
}

BOOST_AUTO_TEST_CASE(a_segment_of_another_run_worker_or_epoch_gives_nothing) {
  segments.write(kRecords, noise(9, 1));
  BOOST_CHECK(!SegmentFiles({&files, store.folder, RunId(8)}).read(kRecords));
  memory.rename(only(store.logs()), store.logs() / "w4-e1.0-a1-r9-s0.log");
  BOOST_CHECK(!segments.read(segments.list(WorkerId(4), kEpoch).at(0)));
  memory.rename(only(store.logs()), store.logs() / "w3-e1.1-a1-r9-s0.log");
  BOOST_CHECK(!segments.read(segments.list(kWorker, kEpoch.next()).at(0)));
}

BOOST_AUTO_TEST_CASE(a_newer_version_is_refused_by_name) {
  segments.write(kRecords, noise(9, 1));
  make_newer(memory.bytes(only(store.logs())));
  BOOST_CHECK_EXCEPTION(segments.read(kRecords), NewerFormat, names_versions(only(store.logs())));
}

BOOST_AUTO_TEST_CASE(a_failed_write_is_reported_and_leaves_no_file) {
  const Bytes bytes = noise(2 * kBlockBytes, 0);
  with_each_call_failing([&](MemoryRun& run) {
    const bool written = best_effort([&] { SegmentFiles(run.store).write(kRecords, bytes); });
    SegmentFiles sound({&run.memory, run.store.folder, run.store.run});
    BOOST_CHECK_EQUAL(sound.list(kWorker, kEpoch).size(), written ? 1U : 0U);
    BOOST_CHECK(!written || sound.read(kRecords) == Payload::copy_of(bytes));
  });
}

BOOST_AUTO_TEST_CASE(a_failed_call_while_reading_or_trimming_loses_nothing_for_good) {
  const Bytes bytes = noise(50'000, 2);
  with_each_call_failing([&](MemoryRun& run) {
    SegmentFiles({&run.memory, run.store.folder, run.store.run}).write(kRecords, bytes);
    SegmentFiles failing(run.store);
    failing.trim(kWorker, kEpoch, kRecords.last);
    std::optional<Payload> found = failing.read(kRecords);
    if (!found) found = failing.read(kRecords);
    BOOST_CHECK(found == Payload::copy_of(bytes));
  });
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace understudy::testing
