// A damaged log gives each segment as it was written, or not at all.

#include "persistence/segment_files.hpp"
#include "persistence/stored_records.hpp"
#include "tests/fuzz/stored.hpp"

namespace understudy::testing {

void fuzz(std::string_view input) {
  using namespace engine;
  if (const unsigned target = take_byte(input) % 4; target < 3) {
    const ReplayPoint point{.workers = {{false, {"file"}, {{Round(4), {"result"}}}}}};
    if (target == 0) return fuzz_record(encode(point), input, decode_replay_point);
    if (target == 1) return fuzz_record(encode(point), input, decode_release_1_replay);
    return fuzz_record(encode(point), input, decode_log_entry);
  }
  StoreInMemory run;
  SegmentFiles files(run.store);
  const Mailbox samples = sample_mailbox(std::byte{1});
  const Batches& segments = samples.begin()->second;
  const auto name = [](std::uint64_t serial) {
    return SegmentName{WorkerId(0), first_epoch(1), Attempt(1), Round(2), serial};
  };
  for (std::size_t at = 0; at < segments.size(); ++at) {
    files.write(name(at), segments[at].payload.bytes());
  }
  run.damage_one_of(run.store.logs(), input);
  for (std::size_t at = 0; at < segments.size(); ++at) {
    const std::optional<Payload> read = files.read(name(at));
    require(read || input.size() > 1, "a whole log is read");
    require(!read || *read == segments[at].payload, "a segment is as written");
  }
}

}  // namespace understudy::testing
