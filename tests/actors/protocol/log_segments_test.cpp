#include <sys/stat.h>
#include <boost/test/unit_test.hpp>

#include "actors/protocol/log_segments.hpp"
#include "actors/runtime/host_log.hpp"

using namespace understudy::engine;

BOOST_AUTO_TEST_CASE(the_pages_of_a_burst_are_given_back_and_those_in_steady_use_are_kept) {
  HostLog memory(1, HostLog::Reach::kOtherProcesses);
  LogSegments segments(memory, WorkerId(0), first_epoch(1), {WorkerId(0), WorkerId(1)},
                       [](WorkerId) { return false; });
  const auto segments_in_memory_after = [&](int used) {
    std::vector<LogSegments::Segment*> taken(used);
    for (LogSegments::Segment*& segment : taken) {
      segment = &segments.take(SegmentKind::kBatches);
      std::fill_n(segment->bytes, HostLog::kSegmentBytes, std::byte{1});
    }
    for (LogSegments::Segment* segment : taken) --segment->users;
    segments.release_idle();
    struct stat status {};
    BOOST_TEST_REQUIRE(::fstat(memory.file().get(), &status) == 0);
    return static_cast<std::size_t>(status.st_blocks) * 512 / HostLog::kSegmentBytes;
  };
  BOOST_TEST(segments_in_memory_after(20) >= 20U);
  for (int checkpoint = 0; checkpoint < 3; ++checkpoint) {
    // The tables may take a huge page too.
    const std::size_t kept = segments_in_memory_after(3);
    BOOST_TEST((kept == 3 || kept == 4));
  }
}
