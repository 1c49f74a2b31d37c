#include "persistence/checkpoint.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "persistence/checkpoint_file.hpp"

namespace understudy::engine {
namespace {

/// Smaller mutable states are always rewritten, so that they do not keep a large old file alive.
constexpr std::size_t kLeastReferencedBytes = 4096;

/// The record in `base` with identical bytes, or null.
const StateRecord* find_unchanged(const StateRecords& base, const NewState& state) {
  const auto found = base.find(state.view.name);
  const bool same = found != base.end() && found->second.size == state.view.bytes.size() &&
                    found->second.fingerprint == state.fingerprint;
  return same ? &found->second : nullptr;
}

CheckpointFiles files_of(const StoredName& name, const StateRecords& states) {
  CheckpointFiles files{name.text()};
  for (const auto& [state_name, state] : states) {
    if (std::ranges::find(files, state.file) == files.end()) files.push_back(state.file);
  }
  return files;
}

}  // namespace

/// Keeps the buffer of a written capture for the next one, to avoid page faults.
class SpareBuffer {
 public:
  Payload take(std::size_t size) {
    const std::lock_guard lock(mutex_);
    Payload buffer = std::exchange(buffer_, {});
    return buffer.size() >= size ? buffer : Payload::allocate(size + size / 4);
  }

  void give_back(Payload buffer) {
    const std::lock_guard lock(mutex_);
    buffer_ = std::move(buffer);
  }

 private:
  std::mutex mutex_;
  Payload buffer_;
};

struct WorkerCheckpoints::CapturedState {
  Round round;
  StateRecords base;  ///< The committed checkpoint's states.
  /// Those that need no copy: the constants, and what is still to be fetched.
  std::vector<StateView> in_place;
  std::vector<NewState> changed;
  CheckpointIndex index;  ///< The unchanged states, and the batches.
  std::span<const std::byte> batch_bytes;
  Payload buffer;  ///< Holds the changed states and the batches.
  std::shared_ptr<SpareBuffer> spare;

  ~CapturedState() { spare->give_back(std::move(buffer)); }

  void add(const StateView& view) {
    if (view.constant || view.fetch) return in_place.push_back(view);
    NewState state{view, fingerprint(view.bytes)};
    const StateRecord* stored = find_unchanged(base, state);
    if (stored != nullptr && stored->size >= kLeastReferencedBytes) {
      index.states[view.name] = *stored;
    } else {
      changed.push_back(std::move(state));
    }
  }

  /// Copies everything that the job may change after the capture.
  void copy(const Mailbox& mailbox) {
    index.batches = batch_records(mailbox);
    std::size_t size = 0;
    for (const NewState& state : changed) size += state.view.bytes.size();
    for (const BatchRecord& batch : index.batches) size += batch.size;
    buffer = spare->take(size);

    std::byte* end = buffer.writable_bytes().data();
    for (NewState& state : changed) {
      const std::byte* start = std::exchange(end, std::ranges::copy(state.view.bytes, end).out);
      state.view.bytes = {start, end};
    }
    const std::byte* start = end;
    for (const auto& [sender, batches] : mailbox) {
      for (const Batch& batch : batches) end = std::ranges::copy(batch.payload.bytes(), end).out;
    }
    batch_bytes = {start, end};
  }
};

WorkerCheckpoints::WorkerCheckpoints(RunStore store, WorkerId worker, Epoch epoch, Attempt attempt)
    : store_(std::move(store)),
      owner_{FileKind::kCheckpoint, worker, epoch, attempt},
      spare_(std::make_shared<SpareBuffer>()) {}

Mailbox WorkerCheckpoints::restore(Round round, const CheckpointFiles& files,
                                   const StateSink& sink) {
  const std::string first = files.empty() ? "" : files.front();
  const std::optional<StoredName> name = StoredName::parse(first);
  if (!name || name->kind != FileKind::kCheckpoint || name->worker != owner_.worker ||
      name->round != round) {
    throw DamagedFile("'" + first + "' is not the checkpoint of worker " +
                      std::to_string(owner_.worker.value) + " for round " +
                      std::to_string(round.value));
  }
  RestoredCheckpoint restored = read_checkpoint_files(store_, *name, sink);
  remember(round, std::move(restored.states));
  return std::move(restored.mailbox);
}

std::shared_ptr<WorkerCheckpoints::CapturedState> WorkerCheckpoints::capture(
    Round round, std::optional<Round> committed, std::span<const StateView> states,
    const Mailbox& mailbox) {
  auto captured = std::make_shared<CapturedState>();
  captured->spare = spare_;
  captured->round = round;
  captured->base = forget_all_but(committed);
  for (const StateView& view : states) captured->add(view);
  captured->copy(mailbox);
  return captured;
}

WrittenCheckpoint WorkerCheckpoints::write(const CapturedState& captured) {
  CheckpointIndex index = captured.index;
  for (const auto& [state_name, state] : index.states) require_file(state.file);
  std::vector<NewState> states = captured.changed;
  for (StateView view : captured.in_place) {
    if (view.fetch) view.bytes = view.fetch();
    const NewState state{view,
                         view.constant ? constant_fingerprint(view) : fingerprint(view.bytes)};
    const bool small = !view.constant && view.bytes.size() < kLeastReferencedBytes;
    const StateRecord* stored = small ? nullptr : find_unchanged(captured.base, state);
    if (stored != nullptr && best_effort([&] { open(stored->file); })) {
      index.states[view.name] = *stored;
    } else {
      states.push_back(state);
    }
  }
  StoredName name = owner_;
  name.round = captured.round;
  const std::uint64_t bytes =
      write_checkpoint_files(store_, name, states, captured.batch_bytes, index);
  remember(captured.round, index.states);
  return {files_of(name, index.states), bytes};
}

void WorkerCheckpoints::open(const std::string& file) const {
  store_.files->open(store_.checkpoints() / file, FileSystem::Mode::kRead);
}

// The captured state has no copy of what `file` holds. If it is gone, the next capture makes one.
void WorkerCheckpoints::require_file(const std::string& file) {
  try {
    open(file);
  } catch (const std::system_error&) {
    forget_all_but(std::nullopt);
    throw;
  }
}

Fingerprint WorkerCheckpoints::constant_fingerprint(const StateView& view) {
  const auto [entry, is_new] = constant_fingerprints_.try_emplace(view.name);
  if (is_new) entry->second = fingerprint(view.bytes);
  return entry->second;
}

void WorkerCheckpoints::remember(Round round, StateRecords states) {
  const std::lock_guard lock(mutex_);
  known_[round] = std::move(states);
}

// Returns the states of the checkpoint that is left, if any.
StateRecords WorkerCheckpoints::forget_all_but(std::optional<Round> round) {
  const std::lock_guard lock(mutex_);
  std::erase_if(known_, [&](const auto& entry) { return entry.first != round; });
  return known_.empty() ? StateRecords() : known_.begin()->second;
}

void prune_checkpoints(const RunStore& store, std::span<const Checkpoint> kept, Epoch epoch,
                       Round round) {
  std::set<std::string> named;
  for (const Checkpoint& checkpoint : kept) {
    for (const CheckpointFiles& files : checkpoint.files) named.insert(files.begin(), files.end());
  }
  discard_stored(*store.files, store.checkpoints(), [&](const StoredName& name) {
    return name.holds_states() && !name.set_aside &&
           std::pair(name.epoch, name.round) < std::pair(epoch, round) &&
           !named.contains(name.text());
  });
}

}  // namespace understudy::engine
