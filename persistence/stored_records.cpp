#include "persistence/stored_records.hpp"

#include <capnp/message.h>
#include <capnp/serialize.h>
#include <kj/io.h>

#include <array>

#include "persistence/stored.capnp.h"

namespace understudy::engine {
namespace {

template <class Root, class Fill>
std::vector<std::byte> build(Fill fill) {
  std::array<capnp::word, 128> first_segment{};
  capnp::MallocMessageBuilder message(kj::arrayPtr(first_segment.data(), first_segment.size()));
  fill(message.initRoot<Root>());
  std::vector<std::byte> bytes(capnp::computeSerializedSizeInWords(message) * sizeof(capnp::word));
  kj::ArrayOutputStream stream({reinterpret_cast<kj::byte*>(bytes.data()), bytes.size()});
  capnp::writeMessage(stream, message);
  return bytes;
}

template <class Root, class Read>
auto parse(std::span<const std::byte> bytes, Read read) {
  const kj::ArrayPtr words(reinterpret_cast<const capnp::word*>(bytes.data()),
                           bytes.size() / sizeof(capnp::word));
  try {
    // Each part is read once, so this stops only a record that claims more than it holds.
    capnp::FlatArrayMessageReader message(words, {.traversalLimitInWords = 8 * words.size()});
    return read(message.getRoot<Root>());
  } catch (const kj::Exception& error) {
    throw DamagedFile(std::string("a stored record is damaged: ") + error.getDescription().cStr());
  }
}

template <class Container>
unsigned length(const Container& items) {
  return static_cast<unsigned>(items.size());
}

capnp::Data::Reader data(const std::string& text) {
  return {reinterpret_cast<const kj::byte*>(text.data()), text.size()};
}

std::string text(capnp::Data::Reader bytes) {
  return {bytes.asChars().begin(), bytes.asChars().end()};
}

void put(capnp::List<capnp::Data>::Builder list, const std::vector<std::string>& texts) {
  for (unsigned i = 0; i < list.size(); ++i) list.set(i, data(texts[i]));
}

std::vector<std::string> get(capnp::List<capnp::Data>::Reader list) {
  std::vector<std::string> texts;
  for (const auto item : list) texts.push_back(text(item));
  return texts;
}

void put(capnp::List<stored::Batch>::Builder list, const std::vector<BatchRecord>& batches) {
  for (unsigned i = 0; i < list.size(); ++i) {
    list[i].setSender(batches[i].sender.value);
    list[i].setChannel(batches[i].channel);
    list[i].setSize(batches[i].size);
  }
}

std::vector<BatchRecord> get(capnp::List<stored::Batch>::Reader list) {
  std::vector<BatchRecord> batches;
  batches.reserve(list.size());
  for (const auto item : list) {
    batches.push_back({WorkerId(item.getSender()), item.getChannel(), item.getSize()});
  }
  return batches;
}

void put(capnp::List<stored::State>::Builder list, const StateRecords& states) {
  for (unsigned i = 0; const auto& [name, state] : states) {
    auto item = list[i++];
    item.setName(data(name));
    item.setSize(state.size);
    item.setFingerprintLow(state.fingerprint.low);
    item.setFingerprintHigh(state.fingerprint.high);
    item.setFile(data(state.file));
    item.setSection(state.section);
  }
}

StateRecords get(capnp::List<stored::State>::Reader list) {
  StateRecords states;
  for (const auto item : list) {
    states[text(item.getName())] = {item.getSize(),
                                    {item.getFingerprintLow(), item.getFingerprintHigh()},
                                    text(item.getFile()),
                                    item.getSection()};
  }
  return states;
}

using Facts = capnp::List<stored::Manifest::Fact>;

void put(Facts::Builder list, const std::map<std::string, std::string>& facts) {
  for (unsigned i = 0; const auto& [name, value] : facts) {
    auto fact = list[i++];
    fact.setName(data(name));
    fact.setValue(data(value));
  }
}

std::map<std::string, std::string> get(Facts::Reader list) {
  std::map<std::string, std::string> facts;
  for (const auto fact : list) facts[text(fact.getName())] = text(fact.getValue());
  return facts;
}

void put(stored::Checkpoint::Builder item, const Checkpoint& checkpoint) {
  const Cue& cue = checkpoint.cue;
  item.setRound(cue.round.value);
  item.setPhase(static_cast<std::uint8_t>(cue.phase));
  item.setSuperstep(cue.superstep);
  put(item.initContributions(length(*cue.contributions)), *cue.contributions);
  auto files = item.initFiles(length(checkpoint.files));
  for (unsigned i = 0; i < files.size(); ++i) {
    put(files.init(i, length(checkpoint.files[i])), checkpoint.files[i]);
  }
}

Checkpoint get(stored::Checkpoint::Reader item) {
  Checkpoint checkpoint{
      .cue = {Round(item.getRound()), static_cast<Phase>(item.getPhase()), item.getSuperstep(),
              std::make_shared<const std::vector<std::string>>(get(item.getContributions()))}};
  for (const auto files : item.getFiles()) checkpoint.files.push_back(get(files));
  return checkpoint;
}

}  // namespace

std::vector<BatchRecord> batch_records(const Mailbox& mailbox) {
  std::vector<BatchRecord> records;
  for (const auto& [sender, batches] : mailbox) {
    for (const Batch& batch : batches) {
      records.push_back({sender, batch.channel, batch.payload.size()});
    }
  }
  return records;
}

std::vector<std::byte> encode(const LogEntry& entry) {
  return build<stored::LogEntry>([&](stored::LogEntry::Builder root) {
    root.setRound(entry.round.value);
    put(root.initBatches(length(entry.batches)), entry.batches);
  });
}

LogEntry decode_log_entry(std::span<const std::byte> bytes) {
  return parse<stored::LogEntry>(bytes, [](stored::LogEntry::Reader root) {
    return LogEntry{Round(root.getRound()), get(root.getBatches())};
  });
}

std::vector<std::byte> encode(const CheckpointIndex& index) {
  return build<stored::CheckpointIndex>([&](stored::CheckpointIndex::Builder root) {
    put(root.initStates(length(index.states)), index.states);
    put(root.initBatches(length(index.batches)), index.batches);
  });
}

CheckpointIndex decode_checkpoint_index(std::span<const std::byte> bytes) {
  return parse<stored::CheckpointIndex>(bytes, [](stored::CheckpointIndex::Reader root) {
    return CheckpointIndex{get(root.getStates()), get(root.getBatches())};
  });
}

std::vector<std::byte> encode(const ManifestRecord& record) {
  const Manifest& manifest = record.manifest;
  return build<stored::Manifest>([&](stored::Manifest::Builder root) {
    root.setRun(manifest.run.value);
    root.setAuthor(record.author);
    root.setWorkers(manifest.workers);
    put(root.initIdentity(length(manifest.identity)), manifest.identity);
    put(root.initDeclared(length(manifest.declared)), manifest.declared);
    root.setCommand(data(manifest.command));
    root.setRevision(manifest.revision);
    root.setPortableKey(data(manifest.portable_key));
    root.setStaleSnapshotsFrom(manifest.stale_snapshots_from);
    root.setWorkingFolderId(data(manifest.working_folder_id));
    root.setFinished(manifest.finished);
    auto inputs = root.initInputs(length(manifest.inputs));
    for (unsigned i = 0; const auto& [name, content] : manifest.inputs) {
      auto input = inputs[i++];
      input.setName(data(name));
      input.setStamp(data(content.stamp));
      input.setDigest(data(content.digest));
    }
    auto checkpoints = root.initCheckpoints(length(manifest.checkpoints));
    for (unsigned i = 0; i < checkpoints.size(); ++i) put(checkpoints[i], manifest.checkpoints[i]);
  });
}

ManifestRecord decode_manifest(std::span<const std::byte> bytes) {
  return parse<stored::Manifest>(bytes, [](stored::Manifest::Reader root) {
    Manifest manifest{.run = RunId(root.getRun()),
                      .identity = get(root.getIdentity()),
                      .workers = root.getWorkers(),
                      .declared = get(root.getDeclared()),
                      .command = text(root.getCommand()),
                      .revision = root.getRevision(),
                      .portable_key = text(root.getPortableKey()),
                      .stale_snapshots_from = root.getStaleSnapshotsFrom(),
                      .working_folder_id = text(root.getWorkingFolderId()),
                      .finished = root.getFinished()};
    for (const auto input : root.getInputs()) {
      manifest.inputs[text(input.getName())] = {text(input.getStamp()), text(input.getDigest())};
    }
    for (const auto item : root.getCheckpoints()) manifest.checkpoints.push_back(get(item));
    return ManifestRecord{std::move(manifest), root.getAuthor()};
  });
}

std::vector<std::byte> encode_notes_size(std::uint64_t size) {
  return build<stored::LoadNotes>([&](stored::LoadNotes::Builder root) { root.setSize(size); });
}

std::uint64_t decode_notes_size(std::span<const std::byte> bytes) {
  return parse<stored::LoadNotes>(bytes,
                                  [](stored::LoadNotes::Reader root) { return root.getSize(); });
}

}  // namespace understudy::engine
