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

std::uint64_t Logs::append(Owner owner, Round round, std::optional<Mailbox> mailbox) {
  std::uint64_t bytes = 0;
  if (mailbox) {
    for (const auto& [sender, batches] : *mailbox) {
      for (const Batch& batch : batches) bytes += batch.payload.size();
    }
  }
  entries_.push_back({owner, round, std::move(mailbox), bytes});
  return bytes;
}

bool Logs::is_copy(const Entry& entry, Owner reader, Round round) {
  return entry.owner.node == reader.node && entry.owner.worker == reader.worker &&
         entry.owner.epoch == reader.epoch && entry.owner.attempt < reader.attempt &&
         entry.round == round;
}

std::optional<Mailbox> Logs::read(Owner owner, Round round) const {
  for (const Entry& entry : entries_) {
    if (is_copy(entry, owner, round) && entry.mailbox) return entry.mailbox;
  }
  return std::nullopt;
}

void Logs::trim(Owner owner, Round round) {
  std::erase_if(entries_, [&](const Entry& entry) {
    if (entry.owner.worker != owner.worker) return false;
    if (entry.owner.epoch != owner.epoch) return entry.owner.epoch < owner.epoch;
    return entry.owner.attempt <= owner.attempt && entry.round < round;
  });
}

void Logs::lose(WorkerId worker, Round first, Round last) {
  for (Entry& entry : entries_) {
    if (entry.owner.worker == worker && first <= entry.round && entry.round <= last) {
      entry.mailbox.reset();
    }
  }
}

bool Logs::spoiled(Owner owner, Round round) const {
  return std::ranges::any_of(
      entries_, [&](const Entry& entry) { return is_copy(entry, owner, round) && !entry.mailbox; });
}

std::uint64_t Logs::bytes_of(Owner owner) const {
  std::uint64_t bytes = 0;
  for (const Entry& entry : entries_) {
    const bool own = entry.owner.worker == owner.worker && entry.owner.epoch == owner.epoch &&
                     entry.owner.attempt == owner.attempt;
    bytes += own ? entry.bytes : 0;
  }
  return bytes;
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
