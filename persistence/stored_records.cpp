#include "persistence/stored_records.hpp"

#include "messages/protocol/codec.hpp"
#include "persistence/stored.capnp.h"

namespace understudy::engine {
namespace stored {

template <class M>
void fields(M message, Ref<M, BatchRecord> batch) {
  WIRE_FIELD(Sender, batch.sender);
  WIRE_FIELD(Channel, batch.channel);
  WIRE_FIELD(Size, batch.size);
}

template <class M>
void fields(M message, Ref<M, engine::LogEntry> entry) {
  WIRE_FIELD(Round, entry.round);
  WIRE_FIELD(Batches, entry.batches);
}

template <class M>
void fields(M message, Ref<M, std::string> name, Ref<M, StateRecord> state) {
  WIRE_FIELD(Name, name);
  WIRE_FIELD(Size, state.size);
  WIRE_FIELD(FingerprintLow, state.fingerprint.low);
  WIRE_FIELD(FingerprintHigh, state.fingerprint.high);
  WIRE_FIELD(File, state.file);
  WIRE_FIELD(Section, state.section);
}

template <class M>
void fields(M message, Ref<M, engine::CheckpointIndex> index) {
  WIRE_FIELD(States, index.states);
  WIRE_FIELD(Batches, index.batches);
}

template <class M>
void fields(M message, Ref<M, std::uint64_t> notes_size) {
  WIRE_FIELD(Size, notes_size);
}

template <class M>
void fields(M message, Ref<M, engine::Checkpoint> checkpoint) {
  WIRE_FIELD(Round, checkpoint.header.round);
  WIRE_FIELD(Phase, checkpoint.header.phase);
  WIRE_FIELD(Superstep, checkpoint.header.superstep);
  WIRE_FIELD(Contributions, checkpoint.header.contributions);
  WIRE_FIELD(Files, checkpoint.files);
}

template <class M>
void fields(M message, Ref<M, std::string> name, Ref<M, std::string> fact) {
  WIRE_FIELD(Name, name);
  WIRE_FIELD(Value, fact);
}

template <class M>
void fields(M message, Ref<M, std::string> name, Ref<M, InputContent> input) {
  WIRE_FIELD(Name, name);
  WIRE_FIELD(Stamp, input.stamp);
  WIRE_FIELD(Digest, input.digest);
}

template <class M>
void fields(M message, Ref<M, ManifestRecord> record) {
  WIRE_FIELD(Author, record.author);
  WIRE_FIELD(Run, record.manifest.run);
  WIRE_FIELD(Workers, record.manifest.workers);
  WIRE_FIELD(Identity, record.manifest.identity);
  WIRE_FIELD(Declared, record.manifest.declared);
  WIRE_FIELD(Command, record.manifest.command);
  WIRE_FIELD(Revision, record.manifest.revision);
  WIRE_FIELD(PortableKey, record.manifest.portable_key);
  WIRE_FIELD(StaleSnapshotsFrom, record.manifest.stale_snapshots_from);
  WIRE_FIELD(WorkingFolderId, record.manifest.working_folder_id);
  WIRE_FIELD(Finished, record.manifest.finished);
  WIRE_FIELD(Inputs, record.manifest.inputs);
  WIRE_FIELD(Checkpoints, record.manifest.checkpoints);
}

template <class M>
void fields(M message, Ref<M, Round> round, Ref<M, std::vector<std::string>> results) {
  WIRE_FIELD(Round, round);
  WIRE_FIELD(Results, results);
}

template <class M>
void fields(M message, Ref<M, engine::ReplayPoint::Worker> worker) {
  WIRE_FIELD(Dropped, worker.dropped);
  WIRE_FIELD(Checkpoint, worker.checkpoint);
  WIRE_FIELD(Recorded, worker.recorded);
}

template <class M>
void fields(M message, Ref<M, engine::ReplayPoint> point) {
  WIRE_FIELD(Epoch, point.epoch);
  WIRE_FIELD(Round, point.header.round);
  WIRE_FIELD(Phase, point.header.phase);
  WIRE_FIELD(Superstep, point.header.superstep);
  WIRE_FIELD(Contributions, point.header.contributions);
  WIRE_FIELD(Last, point.last);
  WIRE_FIELD(Workers, point.workers);
}

inline std::vector<std::string> strings_of(capnp::List<capnp::Data>::Reader list) {
  std::vector<std::string> strings;
  for (const capnp::Data::Reader data : list)
    strings.emplace_back(data.asChars().begin(), data.size());
  return strings;
}

inline RoundHeader header_of(Release1Replay::Release::Reader message,
                             Release1Replay::Commands::Reader commands) {
  RoundHeader header{Round(message.getRound()), Phase::kLoad, message.getSuperstep()};
  WIRE_FIELD(Phase, header.phase);
  header.contributions = std::make_shared<const std::vector<std::string>>(
      strings_of(commands.getContributions()[message.getContributions()]));
  return header;
}

// Every worker's start has the same rounds.
inline void fields(Release1Replay::Reader message, KeptReplay& kept) {
  const Release1Replay::Commands::Reader commands = message.getCommands();
  for (const Release1Replay::Command::Reader command : commands.getList()) {
    const WorkerId id(command.getTo().getWorker());
    const std::size_t workers = commands.getAttemptTables()[command.getAttemptTable()].size();
    kept.point.workers.resize(std::max<std::size_t>(workers, id.value + 1), {.dropped = true});
    kept.point.epoch = Epoch(command.getStart().getEpoch());
    engine::ReplayPoint::Worker& worker = kept.point.workers[id.value];
    worker = {.checkpoint = strings_of(command.getStart().getCheckpoint())};
    for (std::size_t at = 0; const auto release : command.getStart().getReleases()) {
      if (at == kept.release_1_rounds.size()) {
        kept.release_1_rounds.push_back({header_of(release, commands)});
      }
      for (const Release1Replay::Pair::Reader sender : release.getExpected()) {
        if (sender.getWorker() != id.value) kept.release_1_rounds[at].receivers.insert(id);
      }
      worker.recorded[Round(release.getRound())] = strings_of(release.getRecorded());
      ++at;
    }
  }
  KJ_REQUIRE(!kept.release_1_rounds.empty(), "it starts no worker");
  kept.point.header = kept.release_1_rounds.front().header;
  kept.point.last = kept.release_1_rounds.back().header.round;
}

}  // namespace stored

constexpr const char* kDamagedRecord = "a stored record is damaged";

std::vector<BatchRecord> batch_records(const Mailbox& mailbox) {
  std::vector<BatchRecord> records;
  for (const auto& [sender, batches] : mailbox) {
    for (const Batch& batch : batches) {
      records.push_back({sender, batch.channel, batch.payload.size()});
    }
  }
  return records;
}

std::vector<std::byte> encode(const ReplayPoint& point) {
  return codec::encode<stored::ReplayPoint, std::vector<std::byte>>(point);
}

ReplayPoint decode_replay_point(std::span<const std::byte> bytes) {
  return codec::decode<stored::ReplayPoint, ReplayPoint, DamagedFile>(bytes, kDamagedRecord);
}

KeptReplay decode_release_1_replay(std::span<const std::byte> bytes) {
  return codec::decode<stored::Release1Replay, KeptReplay, DamagedFile>(bytes, kDamagedRecord);
}

LogEntry decode_log_entry(std::span<const std::byte> bytes) {
  return codec::decode<stored::LogEntry, LogEntry, DamagedFile>(bytes, kDamagedRecord);
}

std::vector<std::byte> encode(const CheckpointIndex& index) {
  return codec::encode<stored::CheckpointIndex, std::vector<std::byte>>(index);
}

CheckpointIndex decode_checkpoint_index(std::span<const std::byte> bytes) {
  return codec::decode<stored::CheckpointIndex, CheckpointIndex, DamagedFile>(bytes,
                                                                              kDamagedRecord);
}

std::vector<std::byte> encode(const ManifestRecord& record) {
  return codec::encode<stored::Manifest, std::vector<std::byte>>(record);
}

ManifestRecord decode_manifest(std::span<const std::byte> bytes) {
  return codec::decode<stored::Manifest, ManifestRecord, DamagedFile>(bytes, kDamagedRecord);
}

std::vector<std::byte> encode_notes_size(std::uint64_t size) {
  return codec::encode<stored::LoadNotes, std::vector<std::byte>>(size);
}

std::uint64_t decode_notes_size(std::span<const std::byte> bytes) {
  return codec::decode<stored::LoadNotes, std::uint64_t, DamagedFile>(bytes, kDamagedRecord);
}

}  // namespace understudy::engine
