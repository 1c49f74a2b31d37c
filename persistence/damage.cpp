#include "persistence/damage.hpp"

#include <algorithm>
#include <tuple>

#include "persistence/frame.hpp"

namespace understudy::engine {
namespace {

/// Changes a byte in the first frame, without which no reader gets further. It adds one, because
/// a second flip would undo the first.
void damage_file(FileSystem& files, const std::filesystem::path& path) {
  constexpr std::uint64_t kOffset = sizeof(FileHeader) + offsetof(FrameHeader, check);
  const std::unique_ptr<File> file = files.open(path, FileSystem::Mode::kOverwrite);
  std::uint8_t byte = 0;
  if (file->read(kOffset, std::as_writable_bytes(std::span(&byte, 1))) == 0) return;
  ++byte;
  file->write(kOffset, std::array{bytes_of(byte)});
}

}  // namespace

void damage_checkpoint(const RunStore& store, WorkerId worker) {
  std::vector<StoredName> names = list_stored(*store.files, store.checkpoints());
  std::erase_if(names, [&](const StoredName& name) {
    return name.kind != FileKind::kCheckpoint || name.worker != worker || name.set_aside;
  });
  const auto newest = std::ranges::max_element(names, {}, [](const StoredName& name) {
    return std::tuple(name.epoch, name.round, name.attempt);
  });
  if (newest != names.end()) damage_file(*store.files, store.checkpoints() / newest->text());
}

}  // namespace understudy::engine
