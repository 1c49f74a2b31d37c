#include <capnp/message.h>
#include <capnp/serialize.h>
#include <kj/io.h>

#include <map>

#include "messages/envelope.hpp"
#include "messages/overloaded.hpp"
#include "messages/wire.capnp.h"

namespace understudy::engine {
namespace {

template <class Bytes>
capnp::Data::Reader as_data(const Bytes& bytes) {
  return {reinterpret_cast<const kj::byte*>(bytes.data()), bytes.size()};
}

template <class Items>
unsigned count(const Items& items) {
  return static_cast<unsigned>(items.size());
}

void put(capnp::List<capnp::Data>::Builder out, const std::vector<std::string>& strings) {
  for (unsigned i = 0; i < out.size(); ++i) out.set(i, as_data(strings[i]));
}

void put(capnp::List<wire::BatchCount>::Builder out, const BatchCounts& counts) {
  unsigned i = 0;
  for (const auto& [worker, batches] : counts) {
    out[i].setWorker(worker.value);
    out[i++].setCount(batches);
  }
}

void put(wire::Maybe::Builder out, std::optional<std::uint64_t> value) {
  out.setPresent(value.has_value());
  out.setValue(value.value_or(0));
}

void put(wire::Address::Builder out, Address address) {
  out.setWorker(address.worker.value);
  out.setAttempt(address.attempt.value);
}

/// Numbers objects from 0, in the order in which they are first seen.
template <class T>
struct Numbering {
  std::uint32_t of(const T& item) {
    const auto [entry, first] = numbers.try_emplace(&item, count(items));
    if (first) items.push_back(&item);
    return entry->second;
  }

  std::map<const T*, std::uint32_t> numbers;
  std::vector<const T*> items;
};

/// What orders have in common, each once.
struct NumberedParts {
  Numbering<Roster> rosters;
  Numbering<std::vector<std::string>> contributions;
};

void put(wire::Release::Builder out, const Release& release, NumberedParts& shared) {
  out.setRound(release.cue.round.value);
  out.setPhase(static_cast<std::uint8_t>(release.cue.phase));
  out.setSuperstep(release.cue.superstep);
  out.setContributions(shared.contributions.of(*release.cue.contributions));
  put(out.initExpected(count(release.expected)), release.expected);
  out.setCheckpoint(release.checkpoint);
  out.setStop(release.stop);
  out.setRepeats(release.repeats);
  if (release.committed) put(out.initCommitted(), release.committed->value);
  out.setReplayFrom(release.replay_from.value);
  put(out.initDigest(), release.digest);
  put(out.initRecorded(count(release.recorded)), release.recorded);
}

void put(wire::Start::Builder out, const Start& start, NumberedParts& shared) {
  out.setEpoch(start.epoch.value);
  if (start.checkpoint) put(out.initCheckpoint(count(*start.checkpoint)), *start.checkpoint);
  auto releases = out.initReleases(count(start.releases));
  for (unsigned i = 0; i < releases.size(); ++i) put(releases[i], start.releases[i], shared);
}

void put(wire::Order::Builder out, const Order& order, NumberedParts& shared) {
  put(out.initTo(), order.to);
  out.setRoster(shared.rosters.of(*order.roster));
  std::visit(Overloaded{
                 [&](const Start& start) { put(out.initStart(), start, shared); },
                 [&](const Release& release) { put(out.initRelease(), release, shared); },
                 [&](RosterChanged) { out.setRosterChanged(); },
             },
             order.body);
}

void put(wire::Orders::Builder out, const Orders& orders) {
  NumberedParts shared;
  auto list = out.initList(count(orders.list));
  for (unsigned i = 0; i < list.size(); ++i) put(list[i], orders.list[i], shared);
  auto rosters = out.initRosters(count(shared.rosters.items));
  for (unsigned i = 0; i < rosters.size(); ++i) {
    auto roster = rosters.init(i, count(*shared.rosters.items[i]));
    for (unsigned j = 0; j < roster.size(); ++j) roster.set(j, (*shared.rosters.items[i])[j].value);
  }
  auto contributions = out.initContributions(count(shared.contributions.items));
  for (unsigned i = 0; i < contributions.size(); ++i) {
    put(contributions.init(i, count(*shared.contributions.items[i])),
        *shared.contributions.items[i]);
  }
}

void put(wire::Part::Builder out, const Part& part) {
  out.setOutput(as_data(part.output));
  out.setFile(as_data(part.file));
  out.setBytes(part.bytes);
  out.setChecksum(part.checksum);
  out.setRows(part.rows);
  put(out.initColumns(count(part.columns)), part.columns);
  out.setTypes(as_data(part.types));
  out.setWidth(part.width);
}

template <class List, class Value>
void put(List out, const std::map<std::string, Value>& figures) {
  unsigned i = 0;
  for (const auto& [name, value] : figures) {
    out[i].setName(as_data(name));
    out[i++].setValue(value);
  }
}

void put(wire::WorkerOutput::Builder out, const WorkerOutput& output) {
  auto parts = out.initParts(count(output.parts));
  for (unsigned i = 0; i < parts.size(); ++i) put(parts[i], output.parts[i]);
  put(out.initResults(count(output.results)), output.results);
  put(out.initCounts(count(output.counts)), output.counts);
}

void put(wire::AttemptFigures::Builder out, const AttemptFigures& figures) {
  out.setComputed(figures.computed);
  out.setReplayed(figures.replayed);
  out.setRestoreSeconds(figures.restore_seconds);
  out.setReplaySeconds(figures.replay_seconds);
  out.setComputeSeconds(figures.compute_seconds);
  out.setSentBytes(figures.sent_bytes);
  out.setLoggedBytes(figures.logged_bytes);
  out.setProcessBytes(figures.process_bytes);
  put(out.initStateBytes(count(figures.state_bytes)), figures.state_bytes);
  out.setCheckpointSeconds(figures.checkpoint_seconds);
  out.setBusySeconds(figures.busy_seconds);
  put(out.initCounts(count(figures.counts)), figures.counts);
}

void put(wire::Arrival::Builder out, const Arrival& arrival) {
  const RoundSummary& summary = arrival.summary;
  out.setRound(arrival.round.value);
  put(out.initSent(count(arrival.sent)), arrival.sent);
  out.setHalt(summary.halt);
  out.setContribution(as_data(summary.contribution));
  put(out.initDigest(), summary.digest);
  out.setChangingBytes(summary.changing_bytes);
  out.setConstantBytes(summary.constant_bytes);
  put(out.initNotes(count(summary.notes)), summary.notes);
  put(out.initOutput(), summary.output);
  put(out.initFigures(), summary.figures);
  put(out.initRecorded(count(summary.recorded)), summary.recorded);
  out.setQuiet(summary.quiet);
  out.setRelay(summary.relay);
  out.setLoggedBytes(arrival.logged_bytes);
  out.setLogError(as_data(arrival.log_error));
}

void put(wire::CheckpointWritten::Builder out, const CheckpointWritten& written) {
  out.setRound(written.round.value);
  put(out.initFiles(count(written.files)), written.files);
  out.setBytes(written.bytes);
  out.setSeconds(written.seconds);
  out.setError(as_data(written.error));
}

void put(wire::RollbackNeeded::Builder out, const RollbackNeeded& need) {
  out.setReason(static_cast<std::uint8_t>(need.reason));
  out.setDetail(as_data(need.detail));
}

void put(wire::Report::Builder out, const Report& report) {
  put(out.initFrom(), report.from);
  std::visit(Overloaded{
                 [&](const Arrival& body) { put(out.initArrival(), body); },
                 [&](const CheckpointWritten& body) { put(out.initCheckpointWritten(), body); },
                 [&](const RollbackNeeded& body) { put(out.initRollbackNeeded(), body); },
             },
             report.body);
}

void put(capnp::List<wire::Report>::Builder out, const Reports& reports) {
  for (unsigned i = 0; i < out.size(); ++i) put(out[i], reports.list[i]);
}

void put(wire::Delivery::Builder out, const Delivery& delivery) {
  out.setSequence(delivery.sequence);
  out.setChannel(delivery.batch.channel);
  out.setPayload(as_data(delivery.batch.payload.bytes()));
}

void put(wire::Letter::Builder out, const Letter& letter) {
  out.setEpoch(letter.epoch.value);
  put(out.initFrom(), letter.from);
  put(out.initTo(), letter.to);
  out.setMailbox(letter.mailbox.value);
  std::visit(Overloaded{
                 [&](const Delivery& delivery) { put(out.initDelivery(), delivery); },
                 [&](Receipt receipt) { out.setReceipt(receipt.count); },
                 [&](Request request) { out.setRequest(request.count); },
                 [&](Gone) { out.setGone(); },
             },
             letter.body);
}

void put(wire::SharedLocation::Builder out, const SharedLocation& location) {
  out.setPid(location.pid);
  out.setFd(location.fd);
  out.setInode(location.inode);
  out.setOffset(location.offset);
  out.setSize(location.size);
}

void put(wire::SharedLetter::Builder out, const SharedLetter& shared) {
  put(out.initLetter(), shared.letter);
  put(out.initLocation(), shared.location);
}

void put(wire::Endpoint::Builder out, const Endpoint& endpoint) {
  out.setProcess(endpoint.process.value);
  out.setIncarnation(endpoint.incarnation.value);
  out.setPort(endpoint.port);
  out.setHost(as_data(endpoint.host));
  out.setNode(endpoint.node.value);
}

void put(capnp::List<wire::Endpoint>::Builder out, const Directory& directory) {
  for (unsigned i = 0; i < out.size(); ++i) put(out[i], directory.endpoints[i]);
}

void put(wire::Hello::Builder out, const Hello& hello) {
  put(out.initFrom(), hello.from);
  out.setTo(hello.to.value);
  out.setAnswer(hello.answer);
}

void put(wire::Place::Builder out, Place place) {
  out.setPhase(static_cast<std::uint8_t>(place.phase));
  out.setSuperstep(place.superstep);
}

void put(wire::Failure::Builder out, const Failure& failure) {
  out.setKind(static_cast<std::uint8_t>(failure.kind));
  out.setCause(as_data(failure.cause));
  put(out.initPlace(), failure.place);
  if (failure.culprit) put(out.initCulprit(), failure.culprit->value);
  out.setStackTrace(as_data(failure.stack_trace));
}

void put(wire::AttemptFailed::Builder out, const AttemptFailed& failed) {
  put(out.initAddress(), failed.address);
  put(out.initFailure(), failed.failure);
  out.setOutput(as_data(failed.output));
}

void put(wire::NodeMessage::Spawn::Builder out, const node::Spawn& spawn) {
  out.setProcess(spawn.process.value);
  out.setIncarnation(spawn.incarnation.value);
  out.setDevices(kj::arrayPtr(spawn.devices.data(), spawn.devices.size()));
  out.setFirstNeighbour(spawn.neighbours.first.value);
  out.setEndOfNeighbours(spawn.neighbours.end.value);
  if (spawn.moved_at) put(out.initMovedAt(), *spawn.moved_at);
}

void put(capnp::List<wire::Vitals>::Builder out, const node::Health& health) {
  for (unsigned i = 0; i < out.size(); ++i) {
    const node::Vitals& vitals = health.workers[i];
    out[i].setWorker(vitals.worker.value);
    out[i].setSilentSeconds(vitals.silent_seconds);
    out[i].setProcessBytes(vitals.process_bytes);
    out[i].setSuperstep(vitals.superstep);
  }
}

void put(wire::NodeMessage::Builder out, const NodeMessage& message) {
  const Overloaded put_body{
      [&](const node::Join& body) {
        auto join = out.initJoin();
        join.setBuild(as_data(body.build));
        join.setName(as_data(body.name));
        join.setPid(body.pid);
        join.setLaunched(body.launched);
      },
      [&](const node::Ready& body) {
        auto ready = out.initReady();
        ready.setTrouble(as_data(body.trouble));
        ready.setDevices(kj::arrayPtr(body.devices.data(), body.devices.size()));
      },
      [&](const node::Spawned& body) {
        out.initSpawned().setProcess(body.process.value);
        out.getSpawned().setPid(body.pid);
      },
      [&](const node::Linked& body) { put(out.initLinked(), body.endpoint); },
      [&](const node::Exited& body) {
        auto exited = out.initExited();
        exited.setProcess(body.process.value);
        put(exited.initFailure(), body.failure);
        exited.setOutput(as_data(body.output));
      },
      [&](const node::Unreachable& body) {
        put(out.initUnreachable().initFrom(), body.from);
        put(out.getUnreachable().initTo(), body.to);
      },
      [&](node::Leaving) { out.setLeaving(); },
      [&](const node::Welcome& body) {
        out.initWelcome().setSetup(as_data(body.setup));
        out.getWelcome().setKey(as_data(body.key));
      },
      [&](const node::Spawn& body) { put(out.initSpawn(), body); },
      [&](node::Kill body) { out.setKill(body.process.value); },
      [&](const node::Dismissal& body) {
        out.initDismissal().setKind(static_cast<std::uint8_t>(body.kind));
        out.getDismissal().setReason(as_data(body.reason));
      },
      [&](node::Beat) { out.setBeat(); },
      [&](const node::Health& body) { put(out.initHealth(count(body.workers)), body); },
  };
  std::visit(put_body, message);
}

}  // namespace

std::vector<char> encode(const Envelope& envelope) {
  constexpr unsigned kUsualWords = 64;
  capnp::MallocMessageBuilder message(kUsualWords);
  auto out = message.initRoot<wire::Envelope>();
  std::visit(
      Overloaded{
          [&](const Hello& body) { put(out.initHello(), body); },
          [&](const Directory& body) { put(out.initDirectory(count(body.endpoints)), body); },
          [&](const Orders& body) { put(out.initOrders(), body); },
          [&](const Reports& body) { put(out.initReports(count(body.list)), body); },
          [&](const Letter& body) { put(out.initLetter(), body); },
          [&](const SharedLetter& body) { put(out.initSharedLetter(), body); },
          [&](const CannotMap& body) { put(out.initCannotMap(), body.location); },
          [&](const AttemptFailed& body) { put(out.initAttemptFailed(), body); },
          [&](Quit) { out.setQuit(); },
          [&](const NodeMessage& body) { put(out.initNode(), body); },
      },
      envelope);
  std::vector<char> bytes(capnp::computeSerializedSizeInWords(message) * sizeof(capnp::word));
  kj::ArrayOutputStream stream({reinterpret_cast<kj::byte*>(bytes.data()), bytes.size()});
  capnp::writeMessage(stream, message);
  return bytes;
}

}  // namespace understudy::engine
