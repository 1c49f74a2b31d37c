#include <capnp/serialize.h>

#include <stdexcept>

#include "messages/envelope.hpp"
#include "messages/wire.capnp.h"

namespace understudy::engine {
namespace {

[[noreturn]] void refuse(const std::string& why) {
  throw std::runtime_error("a message from another process cannot be read: " + why);
}

template <class Enum>
Enum get_enum(std::uint8_t value, Enum last) {
  if (value > static_cast<std::uint8_t>(last)) refuse("it holds an unknown code");
  return static_cast<Enum>(value);
}

std::string get(capnp::Data::Reader in) { return {in.begin(), in.end()}; }

std::vector<std::string> get(capnp::List<capnp::Data>::Reader in) {
  std::vector<std::string> strings;
  for (capnp::Data::Reader string : in) strings.push_back(get(string));
  return strings;
}

BatchCounts get(capnp::List<wire::BatchCount>::Reader in) {
  BatchCounts counts;
  for (auto entry : in) counts.emplace_hint(counts.end(), entry.getWorker(), entry.getCount());
  return counts;
}

std::optional<std::uint64_t> get(wire::Maybe::Reader in) {
  return in.getPresent() ? std::optional(in.getValue()) : std::nullopt;
}

Address get(wire::Address::Reader in) {
  return {WorkerId(in.getWorker()), Attempt(in.getAttempt())};
}

/// What orders have in common.
struct SharedParts {
  template <class Item>
  static const Item& at(const std::vector<Item>& items, std::uint32_t place) {
    if (place >= items.size()) refuse("an order names a part that it lacks");
    return items[place];
  }

  std::vector<std::shared_ptr<const Roster>> rosters;
  std::vector<std::shared_ptr<const std::vector<std::string>>> contributions;
};

Release get(wire::Release::Reader in, const SharedParts& shared) {
  return {.cue = {Round(in.getRound()), get_enum(in.getPhase(), Phase::kFinish), in.getSuperstep(),
                  SharedParts::at(shared.contributions, in.getContributions())},
          .expected = get(in.getExpected()),
          .checkpoint = in.getCheckpoint(),
          .stop = in.getStop(),
          .committed = std::optional<Round>(get(in.getCommitted())),
          .replay_from = Round(in.getReplayFrom()),
          .digest = get(in.getDigest()),
          .recorded = get(in.getRecorded()),
          .repeats = in.getRepeats()};
}

Start get(wire::Start::Reader in, const SharedParts& shared) {
  Start start{.epoch = Epoch(in.getEpoch())};
  if (in.hasCheckpoint()) start.checkpoint = get(in.getCheckpoint());
  for (auto release : in.getReleases()) start.releases.push_back(get(release, shared));
  return start;
}

Order get(wire::Order::Reader in, const SharedParts& shared) {
  const auto& roster = SharedParts::at(shared.rosters, in.getRoster());
  const Address to = get(in.getTo());
  switch (in.which()) {
    case wire::Order::START: return {to, roster, get(in.getStart(), shared)};
    case wire::Order::RELEASE: return {to, roster, get(in.getRelease(), shared)};
    case wire::Order::ROSTER_CHANGED: return {to, roster, RosterChanged{}};
  }
  refuse("it is an unknown order");
}

Orders get(wire::Orders::Reader in) {
  SharedParts shared;
  for (auto attempts : in.getRosters()) {
    auto roster = std::make_shared<Roster>();
    for (std::uint32_t attempt : attempts) roster->emplace_back(attempt);
    shared.rosters.push_back(std::move(roster));
  }
  for (auto list : in.getContributions()) {
    shared.contributions.push_back(std::make_shared<const std::vector<std::string>>(get(list)));
  }
  Orders orders;
  for (auto order : in.getList()) orders.list.push_back(get(order, shared));
  return orders;
}

Part get(wire::Part::Reader in) {
  return {.output = get(in.getOutput()),
          .file = get(in.getFile()),
          .bytes = in.getBytes(),
          .checksum = in.getChecksum(),
          .rows = in.getRows(),
          .columns = get(in.getColumns()),
          .types = get(in.getTypes()),
          .width = in.getWidth()};
}

std::map<std::string, std::int64_t> get(capnp::List<wire::WorkerOutput::Count>::Reader in) {
  std::map<std::string, std::int64_t> counts;
  for (auto count : in) counts[get(count.getName())] = count.getValue();
  return counts;
}

WorkerOutput get(wire::WorkerOutput::Reader in) {
  WorkerOutput output;
  for (auto part : in.getParts()) output.parts.push_back(get(part));
  for (auto result : in.getResults()) output.results[get(result.getName())] = result.getValue();
  output.counts = get(in.getCounts());
  return output;
}

AttemptFigures get(wire::AttemptFigures::Reader in) {
  return {.computed = in.getComputed(),
          .replayed = in.getReplayed(),
          .restore_seconds = in.getRestoreSeconds(),
          .replay_seconds = in.getReplaySeconds(),
          .compute_seconds = in.getComputeSeconds(),
          .sent_bytes = in.getSentBytes(),
          .logged_bytes = in.getLoggedBytes(),
          .process_bytes = in.getProcessBytes(),
          .state_bytes = get(in.getStateBytes()),
          .checkpoint_seconds = in.getCheckpointSeconds(),
          .busy_seconds = in.getBusySeconds(),
          .counts = get(in.getCounts())};
}

Arrival get(wire::Arrival::Reader in) {
  return {.round = Round(in.getRound()),
          .sent = get(in.getSent()),
          .summary = {.halt = in.getHalt(),
                      .contribution = get(in.getContribution()),
                      .digest = get(in.getDigest()),
                      .changing_bytes = in.getChangingBytes(),
                      .constant_bytes = in.getConstantBytes(),
                      .notes = get(in.getNotes()),
                      .output = get(in.getOutput()),
                      .figures = get(in.getFigures()),
                      .recorded = get(in.getRecorded()),
                      .quiet = in.getQuiet(),
                      .relay = in.getRelay()},
          .logged_bytes = in.getLoggedBytes(),
          .log_error = get(in.getLogError())};
}

CheckpointWritten get(wire::CheckpointWritten::Reader in) {
  return {Round(in.getRound()), get(in.getFiles()), in.getBytes(), in.getSeconds(),
          get(in.getError())};
}

RollbackNeeded get(wire::RollbackNeeded::Reader in) {
  return {get_enum(in.getReason(), RollbackNeeded::Reason::kNotDeterministic), get(in.getDetail())};
}

Report get(wire::Report::Reader in) {
  const Address from = get(in.getFrom());
  switch (in.which()) {
    case wire::Report::ARRIVAL: return {from, get(in.getArrival())};
    case wire::Report::CHECKPOINT_WRITTEN: return {from, get(in.getCheckpointWritten())};
    case wire::Report::ROLLBACK_NEEDED: return {from, get(in.getRollbackNeeded())};
  }
  refuse("it is an unknown report");
}

Reports get(capnp::List<wire::Report>::Reader in) {
  Reports reports;
  for (auto report : in) reports.list.push_back(get(report));
  return reports;
}

Delivery get(wire::Delivery::Reader in) {
  const capnp::Data::Reader payload = in.getPayload();
  const auto bytes = std::as_bytes(std::span(payload.begin(), payload.size()));
  return {in.getSequence(), {in.getChannel(), Payload::copy_of(bytes)}};
}

decltype(Letter::body) get_body(wire::Letter::Reader in) {
  switch (in.which()) {
    case wire::Letter::DELIVERY: return get(in.getDelivery());
    case wire::Letter::RECEIPT: return Receipt{in.getReceipt()};
    case wire::Letter::REQUEST: return Request{in.getRequest()};
    case wire::Letter::GONE: return Gone{};
  }
  refuse("it is an unknown letter");
}

Letter get(wire::Letter::Reader in) {
  return {Epoch(in.getEpoch()), get(in.getFrom()), get(in.getTo()), Round(in.getMailbox()),
          get_body(in)};
}

SharedLocation get(wire::SharedLocation::Reader in) {
  return {in.getPid(), in.getFd(), in.getInode(), in.getOffset(), in.getSize()};
}

SharedLetter get(wire::SharedLetter::Reader in) {
  if (!in.getLetter().isDelivery()) refuse("it shares memory but delivers nothing");
  return {get(in.getLetter()), get(in.getLocation())};
}

Endpoint get(wire::Endpoint::Reader in) {
  return {ProcessId(in.getProcess()), Incarnation(in.getIncarnation()), in.getPort(),
          get(in.getHost()), NodeId(in.getNode())};
}

Directory get(capnp::List<wire::Endpoint>::Reader in) {
  Directory directory;
  for (auto endpoint : in) directory.endpoints.push_back(get(endpoint));
  return directory;
}

Hello get(wire::Hello::Reader in) {
  return {get(in.getFrom()), Incarnation(in.getTo()), in.getAnswer()};
}

Place get(wire::Place::Reader in) {
  return {get_enum(in.getPhase(), Phase::kFinish), in.getSuperstep()};
}

Failure get(wire::Failure::Reader in) {
  Failure failure{.kind = get_enum(in.getKind(), FailureKind::kLimitReached),
                  .cause = get(in.getCause()),
                  .place = get(in.getPlace()),
                  .stack_trace = get(in.getStackTrace())};
  if (const auto culprit = get(in.getCulprit())) {
    failure.culprit = WorkerId(static_cast<std::uint32_t>(*culprit));
  }
  return failure;
}

AttemptFailed get(wire::AttemptFailed::Reader in) {
  return {get(in.getAddress()), get(in.getFailure()), get(in.getOutput())};
}

std::vector<int> get(capnp::List<std::int32_t>::Reader in) {
  std::vector<int> numbers;
  for (const int number : in) numbers.push_back(number);
  return numbers;
}

node::Spawn get(wire::NodeMessage::Spawn::Reader in) {
  return {ProcessId(in.getProcess()),
          Incarnation(in.getIncarnation()),
          get(in.getDevices()),
          {WorkerId(in.getFirstNeighbour()), WorkerId(in.getEndOfNeighbours())},
          in.hasMovedAt() ? std::optional(get(in.getMovedAt())) : std::nullopt};
}

node::Health get(capnp::List<wire::Vitals>::Reader in) {
  node::Health health;
  for (auto one : in) {
    health.workers.push_back({WorkerId(one.getWorker()), one.getSilentSeconds(),
                              one.getProcessBytes(), one.getSuperstep()});
  }
  return health;
}

NodeMessage get(wire::NodeMessage::Reader in) {
  using Kind = wire::NodeMessage;
  switch (in.which()) {
    case Kind::JOIN:
      return node::Join{get(in.getJoin().getBuild()), get(in.getJoin().getName()),
                        in.getJoin().getPid(), in.getJoin().getLaunched()};
    case Kind::READY:
      return node::Ready{get(in.getReady().getTrouble()), get(in.getReady().getDevices())};
    case Kind::SPAWNED:
      return node::Spawned{ProcessId(in.getSpawned().getProcess()), in.getSpawned().getPid()};
    case Kind::LINKED: return node::Linked{get(in.getLinked())};
    case Kind::EXITED:
      return node::Exited{ProcessId(in.getExited().getProcess()), get(in.getExited().getFailure()),
                          get(in.getExited().getOutput())};
    case Kind::UNREACHABLE:
      return node::Unreachable{get(in.getUnreachable().getFrom()),
                               get(in.getUnreachable().getTo())};
    case Kind::LEAVING: return node::Leaving{};
    case Kind::WELCOME:
      return node::Welcome{get(in.getWelcome().getSetup()), get(in.getWelcome().getKey())};
    case Kind::SPAWN: return get(in.getSpawn());
    case Kind::KILL: return node::Kill{ProcessId(in.getKill())};
    case Kind::DISMISSAL:
      return node::Dismissal{get_enum(in.getDismissal().getKind(), node::Dismissal::Kind::kFailed),
                             get(in.getDismissal().getReason())};
    case Kind::BEAT: return node::Beat{};
    case Kind::HEALTH: return get(in.getHealth());
  }
  refuse("it is an unknown message of a node");
}

Envelope get(wire::Envelope::Reader in) {
  switch (in.which()) {
    case wire::Envelope::HELLO: return get(in.getHello());
    case wire::Envelope::DIRECTORY: return get(in.getDirectory());
    case wire::Envelope::ORDERS: return get(in.getOrders());
    case wire::Envelope::REPORTS: return get(in.getReports());
    case wire::Envelope::LETTER: return get(in.getLetter());
    case wire::Envelope::SHARED_LETTER: return get(in.getSharedLetter());
    case wire::Envelope::CANNOT_MAP: return CannotMap{get(in.getCannotMap())};
    case wire::Envelope::ATTEMPT_FAILED: return get(in.getAttemptFailed());
    case wire::Envelope::QUIT: return Quit{};
    case wire::Envelope::NODE: return get(in.getNode());
  }
  refuse("it is of an unknown kind");
}

}  // namespace

Envelope decode(std::span<const char> bytes) {
  const kj::ArrayPtr words(reinterpret_cast<const capnp::word*>(bytes.data()),
                           bytes.size() / sizeof(capnp::word));
  // No part is read more than a few times, so this stops only a message that points into itself.
  const capnp::ReaderOptions options{.traversalLimitInWords = 8 * words.size()};
  try {
    capnp::FlatArrayMessageReader message(words, options);
    return get(message.getRoot<wire::Envelope>());
  } catch (const kj::Exception& error) {
    refuse(error.getDescription().cStr());
  }
}

}  // namespace understudy::engine
