#include "persistence/load_notes.hpp"

#include "base/random_number.hpp"
#include "persistence/frame_reader.hpp"
#include "persistence/frame_writer.hpp"

namespace understudy::engine {

void write_load_notes(const RunStore& store, WorkerId worker, Epoch epoch,
                      std::span<const std::byte> notes) {
  const StoredName name{FileKind::kNotes, worker, epoch};
  StoredName draft_name{FileKind::kNotesDraft, worker, epoch};
  draft_name.number = random_number();
  const std::filesystem::path draft = store.notes() / draft_name.text();
  const std::vector<std::byte> record = encode_notes_size(notes.size());
  FrameWriter writer(store.files->open(draft, FileSystem::Mode::kCreate),
                     file_identity(store.run, name));
  try {
    writer.begin_section();
    writer.put_record(record);
    writer.put_blocks(notes);
    writer.close();
    store.files->rename(draft, store.notes() / name.text());
  } catch (const std::system_error&) {
    best_effort([&] { store.files->remove(draft); });
    throw;
  }
  discard_stored(*store.files, store.notes(), [&](const StoredName& other) {
    const bool is_notes = other.kind == FileKind::kNotes || other.kind == FileKind::kNotesDraft;
    return is_notes && other.worker == worker && other.epoch < epoch;
  });
}

std::vector<std::byte> read_load_notes(const RunStore& store, WorkerId worker, Epoch epoch) {
  try {
    FrameReader reader(*store.files, store.notes(), store.run, {FileKind::kNotes, worker, epoch});
    std::vector<std::byte> notes(decode_notes_size(reader.get_record()));
    reader.get_blocks(notes);
    return notes;
  } catch (const std::system_error& error) {
    throw DamagedFile(error.what());
  }
}

}  // namespace understudy::engine
