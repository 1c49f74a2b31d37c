// The records of stored.capnp as plain values, so that only one file includes Cap'n Proto.
// Decoding takes bytes that are aligned to 8 and have passed their checksum, and throws
// DamagedFile if they are still not a valid record.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "base/checksum.hpp"
#include "messages/protocol/batch.hpp"
#include "persistence/kept_replay.hpp"
#include "persistence/manifest.hpp"

namespace understudy::engine {

struct BatchRecord {
  WorkerId sender;
  std::uint32_t channel = 0;
  std::uint64_t size = 0;
};

/// In the logs of release 1.0.
struct LogEntry {
  Round round;
  std::vector<BatchRecord> batches;
};

/// A state's bytes, and where they are.
struct StateRecord {
  std::uint64_t size = 0;
  Fingerprint fingerprint;
  std::string file;
  std::uint64_t section = 0;
};

using StateRecords = std::map<std::string, StateRecord>;

struct CheckpointIndex {
  StateRecords states;
  std::vector<BatchRecord> batches;
};

struct ManifestRecord {
  Manifest manifest;
  std::uint64_t author = 0;  ///< Drawn at random by each root.
};

std::vector<BatchRecord> batch_records(const Mailbox& mailbox);

std::vector<std::byte> encode(const ReplayPoint& point);
std::vector<std::byte> encode(const CheckpointIndex& index);
std::vector<std::byte> encode(const ManifestRecord& record);
std::vector<std::byte> encode_notes_size(std::uint64_t size);

LogEntry decode_log_entry(std::span<const std::byte> bytes);
CheckpointIndex decode_checkpoint_index(std::span<const std::byte> bytes);
ManifestRecord decode_manifest(std::span<const std::byte> bytes);
ReplayPoint decode_replay_point(std::span<const std::byte> bytes);
/// Without the job's description.
KeptReplay decode_release_1_replay(std::span<const std::byte> bytes);
std::uint64_t decode_notes_size(std::span<const std::byte> bytes);

}  // namespace understudy::engine
