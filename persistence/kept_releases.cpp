#include "persistence/kept_releases.hpp"

#include <algorithm>

#include "messages/protocol/envelope.hpp"
#include "persistence/frame_reader.hpp"
#include "persistence/frame_writer.hpp"

namespace understudy::engine {
namespace {

constexpr StoredName kName{FileKind::kReleases};

template <class Bytes>
Bytes get_sized(FrameReader& reader) {
  Bytes bytes(decode_notes_size(reader.get_record()), '\0');
  reader.get_blocks(std::as_writable_bytes(std::span(bytes)));
  return bytes;
}

}  // namespace

void write_kept_releases(const RunStore& store, const KeptReleases& kept) {
  const std::vector<char> starts = encode(WorkerCommands{kept.starts});
  FrameWriter writer(store.files->open(store.notes() / kName.text(), FileSystem::Mode::kCreate),
                     file_identity(store.run, kName));
  writer.begin_section();
  for (const auto bytes : {std::span<const char>(kept.job_description), std::span(starts)}) {
    const std::vector<std::byte> record = encode_notes_size(bytes.size());
    writer.put_record(record);
    writer.put_blocks(std::as_bytes(bytes));
    writer.flush();
  }
  writer.close();
}

std::optional<KeptReleases> read_kept_releases(const RunStore& store) {
  if (std::ranges::count(store.files->list(store.notes()), kName.text()) == 0) return std::nullopt;
  FrameReader reader(*store.files, store.notes(), store.run, kName);
  KeptReleases kept{get_sized<std::string>(reader)};
  kept.starts = std::get<WorkerCommands>(decode(get_sized<std::vector<char>>(reader))).list;
  return kept;
}

}  // namespace understudy::engine
