// What the targets for stored files share.
#pragma once

#include <algorithm>
#include <vector>

#include "messages/protocol/batch.hpp"
#include "persistence/run_store.hpp"
#include "tests/fuzz/fuzzing.hpp"
#include "tests/persistence/memory_file_system.hpp"

namespace understudy::testing {

struct StoreInMemory {
  StoreInMemory() { make_run_folders(store); }

  void damage_one_of(const std::filesystem::path& folder, std::string_view script) {
    const std::vector<std::string> names = memory.list(folder);
    const std::string& name = names[take_byte(script) % names.size()];
    damage(memory.bytes(folder / name), script);
  }

  MemoryFileSystem memory;
  engine::RunStore store{&memory, "/run", engine::RunId(7)};
};

/// One batch that is stored as it is, and one that is compressed.
inline engine::Mailbox sample_mailbox(std::byte fill) {
  const auto batch = [&](std::size_t size) {
    return engine::Batch{1, engine::Payload::copy_of(std::vector(size, fill))};
  };
  return {{engine::WorkerId(1), {batch(5), batch(5000)}}};
}

/// A checksum keeps damage from the decoder of a record, so this goes round it: `decode` gets a
/// damaged `valid`, or else the input itself.
template <class Decode>
void fuzz_record(std::vector<std::byte> valid, std::string_view input, const Decode& decode) {
  if (take_byte(input) % 2 == 0) {
    damage(valid, input);
  } else {
    const auto bytes = std::as_bytes(std::span(input));
    valid.assign(bytes.begin(), bytes.end());
  }
  try {
    decode(valid);
  } catch (const engine::DamagedFile&) {
    // A refusal is a right answer.
  }
}

}  // namespace understudy::testing
