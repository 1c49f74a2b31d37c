#include "messages/protocol/envelope.hpp"

#include "messages/protocol/codec.hpp"
#include "messages/protocol/wire.capnp.h"

namespace understudy::engine {

constexpr FailureKind last_of(FailureKind /*any*/) { return FailureKind::kLimitReached; }
constexpr auto last_of(RollbackNeeded::Reason /*any*/) {
  return RollbackNeeded::Reason::kNotDeterministic;
}
namespace node {
constexpr Dismissal::Kind last_of(Dismissal::Kind /*any*/) { return Dismissal::Kind::kFailed; }
}  // namespace node

// In this namespace, a name without `engine::` or `node::` is the schema's.
namespace wire {

inline void require_known(bool is_known) {
  if (!is_known) throw KJ_EXCEPTION(FAILED, "it is of an unknown kind");
}

template <class T>
void fields(Maybe::Builder message, const std::optional<T>& number) {
  message.setPresent(number.has_value());
  if constexpr (std::is_integral_v<T>) message.setValue(number.value_or(0));
  if constexpr (!std::is_integral_v<T>) message.setValue(number.value_or(T()).value);
}

template <class T>
void fields(Maybe::Reader message, std::optional<T>& number) {
  if (message.getPresent()) number.emplace(message.getValue());
}

template <class M>
void fields(M message, Ref<M, WorkerId> worker, Ref<M, std::uint32_t> count) {
  WIRE_FIELD(Worker, worker);
  WIRE_FIELD(Count, count);
}

template <class M, class Value>
void fields(M message, Ref<M, std::string> name, Value& value) {
  WIRE_FIELD(Name, name);
  WIRE_FIELD(Value, value);
}

template <class M>
void fields(M message, Ref<M, engine::Address> address) {
  WIRE_FIELD(Worker, address.worker);
  WIRE_FIELD(Attempt, address.attempt);
}

// Commands to workers.

template <class M>
void fields(M message, Ref<M, engine::Release> release) {
  WIRE_FIELD(Round, release.header.round);
  WIRE_FIELD(Phase, release.header.phase);
  WIRE_FIELD(Superstep, release.header.superstep);
  WIRE_FIELD(Expected, release.expected);
  WIRE_FIELD(Checkpoint, release.checkpoint);
  WIRE_FIELD(Stop, release.stop);
  WIRE_FIELD(Committed, release.committed);
  WIRE_FIELD(ReplayFrom, release.replay_from);
  WIRE_FIELD(Digest, release.digest);
  WIRE_FIELD(Recorded, release.recorded);
  WIRE_FIELD(Repeats, release.repeats);
}

template <class M>
void fields(M message, Ref<M, engine::Start> start) {
  WIRE_FIELD(Epoch, start.epoch);
  WIRE_FIELD(Checkpoint, start.checkpoint);
  WIRE_FIELD(Releases, start.releases);
}

template <class M>
void fields(M message, Ref<M, engine::WorkerCommand> command) {
  WIRE_FIELD(To, command.to);
  require_known(WIRE_CASE(Start, command.body, engine::Start) ||
                WIRE_CASE(Release, command.body, engine::Release) ||
                WIRE_CASE(AttemptTableChanged, command.body, engine::AttemptTableChanged));
}

/// Objects that several commands point to. Each is sent once, and the commands hold its index.
template <class T>
struct SharedObjects {
  std::uint32_t index_of(const std::shared_ptr<const T>& object) {
    const auto [entry, is_new] = indices.try_emplace(object.get(), objects.size());
    if (is_new) objects.push_back(object);
    return entry->second;
  }
  std::shared_ptr<const T> at(std::uint32_t index) const {
    KJ_REQUIRE(index < objects.size(), "a command names a part that the message lacks");
    return objects[index];
  }

  std::vector<std::shared_ptr<const T>> objects;
  std::map<const T*, std::uint32_t> indices;
};

template <class M>
void fields(M message, Ref<M, engine::WorkerCommands> commands) {
  SharedObjects<AttemptTable> tables;
  SharedObjects<std::vector<std::string>> contributions;
  const auto transfer_shared = [&] {
    WIRE_FIELD(AttemptTables, tables.objects);
    WIRE_FIELD(Contributions, contributions.objects);
  };
  const auto link_release = [&](auto encoded, auto& release) {
    auto& shared = release.header.contributions;
    if constexpr (Builder<M>) encoded.setContributions(contributions.index_of(shared));
    if constexpr (!Builder<M>) shared = contributions.at(encoded.getContributions());
  };
  WIRE_FIELD(List, commands.list);
  if (!Builder<M>) transfer_shared();
  auto list = message.getList();
  for (unsigned i = 0; i < list.size(); ++i) {
    auto& command = commands.list[i];
    if constexpr (Builder<M>) list[i].setAttemptTable(tables.index_of(command.attempt_table));
    if constexpr (!Builder<M>) command.attempt_table = tables.at(list[i].getAttemptTable());
    if (auto* release = std::get_if<engine::Release>(&command.body)) {
      link_release(list[i].getRelease(), *release);
    } else if (auto* start = std::get_if<engine::Start>(&command.body)) {
      auto releases = list[i].getStart().getReleases();
      for (unsigned j = 0; j < releases.size(); ++j) link_release(releases[j], start->releases[j]);
    }
  }
  if (Builder<M>) transfer_shared();
}

// Statuses from workers.

template <class M>
void fields(M message, Ref<M, engine::Part> part) {
  WIRE_FIELD(Output, part.output);
  WIRE_FIELD(File, part.file);
  WIRE_FIELD(Bytes, part.bytes);
  WIRE_FIELD(Checksum, part.checksum);
  WIRE_FIELD(Rows, part.rows);
  WIRE_FIELD(Columns, part.columns);
  WIRE_FIELD(Types, part.types);
  WIRE_FIELD(Width, part.width);
}

template <class M>
void fields(M message, Ref<M, engine::WorkerOutput> output) {
  WIRE_FIELD(Parts, output.parts);
  WIRE_FIELD(Results, output.results);
  WIRE_FIELD(Counts, output.counts);
}

template <class M>
void fields(M message, Ref<M, engine::AttemptStats> stats) {
  WIRE_FIELD(Computed, stats.computed);
  WIRE_FIELD(Replayed, stats.replayed);
  WIRE_FIELD(RestoreSeconds, stats.restore_seconds);
  WIRE_FIELD(ReplaySeconds, stats.replay_seconds);
  WIRE_FIELD(ComputeSeconds, stats.compute_seconds);
  WIRE_FIELD(SentBytes, stats.sent_bytes);
  WIRE_FIELD(LoggedBytes, stats.logged_bytes);
  WIRE_FIELD(ProcessBytes, stats.process_bytes);
  WIRE_FIELD(StateBytes, stats.state_bytes);
  WIRE_FIELD(CheckpointSeconds, stats.checkpoint_seconds);
  WIRE_FIELD(BusySeconds, stats.busy_seconds);
  WIRE_FIELD(Counts, stats.counts);
}

template <class M>
void fields(M message, Ref<M, engine::Arrival> arrival) {
  WIRE_FIELD(Round, arrival.round);
  WIRE_FIELD(Sent, arrival.sent);
  WIRE_FIELD(Halt, arrival.summary.halt);
  WIRE_FIELD(Contribution, arrival.summary.contribution);
  WIRE_FIELD(Digest, arrival.summary.digest);
  WIRE_FIELD(ChangingBytes, arrival.summary.changing_bytes);
  WIRE_FIELD(ConstantBytes, arrival.summary.constant_bytes);
  WIRE_FIELD(Notes, arrival.summary.notes);
  WIRE_FIELD(Output, arrival.summary.output);
  WIRE_FIELD(Stats, arrival.summary.stats);
  WIRE_FIELD(Recorded, arrival.summary.recorded);
  WIRE_FIELD(Quiet, arrival.summary.quiet);
  WIRE_FIELD(Relay, arrival.summary.relay);
  WIRE_FIELD(LoggedBytes, arrival.logged_bytes);
  WIRE_FIELD(LogError, arrival.log_error);
}

template <class M>
void fields(M message, Ref<M, engine::CheckpointWritten> written) {
  WIRE_FIELD(Round, written.round);
  WIRE_FIELD(Files, written.files);
  WIRE_FIELD(Bytes, written.bytes);
  WIRE_FIELD(Seconds, written.seconds);
  WIRE_FIELD(Error, written.error);
}

template <class M>
void fields(M message, Ref<M, engine::RollbackNeeded> need) {
  WIRE_FIELD(Reason, need.reason);
  WIRE_FIELD(Detail, need.detail);
}

template <class M>
void fields(M message, Ref<M, engine::WorkerStatus> status) {
  WIRE_FIELD(From, status.from);
  require_known(WIRE_CASE(Arrival, status.body, engine::Arrival) ||
                WIRE_CASE(CheckpointWritten, status.body, engine::CheckpointWritten) ||
                WIRE_CASE(RollbackNeeded, status.body, engine::RollbackNeeded));
}

// Messages between workers.

template <class M>
void fields(M message, Ref<M, engine::Delivery> delivery) {
  WIRE_FIELD(Sequence, delivery.sequence);
  WIRE_FIELD(Channel, delivery.batch.channel);
  if constexpr (Builder<M>) {
    const std::span<const std::byte> bytes = delivery.batch.payload.bytes();
    message.setPayload({reinterpret_cast<const kj::byte*>(bytes.data()), bytes.size()});
  } else {
    const capnp::Data::Reader bytes = message.getPayload();
    delivery.batch.payload =
        Payload::copy_of(std::as_bytes(std::span(bytes.begin(), bytes.size())));
  }
}

template <class M>
void fields(M message, Ref<M, engine::PeerMessage> peer) {
  WIRE_FIELD(Epoch, peer.epoch);
  WIRE_FIELD(From, peer.from);
  WIRE_FIELD(To, peer.to);
  WIRE_FIELD(Mailbox, peer.mailbox);
  require_known(WIRE_CASE(Delivery, peer.body, engine::Delivery) ||
                WIRE_CASE(Receipt, peer.body, engine::Receipt, .count) ||
                WIRE_CASE(Request, peer.body, engine::Request, .count) ||
                WIRE_CASE(Gone, peer.body, engine::Gone));
}

template <class M>
void fields(M message, Ref<M, engine::SharedLocation> location) {
  WIRE_FIELD(Pid, location.pid);
  WIRE_FIELD(Fd, location.fd);
  WIRE_FIELD(Inode, location.inode);
  WIRE_FIELD(Offset, location.offset);
  WIRE_FIELD(Size, location.size);
}

template <class M>
void fields(M message, Ref<M, engine::SharedPeerMessage> shared) {
  WIRE_FIELD(PeerMessage, shared.peer_message);
  WIRE_FIELD(Location, shared.location);
  KJ_REQUIRE(message.getPeerMessage().isDelivery(), "it shares memory but delivers nothing");
}

// Messages between processes and nodes.

template <class M>
void fields(M message, Ref<M, engine::Endpoint> endpoint) {
  WIRE_FIELD(Process, endpoint.process);
  WIRE_FIELD(Incarnation, endpoint.incarnation);
  WIRE_FIELD(Port, endpoint.port);
  WIRE_FIELD(Host, endpoint.host);
  WIRE_FIELD(Node, endpoint.node);
}

template <class M>
void fields(M message, Ref<M, engine::Hello> hello) {
  WIRE_FIELD(From, hello.from);
  WIRE_FIELD(To, hello.to);
  WIRE_FIELD(Answer, hello.answer);
}

template <class M>
void fields(M message, Ref<M, engine::Place> place) {
  WIRE_FIELD(Phase, place.phase);
  WIRE_FIELD(Superstep, place.superstep);
}

template <class M>
void fields(M message, Ref<M, engine::Failure> failure) {
  WIRE_FIELD(Kind, failure.kind);
  WIRE_FIELD(Cause, failure.cause);
  WIRE_FIELD(Place, failure.place);
  WIRE_FIELD(Culprit, failure.culprit);
  WIRE_FIELD(StackTrace, failure.stack_trace);
}

template <class M>
void fields(M message, Ref<M, engine::AttemptFailed> failed) {
  WIRE_FIELD(Address, failed.address);
  WIRE_FIELD(Failure, failed.failure);
  WIRE_FIELD(Output, failed.output);
}

template <class M>
void fields(M message, Ref<M, node::Join> join) {
  WIRE_FIELD(Build, join.build);
  WIRE_FIELD(Name, join.name);
  WIRE_FIELD(Pid, join.pid);
  WIRE_FIELD(Launched, join.launched);
}

template <class M>
void fields(M message, Ref<M, node::Ready> ready) {
  WIRE_FIELD(Error, ready.error);
  WIRE_FIELD(Devices, ready.devices);
}

template <class M>
void fields(M message, Ref<M, node::Spawned> spawned) {
  WIRE_FIELD(Process, spawned.process);
  WIRE_FIELD(Pid, spawned.pid);
}

template <class M>
void fields(M message, Ref<M, node::Exited> exited) {
  WIRE_FIELD(Process, exited.process);
  WIRE_FIELD(Failure, exited.failure);
  WIRE_FIELD(Output, exited.output);
}

template <class M>
void fields(M message, Ref<M, node::Unreachable> dial) {
  WIRE_FIELD(From, dial.from);
  WIRE_FIELD(To, dial.to);
}

template <class M>
void fields(M message, Ref<M, node::Welcome> welcome) {
  WIRE_FIELD(Setup, welcome.setup);
  WIRE_FIELD(Key, welcome.key);
}

template <class M>
void fields(M message, Ref<M, node::Spawn> spawn) {
  WIRE_FIELD(Process, spawn.process);
  WIRE_FIELD(Incarnation, spawn.incarnation);
  WIRE_FIELD(Devices, spawn.devices);
  WIRE_FIELD(FirstNeighbour, spawn.neighbours.first);
  WIRE_FIELD(EndOfNeighbours, spawn.neighbours.end);
  WIRE_FIELD(MovedAt, spawn.moved_at);
}

template <class M>
void fields(M message, Ref<M, node::Dismissal> dismissal) {
  WIRE_FIELD(Kind, dismissal.kind);
  WIRE_FIELD(Reason, dismissal.reason);
}

template <class M>
void fields(M message, Ref<M, node::WorkerHealth> health) {
  WIRE_FIELD(Worker, health.worker);
  WIRE_FIELD(SilentSeconds, health.silent_seconds);
  WIRE_FIELD(ProcessBytes, health.process_bytes);
  WIRE_FIELD(Superstep, health.superstep);
}

template <class M>
void fields(M message, Ref<M, engine::NodeMessage> any) {
  require_known(
      WIRE_CASE(Join, any, node::Join) || WIRE_CASE(Ready, any, node::Ready) ||
      WIRE_CASE(Spawned, any, node::Spawned) || WIRE_CASE(Linked, any, node::Linked, .endpoint) ||
      WIRE_CASE(Exited, any, node::Exited) || WIRE_CASE(Unreachable, any, node::Unreachable) ||
      WIRE_CASE(Leaving, any, node::Leaving) || WIRE_CASE(Welcome, any, node::Welcome) ||
      WIRE_CASE(Spawn, any, node::Spawn) || WIRE_CASE(Kill, any, node::Kill, .process) ||
      WIRE_CASE(Dismissal, any, node::Dismissal) || WIRE_CASE(Beat, any, node::Beat) ||
      WIRE_CASE(Health, any, node::Health, .workers));
}

template <class M>
void fields(M message, Ref<M, engine::Envelope> any) {
  require_known(WIRE_CASE(Hello, any, engine::Hello) ||
                WIRE_CASE(Directory, any, engine::Directory, .endpoints) ||
                WIRE_CASE(Commands, any, engine::WorkerCommands) ||
                WIRE_CASE(Statuses, any, engine::WorkerStatuses, .list) ||
                WIRE_CASE(PeerMessage, any, engine::PeerMessage) ||
                WIRE_CASE(SharedPeerMessage, any, engine::SharedPeerMessage) ||
                WIRE_CASE(CannotMap, any, engine::CannotMap, .location) ||
                WIRE_CASE(AttemptFailed, any, engine::AttemptFailed) ||
                WIRE_CASE(Quit, any, engine::Quit) || WIRE_CASE(Node, any, engine::NodeMessage));
}

}  // namespace wire

std::vector<char> encode(const Envelope& envelope) {
  return codec::encode<wire::Envelope, std::vector<char>>(envelope);
}

Envelope decode(std::span<const char> bytes) {
  return codec::decode<wire::Envelope, Envelope>(std::as_bytes(bytes),
                                                 "a message from another process cannot be read");
}

}  // namespace understudy::engine
