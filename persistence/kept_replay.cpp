#include "persistence/kept_replay.hpp"

#include <algorithm>

#include "persistence/frame_reader.hpp"
#include "persistence/frame_writer.hpp"
#include "persistence/stored_records.hpp"

namespace understudy::engine {
namespace {

template <class Bytes>
Bytes get_sized(FrameReader& reader) {
  Bytes bytes(decode_notes_size(reader.get_record()), {});
  reader.get_blocks(std::as_writable_bytes(std::span(bytes)));
  return bytes;
}

}  // namespace

void write_kept_replay(const RunStore& store, const std::string& job_description,
                       const ReplayPoint& point) {
  const StoredName name{FileKind::kReplay};
  const std::vector<std::byte> encoded = encode(point);
  FrameWriter writer(store.files->open(store.notes() / name.text(), FileSystem::Mode::kCreate),
                     file_identity(store.run, name));
  writer.begin_section();
  for (const auto bytes : {std::as_bytes(std::span(job_description)), std::span(encoded)}) {
    const std::vector<std::byte> record = encode_notes_size(bytes.size());
    writer.put_record(record);
    writer.put_blocks(bytes);
    writer.flush();
  }
  writer.close();
}

std::optional<KeptReplay> read_kept_replay(const RunStore& store) {
  const std::vector<std::string> present = store.files->list(store.notes());
  for (const FileKind kind : {FileKind::kReplay, FileKind::kRelease1Replay}) {
    const StoredName name{kind};
    if (std::ranges::count(present, name.text()) == 0) continue;
    FrameReader reader(*store.files, store.notes(), store.run, name);
    auto job_description = get_sized<std::string>(reader);
    const auto bytes = get_sized<std::vector<std::byte>>(reader);
    KeptReplay kept = kind == FileKind::kReplay ? KeptReplay{.point = decode_replay_point(bytes)}
                                                : decode_release_1_replay(bytes);
    kept.job_description = std::move(job_description);
    return kept;
  }
  return std::nullopt;
}

}  // namespace understudy::engine
