#include "persistence/manifest.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "base/random_number.hpp"
#include "persistence/frame_reader.hpp"
#include "persistence/frame_writer.hpp"

namespace understudy::engine {
namespace {

constexpr std::size_t kKeptCommits = 2;
/// The reader learns the run id from the manifest, so only the file name seeds its checksums.
constexpr RunId kAnyRun;

StoredName manifest_name(std::uint64_t number) {
  return {.kind = FileKind::kManifest, .number = number};
}

/// Newest first.
std::vector<std::uint64_t> manifest_numbers(FileSystem& files,
                                            const std::filesystem::path& folder) {
  std::vector<std::uint64_t> numbers;
  for (const StoredName& name : list_stored(files, folder)) {
    if (name.kind == FileKind::kManifest) numbers.push_back(name.number);
  }
  std::ranges::sort(numbers, std::greater());
  return numbers;
}

ManifestRecord read_manifest(FileSystem& files, const std::filesystem::path& folder,
                             std::uint64_t number) {
  return decode_manifest(FrameReader(files, folder, kAnyRun, manifest_name(number)).get_record());
}

[[noreturn]] void fail_as_taken(const std::filesystem::path& folder) {
  throw FatalError("another process has taken over the run in " + folder.parent_path().string());
}

}  // namespace

ManifestChain::ManifestChain(FileSystem& files, const std::filesystem::path& run_folder)
    : files_(&files),
      folder_(RunStore{.folder = run_folder}.manifests()),
      author_(random_number()) {
  std::vector<std::uint64_t> numbers = manifest_numbers(files, folder_);
  for (;;) {
    try {
      read_newest(numbers);
      return;
    } catch (const std::system_error&) {
      // A live root may have removed the manifest since it was listed.
      const auto listed = std::exchange(numbers, manifest_numbers(files, folder_));
      if (numbers == listed) throw;
    }
  }
}

void ManifestChain::read_newest(std::span<const std::uint64_t> numbers) {
  damage_.clear();
  for (const std::uint64_t number : numbers) {
    last_ = std::max(last_, number);
    try {
      found_ = read_manifest(*files_, folder_, number).manifest;
      return;
    } catch (const DamagedFile& error) {
      damage_.emplace_back(error.what());
    }
  }
}

std::uint64_t ManifestChain::last_number(FileSystem& files,
                                         const std::filesystem::path& run_folder) {
  const auto numbers = manifest_numbers(files, RunStore{.folder = run_folder}.manifests());
  return numbers.empty() ? 0 : numbers.front();
}

void ManifestChain::pass_over(std::uint64_t number) { last_ = std::max(last_, number); }

std::uint64_t ManifestChain::claim(const Manifest& manifest) {
  files_->make_folder(folder_);
  files_->sync_folder(folder_.parent_path());
  publish(manifest);
  files_->sync_folder(folder_);
  // The number is also free if a live root has used it, continued, and removed it as an old commit.
  const std::vector<std::uint64_t> numbers = manifest_numbers(*files_, folder_);
  if (!numbers.empty() && numbers.front() > last_) fail_as_taken(folder_);
  discard_stored(*files_, folder_,
                 [](const StoredName& name) { return name.kind == FileKind::kManifestDraft; });
  return last_;
}

void ManifestChain::commit(const Manifest& manifest) {
  publish(manifest);
  commits_.push_back(last_);
  try {
    files_->sync_folder(folder_);
  } catch (const std::system_error&) {
    // The caller will prune this manifest's new checkpoint, so it must not hide the one before.
    if (best_effort([&] { files_->remove(folder_ / manifest_name(last_).text()); })) {
      commits_.pop_back();
      --last_;
    }
    throw;
  }
  if (commits_.size() <= kKeptCommits) return;
  const std::uint64_t oldest_kept = commits_[commits_.size() - kKeptCommits];
  std::erase_if(commits_, [&](std::uint64_t number) {
    return number < oldest_kept &&
           best_effort([&] { files_->remove(folder_ / manifest_name(number).text()); });
  });
}

void ManifestChain::publish(const Manifest& manifest) {
  const std::vector<std::byte> record = encode(ManifestRecord{manifest, author_});
  while (!link_as(last_ + 1, record)) {
    // On a network file system, a link that reported an error may have been made all the same.
    if (!is_own(last_ + 1)) fail_as_taken(folder_);
    ++last_;
  }
  ++last_;
}

bool ManifestChain::link_as(std::uint64_t number, std::span<const std::byte> record) {
  const StoredName name = manifest_name(number);
  const std::filesystem::path draft =
      folder_ / StoredName{.kind = FileKind::kManifestDraft, .number = random_number()}.text();
  FrameWriter writer(files_->open(draft, FileSystem::Mode::kCreate), file_identity(kAnyRun, name));
  bool linked = true;
  try {
    writer.begin_section();
    writer.put_record(record);
    writer.sync();
    writer.close();
    files_->link(draft, folder_ / name.text());
  } catch (const std::system_error& error) {
    linked = false;
    if (error.code() != std::errc::file_exists) {
      best_effort([&] { files_->remove(draft); });
      throw;
    }
  }
  best_effort([&] { files_->remove(draft); });
  return linked;
}

bool ManifestChain::is_own(std::uint64_t number) const {
  try {
    return read_manifest(*files_, folder_, number).author == author_;
  } catch (const DamagedFile&) {
    return false;
  }
}

}  // namespace understudy::engine
