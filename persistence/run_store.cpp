#include "persistence/run_store.hpp"

#include <algorithm>
#include <array>
#include <initializer_list>

#include "persistence/stored_name.hpp"

namespace understudy::engine {
namespace {

std::array<std::filesystem::path, 5> sub_folders(const RunStore& store) {
  return {store.notes(), store.checkpoints(), store.manifests(), store.parts(), store.failures()};
}

void remove_kinds(FileSystem& files, const std::filesystem::path& folder,
                  std::initializer_list<FileKind> kinds) {
  for (const StoredName& name : list_stored(files, folder)) {
    if (std::ranges::count(kinds, name.kind) > 0) files.remove(folder / name.text());
  }
}

/// Removes the newest manifest last, so that a power failure never exposes an older one, which may
/// name checkpoints that are gone.
void remove_manifests(FileSystem& files, const std::filesystem::path& folder) {
  remove_kinds(files, folder, {FileKind::kManifestDraft});
  std::vector<StoredName> names = list_stored(files, folder);
  std::erase_if(names, [](const StoredName& name) { return name.kind != FileKind::kManifest; });
  if (names.empty()) return;
  std::ranges::sort(names, {}, &StoredName::number);
  const StoredName newest = names.back();
  names.pop_back();
  for (const StoredName& name : names) files.remove(folder / name.text());
  files.sync_folder(folder);
  files.remove(folder / newest.text());
  files.sync_folder(folder);
}

}  // namespace

void make_run_folders(const RunStore& store) {
  for (const auto& folder : sub_folders(store)) store.files->make_folder(folder);
  store.files->sync_folder(store.folder);
  // A user may be allowed to pass through the folder above, yet not to open it.
  best_effort([&] { store.files->sync_folder(store.folder / ".."); });
}

void remove_logs(const RunStore& store) {
  remove_kinds(*store.files, store.notes(),
               {FileKind::kSegment, FileKind::kNotes, FileKind::kNotesDraft, FileKind::kReplay,
                FileKind::kRelease1Log, FileKind::kRelease1Replay});
  if (!store.log_folder.empty()) remove_kinds(*store.files, store.log_folder, {FileKind::kSegment});
}

void remove_run_files(const RunStore& store) {
  FileSystem& files = *store.files;
  remove_manifests(files, store.manifests());
  remove_kinds(files, store.checkpoints(), {FileKind::kCheckpoint, FileKind::kConstants});
  remove_logs(store);
  for (const auto& folder : sub_folders(store)) {
    best_effort([&] {
      if (files.list(folder).empty()) files.remove(folder);
    });
  }
}

}  // namespace understudy::engine
