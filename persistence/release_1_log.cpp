#include "persistence/release_1_log.hpp"

#include "persistence/stored_records.hpp"

namespace understudy::engine {

Release1Log::Release1Log(RunStore store, WorkerId worker, Epoch epoch) : store_(std::move(store)) {
  for (const StoredName& file : list_stored(*store_.files, store_.logs())) {
    if (file.kind == FileKind::kRelease1Log && file.worker == worker && file.epoch == epoch) {
      index(file);
    }
  }
}

void Release1Log::index(const StoredName& file) try {
  FrameReader reader(*store_.files, store_.logs(), store_.run, file);
  for (std::uint64_t offset = sizeof(FileHeader); offset < reader.size();
       offset = reader.offset()) {
    reader.open_section(offset);
    const LogEntry entry = decode_log_entry(reader.get_record());
    sections_.emplace(entry.round, Section{file, offset});
    for (const BatchRecord& batch : entry.batches) reader.skip_blocks(batch.size);
  }
} catch (const DamagedFile&) {
  // A file ends at a torn tail, at damage, or at stale bytes from before it was recycled.
  return;
}

std::optional<Mailbox> Release1Log::read(Round round) const {
  for (auto [copy, end] = sections_.equal_range(round); copy != end; ++copy) {
    try {
      FrameReader reader(*store_.files, store_.logs(), store_.run, copy->second.file);
      reader.open_section(copy->second.offset);
      return reader.get_batches(decode_log_entry(reader.get_record()).batches);
    } catch (const DamagedFile&) {
      continue;
    }
  }
  return std::nullopt;
}

}  // namespace understudy::engine
