#include "messages/protocol/envelope.hpp"

#include "messages/protocol/codec.hpp"
#include "messages/protocol/wire.capnp.h"

namespace understudy::engine {

constexpr FailureKind last_of(FailureKind /*any*/) { return FailureKind::kLimitReached; }
constexpr auto last_of(RollbackNeeded::Reason /*any*/) { return RollbackNeeded::Reason::kMismatch; }
namespace node {
constexpr Dismissal::Kind last_of(Dismissal::Kind /*any*/) { return Dismissal::Kind::kFailed; }
}  // namespace node

// In this namespace, a name without `engine::` or `node::` is the schema's.
namespace wire {

inline void require_known(bool is_known) {
  if (!is_known) throw KJ_EXCEPTION(FAILED, "it is of an unknown kind");
}

template <class M>
void fields(M message, Ref<M, Round> round, Ref<M, std::vector<std::string>> results) {
  WIRE_FIELD(Round, round);
  WIRE_FIELD(Results, results);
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

template <class M>
void fields(M message, Ref<M, engine::Place> place) {
  WIRE_FIELD(Phase, place.phase);
  WIRE_FIELD(Superstep, place.superstep);
}

template <class M>
void fields(M message, Ref<M, engine::Position> position) {
  WIRE_FIELD(Epoch, position.epoch);
  WIRE_FIELD(Round, position.round);
  WIRE_FIELD(Place, position.place);
}

template <class M>
void fields(M message, Ref<M, engine::RoundHeader> header) {
  WIRE_FIELD(Round, header.round);
  WIRE_FIELD(Phase, header.phase);
  WIRE_FIELD(Superstep, header.superstep);
  WIRE_FIELD(Contributions, header.contributions);
}

// Commands to workers.

template <class M>
void fields(M message, Ref<M, engine::Control> control) {
  WIRE_FIELD(Version, control.version);
  WIRE_FIELD(Released, control.released);
  WIRE_FIELD(Checkpoint, control.checkpoint);
  WIRE_FIELD(Stop, control.stop);
  WIRE_FIELD(Hold, control.hold);
  WIRE_FIELD(Pause, control.pause);
  WIRE_FIELD(CheckpointOpen, control.checkpoint_open);
  WIRE_FIELD(Committed, control.committed);
  WIRE_FIELD(ReplayFrom, control.replay_from);
  WIRE_FIELD(NextSnapshot, control.next_snapshot);
  WIRE_FIELD(NextJournal, control.next_journal);
}

template <class M>
void fields(M message, Ref<M, engine::PausePlan> plan) {
  WIRE_FIELD(Every, plan.every);
  WIRE_FIELD(Supersteps, plan.supersteps);
  WIRE_FIELD(LogBudgetBytes, plan.log_budget_bytes);
  WIRE_FIELD(CheckpointsSaveMemory, plan.checkpoints_save_memory);
}

template <class M>
void fields(M message, Ref<M, engine::Start> start) {
  WIRE_FIELD(Epoch, start.epoch);
  WIRE_FIELD(Header, start.header);
  WIRE_FIELD(Checkpoint, start.checkpoint);
  WIRE_FIELD(View, start.view);
  WIRE_FIELD(Reached, start.reached);
  WIRE_FIELD(RecoveredAt, start.recovered_at);
  WIRE_FIELD(Recorded, start.recorded);
  WIRE_FIELD(Pauses, start.pauses);
  WIRE_FIELD(Control, start.control);
  WIRE_FIELD(FirstNeighbour, start.hosting.neighbours.first);
  WIRE_FIELD(EndOfNeighbours, start.hosting.neighbours.end);
  WIRE_FIELD(WorkersBefore, start.hosting.workers_before);
  WIRE_FIELD(Threads, start.hosting.threads);
  WIRE_FIELD(ReportsRestored, start.reports_restored);
}

template <class M>
void fields(M message, Ref<M, engine::WorkerCommand> command) {
  WIRE_FIELD(To, command.to);
  require_known(WIRE_CASE(Start, command.body, engine::Start) ||
                WIRE_CASE(Control, command.body, engine::Control));
}

using AttemptTables = std::vector<std::shared_ptr<const AttemptTable>>;

inline std::shared_ptr<const AttemptTable> table_at(const AttemptTables& tables,
                                                    std::size_t index) {
  KJ_REQUIRE(index < tables.size(), "a command names a part that the message lacks");
  return tables[index];
}

// An attempt table that several commands share is sent once, and they hold its index.
template <class M>
void fields(M message, Ref<M, engine::WorkerCommands> commands) {
  AttemptTables tables;
  WIRE_FIELD(List, commands.list);
  if (!Builder<M>) WIRE_FIELD(AttemptTables, tables);
  auto list = message.getList();
  for (unsigned i = 0; i < list.size(); ++i) {
    auto& table = commands.list[i].attempt_table;
    if constexpr (Builder<M>) {
      if (tables.empty() || tables.back() != table) tables.push_back(table);
      list[i].setAttemptTable(static_cast<std::uint32_t>(tables.size() - 1));
    } else {
      table = table_at(tables, list[i].getAttemptTable());
    }
  }
  if (Builder<M>) WIRE_FIELD(AttemptTables, tables);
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
void fields(M message, Ref<M, engine::GaugeSeries> series) {
  WIRE_FIELD(Count, series.count);
  WIRE_FIELD(Last, series.last);
  WIRE_FIELD(Stride, series.stride);
  WIRE_FIELD(Values, series.values);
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
  WIRE_FIELD(Gauges, stats.gauges);
  WIRE_FIELD(Collectives, stats.collectives);
}

template <class M>
void fields(M message, Ref<M, engine::Progress> progress) {
  WIRE_FIELD(Serial, progress.serial);
  WIRE_FIELD(Position, progress.position);
  WIRE_FIELD(Waiting, progress.waiting);
  WIRE_FIELD(ChangingBytes, progress.changing_bytes);
  WIRE_FIELD(ConstantBytes, progress.constant_bytes);
  WIRE_FIELD(Stats, progress.stats);
}

template <class M>
void fields(M message, Ref<M, engine::Journal> journal) {
  WIRE_FIELD(Position, journal.position);
  WIRE_FIELD(Notes, journal.notes);
  WIRE_FIELD(Recorded, journal.recorded);
}

template <class M>
void fields(M message, Ref<M, engine::Arrival> arrival) {
  WIRE_FIELD(Next, arrival.next);
  WIRE_FIELD(View, arrival.view);
  WIRE_FIELD(Required, arrival.required);
  WIRE_FIELD(LoggedBytes, arrival.logged_bytes);
  WIRE_FIELD(WantsCheckpoint, arrival.wants_checkpoint);
  WIRE_FIELD(Snapshot, arrival.snapshot);
  WIRE_FIELD(Progress, arrival.progress);
}

template <class M>
void fields(M message, Ref<M, engine::Finished> finished) {
  WIRE_FIELD(View, finished.view);
  WIRE_FIELD(Output, finished.output);
  WIRE_FIELD(Progress, finished.progress);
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
  require_known(WIRE_CASE(Progress, status.body, engine::Progress) ||
                WIRE_CASE(Journal, status.body, engine::Journal) ||
                WIRE_CASE(Arrival, status.body, engine::Arrival) ||
                WIRE_CASE(Finished, status.body, engine::Finished) ||
                WIRE_CASE(LogFailed, status.body, engine::LogFailed, .error) ||
                WIRE_CASE(Restored, status.body, engine::Restored) ||
                WIRE_CASE(CheckpointWritten, status.body, engine::CheckpointWritten) ||
                WIRE_CASE(RollbackNeeded, status.body, engine::RollbackNeeded));
}

// Messages between workers.

template <class M>
void fields(M message, Ref<M, engine::Batch> batch) {
  WIRE_FIELD(Channel, batch.channel);
  WIRE_FIELD(Payload, batch.payload);
}

template <class M>
void fields(M message, Ref<M, engine::Delivery> delivery) {
  WIRE_FIELD(Piece, delivery.piece);
  WIRE_FIELD(Pieces, delivery.pieces);
  WIRE_FIELD(Head, delivery.head);
  WIRE_FIELD(Batches, delivery.batches);
  WIRE_FIELD(Receivers, delivery.receivers);
}

template <class M>
void fields(M message, Ref<M, engine::Request> request) {
  WIRE_FIELD(First, request.first);
  WIRE_FIELD(Count, request.count);
  WIRE_FIELD(Token, request.token);
  WIRE_FIELD(Subscribes, request.subscribes);
}

template <class M>
void fields(M message, Ref<M, engine::PeerMessage> peer) {
  WIRE_FIELD(Epoch, peer.epoch);
  WIRE_FIELD(From, peer.from);
  WIRE_FIELD(To, peer.to);
  WIRE_FIELD(Round, peer.round);
  require_known(WIRE_CASE(Delivery, peer.body, engine::Delivery) ||
                WIRE_CASE(Request, peer.body, engine::Request) ||
                WIRE_CASE(Pending, peer.body, engine::Pending, .token) ||
                WIRE_CASE(Gone, peer.body, engine::Gone));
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
void fields(M message, Ref<M, engine::Failure> failure) {
  WIRE_FIELD(Kind, failure.kind);
  WIRE_FIELD(Cause, failure.cause);
  WIRE_FIELD(Place, failure.place);
  WIRE_FIELD(Culprit, failure.culprit);
  WIRE_FIELD(StackTrace, failure.stack_trace);
  WIRE_FIELD(Reached, failure.reached);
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
  WIRE_FIELD(Cores, ready.cores);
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
  WIRE_FIELD(MovedAt, spawn.moved_at);
}

template <class M>
void fields(M message, Ref<M, node::Kill> kill) {
  WIRE_FIELD(Process, kill.process);
  WIRE_FIELD(Leaves, kill.leaves);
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
      WIRE_CASE(Spawn, any, node::Spawn) || WIRE_CASE(Kill, any, node::Kill) ||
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
