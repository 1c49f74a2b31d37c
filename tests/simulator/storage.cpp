#include "tests/simulator/storage.hpp"

#include <algorithm>
#include <string>

#include "tests/simulator/violation.hpp"

namespace understudy::engine::simulation {
namespace {

std::vector<std::size_t> files_in(const Checkpoint& checkpoint) {
  std::vector<std::size_t> indices;
  for (const CheckpointFiles& files : checkpoint.files) {
    for (const std::string& name : files) indices.push_back(std::stoul(name));
  }
  return indices;
}

}  // namespace

std::vector<SegmentName> Logs::list(WorkerId worker, Epoch epoch) {
  std::vector<SegmentName> names;
  for (auto at = segments_.lower_bound({worker, epoch});
       at != segments_.lower_bound({worker, epoch.next()}); ++at) {
    names.push_back(at->first);
  }
  return names;
}

std::optional<Payload> Logs::read(const SegmentName& name) {
  const auto found = segments_.find(name);
  was_read_ = true;
  return found == segments_.end() ? std::nullopt : std::optional(found->second);
}

void Logs::trim(WorkerId worker, Epoch epoch, Round round) {
  std::erase_if(segments_, [&](const auto& entry) {
    const SegmentName& name = entry.first;
    return name.worker == worker && std::pair(name.epoch, name.last) < std::pair(epoch, round);
  });
}

CheckpointFiles Checkpoints::write(Owner owner, Round round, CapturedState captured,
                                   const std::optional<std::string>& shared) {
  CheckpointFiles names{std::to_string(files_.size())};
  if (shared && !files_[std::stoul(*shared)].removed) names.push_back(*shared);
  files_.push_back({owner, round, std::move(captured)});
  return names;
}

std::optional<CapturedState> Checkpoints::read(const CheckpointFiles& files) const {
  for (const std::string& name : files) {
    const File& file = files_[std::stoul(name)];
    if (file.damaged || file.removed) return std::nullopt;
  }
  return files_[std::stoul(files.at(0))].captured;
}

void Checkpoints::commit(std::vector<Checkpoint> checkpoints) {
  manifest_ = std::move(checkpoints);
  check_manifest();
}

void Checkpoints::prune(const action::Prune& prune) {
  std::vector<bool> named(files_.size());
  for (const Checkpoint& checkpoint : prune.kept) {
    for (std::size_t index : files_in(checkpoint)) named[index] = true;
  }
  for (std::size_t index = 0; index < files_.size(); ++index) {
    File& file = files_[index];
    const bool old = std::pair(file.owner.epoch, file.round) < std::pair(prune.epoch, prune.round);
    if (old && !named[index]) file.removed = true;
  }
  check_manifest();
}

bool Checkpoints::damage(WorkerId worker, bool shared_file) {
  if (manifest_.empty() || manifest_.back().files[worker.value].empty()) return false;
  const CheckpointFiles& names = manifest_.back().files[worker.value];
  files_[std::stoul(shared_file ? names.back() : names.front())].damaged = true;
  any_damage_ = true;
  return true;
}

std::size_t Checkpoints::files_of(WorkerId worker) const {
  return std::ranges::count_if(
      files_, [&](const File& file) { return file.owner.worker == worker && !file.removed; });
}

void Checkpoints::check_manifest() const {
  for (const Checkpoint& checkpoint : manifest_) {
    bool damaged = false;
    bool removed = false;
    for (std::size_t index : files_in(checkpoint)) {
      damaged = damaged || files_[index].damaged;
      removed = removed || files_[index].removed;
    }
    require(damaged || !removed, "a file of a committed checkpoint was pruned");
  }
}

}  // namespace understudy::engine::simulation
