#include "persistence/checkpoint_file.hpp"

#include <algorithm>

#include "persistence/frame_reader.hpp"
#include "persistence/frame_writer.hpp"

namespace understudy::engine {
namespace {

/// Files in the checkpoint folder that are removed again unless `keep` succeeds.
class NewFiles {
 public:
  explicit NewFiles(const RunStore& store) : store_(store) {}
  NewFiles(const NewFiles&) = delete;
  NewFiles& operator=(const NewFiles&) = delete;
  ~NewFiles() {
    for (const auto& path : paths_) best_effort([&] { store_.files->remove(path); });
  }

  FrameWriter create(const StoredName& name) {
    const std::filesystem::path path = store_.checkpoints() / name.text();
    std::unique_ptr<File> file = store_.files->open(path, FileSystem::Mode::kCreate);
    paths_.push_back(path);
    return {std::move(file), file_identity(store_.run, name)};
  }

  void keep() {
    store_.files->sync_folder(store_.checkpoints());
    paths_.clear();
  }

 private:
  const RunStore& store_;
  std::vector<std::filesystem::path> paths_;
};

/// Writes those of `states` that belong in a file of this kind.
void put_states(FrameWriter& writer, const StoredName& name, std::span<const NewState> states,
                StateRecords& records) {
  for (const auto& [view, fingerprint] : states) {
    if (view.constant != (name.kind == FileKind::kConstants)) continue;
    records[view.name] = {view.bytes.size(), fingerprint, name.text(), writer.begin_section()};
    writer.put_blocks(view.bytes);
  }
}

std::uint64_t write_constants(NewFiles& files, StoredName name, std::span<const NewState> states,
                              StateRecords& records) {
  if (std::ranges::none_of(states, [](const NewState& state) { return state.view.constant; })) {
    return 0;
  }
  name.kind = FileKind::kConstants;
  FrameWriter writer = files.create(name);
  put_states(writer, name, states, records);
  writer.sync();
  return writer.offset();
}

void set_aside(const RunStore& store, const StoredName& name) {
  discard_stored(*store.files, store.checkpoints(), [&](const StoredName& other) {
    return other.set_aside && other.worker == name.worker;
  });
  StoredName aside = name;
  aside.set_aside = true;
  best_effort([&] {
    store.files->rename(store.checkpoints() / name.text(), store.checkpoints() / aside.text());
  });
}

template <class Read>
void read_file(const RunStore& store, const StoredName& name, Read read) {
  try {
    FrameReader reader(*store.files, store.checkpoints(), store.run, name);
    read(reader);
  } catch (const DamagedFile&) {
    set_aside(store, name);
    throw;
  } catch (const std::system_error& error) {
    if (error.code() == std::errc::no_such_file_or_directory) throw DamagedFile(error.what());
    // The file may be intact and readable later, so the checkpoint must stay valid.
    throw TransientError(
        std::string(error.what()) +
        "; if that file is permanently lost, remove it to resume from an older checkpoint");
  }
}

Payload read_state(const RunStore& store, const StateRecord& state) {
  const std::optional<StoredName> name = StoredName::parse(state.file);
  if (!name) throw DamagedFile("a checkpoint refers to the unknown file " + state.file);
  Payload bytes = Payload::allocate(state.size);
  read_file(store, *name, [&](FrameReader& reader) {
    reader.open_section(state.section);
    reader.get_blocks(bytes.writable_bytes());
  });
  return bytes;
}

}  // namespace

std::uint64_t write_checkpoint_files(const RunStore& store, const StoredName& name,
                                     std::span<const NewState> states,
                                     std::span<const std::byte> batch_bytes,
                                     CheckpointIndex& index) {
  NewFiles files(store);
  const std::uint64_t constant_bytes = write_constants(files, name, states, index.states);
  FrameWriter writer = files.create(name);
  put_states(writer, name, states, index.states);

  const std::vector<std::byte> record = encode(index);
  const std::uint64_t section = writer.begin_section();
  writer.put_record(record);
  for (const BatchRecord& batch : index.batches) {
    writer.put_blocks(batch_bytes.first(batch.size));
    batch_bytes = batch_bytes.subspan(batch.size);
  }
  writer.put_trailer(section);
  writer.sync();
  files.keep();
  return constant_bytes + writer.offset();
}

RestoredCheckpoint read_checkpoint_files(const RunStore& store, const StoredName& name,
                                         const WorkerCheckpoints::StateSink& sink) {
  RestoredCheckpoint restored;
  read_file(store, name, [&](FrameReader& reader) {
    reader.open_section(reader.get_trailer());
    CheckpointIndex index = decode_checkpoint_index(reader.get_record());
    restored = {std::move(index.states), reader.get_batches(index.batches)};
  });
  for (const auto& [state_name, state] : restored.states) {
    sink(state_name, read_state(store, state).bytes());
  }
  return restored;
}

}  // namespace understudy::engine
