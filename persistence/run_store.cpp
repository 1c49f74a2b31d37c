#include "persistence/run_store.hpp"

#include <algorithm>
#include <array>
#include <initializer_list>

#include "persistence/stored_name.hpp"

namespace understudy::engine {
namespace {

std::array<std::filesystem::path, 5> sub_folders(const RunStore& store) {
  return {store.logs(), store.checkpoints(), store.manifests(), store.parts(), store.failures()};
}

/// Goes by rising number, so that the newest manifest is the last to go. Returns whether there
/// were any such files.
bool remove_kinds(FileSystem& files, const std::filesystem::path& folder,
                  std::initializer_list<FileKind> kinds) {
  std::vector<StoredName> names = list_stored(files, folder);
  std::erase_if(names,
                [&](const StoredName& name) { return std::ranges::count(kinds, name.kind) == 0; });
  std::ranges::sort(names, {}, &StoredName::number);
  for (const StoredName& name : names) files.remove(folder / name.text());
  return !names.empty();
}

}  // namespace

void make_run_folders(const RunStore& store) {
  for (const auto& folder : sub_folders(store)) store.files->make_folder(folder);
  store.files->sync_folder(store.folder);
  // A user may be allowed to pass through the folder above, yet not to open it.
  best_effort([&] { store.files->sync_folder(store.folder / ".."); });
}

void remove_logs(const RunStore& store) {
  remove_kinds(*store.files, store.logs(),
               {FileKind::kLog, FileKind::kNotes, FileKind::kNotesDraft});
}

void remove_run_files(const RunStore& store) {
  FileSystem& files = *store.files;
  // No manifest may outlast the checkpoints that it names, even if the power fails.
  if (remove_kinds(files, store.manifests(), {FileKind::kManifest, FileKind::kManifestDraft})) {
    files.sync_folder(store.manifests());
  }
  remove_kinds(files, store.checkpoints(), {FileKind::kCheckpoint, FileKind::kConstants});
  remove_logs(store);
  for (const auto& folder : sub_folders(store)) {
    best_effort([&] {
      if (files.list(folder).empty()) files.remove(folder);
    });
  }
}

}  // namespace understudy::engine
