#include "persistence/segment_files.hpp"

#include "persistence/frame_reader.hpp"
#include "persistence/frame_writer.hpp"
#include "persistence/stored_name.hpp"
#include "persistence/stored_records.hpp"

namespace understudy::engine {
namespace {

StoredName file_of(const SegmentName& name) {
  return {FileKind::kSegment, name.worker, name.epoch, name.origin, name.last, name.serial};
}

}  // namespace

void SegmentFiles::write(const SegmentName& name, std::span<const std::byte> bytes) {
  const StoredName file = file_of(name);
  const std::filesystem::path path = store_.logs() / file.text();
  // An earlier attempt may have written some or all of it.
  store_.files->remove(path);
  try {
    FrameWriter writer(store_.files->open(path, FileSystem::Mode::kCreate),
                       file_identity(store_.run, file));
    const std::vector<std::byte> record = encode_notes_size(bytes.size());
    writer.begin_section();
    writer.put_record(record);
    writer.put_blocks(bytes);
    writer.close();
  } catch (const std::system_error&) {
    best_effort([&] { store_.files->remove(path); });
    throw;
  }
}

std::vector<SegmentName> SegmentFiles::list(WorkerId worker, Epoch epoch) {
  std::vector<SegmentName> names;
  best_effort([&] {
    for (const StoredName& file : list_stored(*store_.files, store_.logs())) {
      if (file.kind == FileKind::kSegment && file.worker == worker && file.epoch == epoch) {
        names.push_back({worker, epoch, file.attempt, file.round, file.number});
      }
    }
  });
  return names;
}

std::optional<Payload> SegmentFiles::read(const SegmentName& name) try {
  FrameReader reader(*store_.files, store_.logs(), store_.run, file_of(name));
  Payload bytes = Payload::allocate(decode_notes_size(reader.get_record()));
  reader.get_blocks(bytes.writable_bytes());
  return bytes;
} catch (const DamagedFile&) {
  return std::nullopt;
} catch (const std::system_error&) {
  return std::nullopt;
}

// Never a later epoch's: this attempt may be presumed dead and already replaced.
void SegmentFiles::trim(WorkerId worker, Epoch epoch, Round round) {
  discard_stored(*store_.files, store_.logs(), [&](const StoredName& file) {
    return file.holds_log() && file.worker == worker &&
           std::pair(file.epoch, file.round) < std::pair(epoch, round);
  });
}

}  // namespace understudy::engine
