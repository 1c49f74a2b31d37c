// A damaged checkpoint gives its states as they were written, or is refused.

#include "persistence/checkpoint.hpp"

#include "persistence/stored_records.hpp"
#include "tests/fuzz/stored.hpp"

namespace understudy::testing {
namespace {

using namespace engine;

void fuzz_files(std::string_view input) {
  const std::vector<std::byte> bytes(3000, std::byte{7});
  const std::vector<StateView> states{{"graph", bytes, true}, {"rank", bytes}};
  const Mailbox mailbox = sample_mailbox({});
  StoreInMemory run;
  WorkerCheckpoints writer(run.store, WorkerId(0), first_epoch(1), Attempt(1));
  const CheckpointFiles files = writer.write(*writer.capture(Round(2), {}, states, mailbox)).files;
  run.damage_one_of(run.store.checkpoints(), input);
  std::size_t restored = 0;
  const auto check = [&](const std::string& /*name*/, std::span<const std::byte> state) {
    require(std::ranges::equal(state, bytes), "a state is as written");
    ++restored;
  };
  try {
    WorkerCheckpoints reader(run.store, WorkerId(0), first_epoch(1), Attempt(2));
    require(reader.restore(Round(2), files, check) == mailbox, "the mailbox is as written");
    require(restored == states.size(), "every state is restored");
  } catch (const DamagedFile&) {
    require(input.size() > 1, "a whole checkpoint is read");
  }
}

}  // namespace

void fuzz(std::string_view input) {
  const unsigned part = take_byte(input) % 3;
  if (part == 0) return fuzz_files(input);
  if (part == 1) {
    const CheckpointIndex index{{{"rank", {8, {}, "file", 32}}}, batch_records(sample_mailbox({}))};
    return fuzz_record(encode(index), input, decode_checkpoint_index);
  }
  const RoundHeader header{Round(1), Phase::kCompute, 9,
                           std::make_shared<std::vector<std::string>>(2, "sum")};
  ManifestRecord record{{.identity = {{"the job", "wcc"}}, .workers = 1}};
  record.manifest.checkpoints.push_back({.header = header, .files = {{"one", "two"}}});
  fuzz_record(encode(record), input, decode_manifest);
}

}  // namespace understudy::testing
