// The names of a run's own files. Any other name in a run directory is the user's.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "persistence/run_store.hpp"

namespace understudy::engine {

enum class FileKind : std::uint8_t {
  kSegment,         ///< Those of a `SegmentName`: worker, epoch, attempt, round and number.
  kCheckpoint,      ///< Worker, epoch, attempt and round.
  kConstants,       ///< Likewise.
  kNotes,           ///< Worker and epoch.
  kNotesDraft,      ///< Worker, epoch and a random number.
  kManifest,        ///< Number.
  kManifestDraft,   ///< A random number.
  kReplay,          ///< Nothing: a run has one.
  kRelease1Log,     ///< Worker, epoch, attempt and round.
  kRelease1Replay,  ///< Nothing.
};

struct StoredName {
  FileKind kind = FileKind::kSegment;
  WorkerId worker;
  Epoch epoch;
  Attempt attempt;
  Round round;
  std::uint64_t number = 0;
  bool set_aside = false;

  std::string text() const;
  /// Nothing unless `text()` gives exactly this name.
  static std::optional<StoredName> parse(const std::string& text);

  bool holds_log() const { return kind == FileKind::kSegment || kind == FileKind::kRelease1Log; }
  bool holds_states() const {
    return kind == FileKind::kCheckpoint || kind == FileKind::kConstants;
  }
};

/// The run's own files in a folder.
std::vector<StoredName> list_stored(FileSystem& files, const std::filesystem::path& folder);

/// Removes as many as it can of the run's own files in `folder` that are `unwanted`.
template <class Predicate>
void discard_stored(FileSystem& files, const std::filesystem::path& folder, Predicate unwanted) {
  best_effort([&] {
    for (const StoredName& name : list_stored(files, folder)) {
      if (unwanted(name)) best_effort([&] { files.remove(folder / name.text()); });
    }
  });
}

}  // namespace understudy::engine
