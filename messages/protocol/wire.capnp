# The messages between the processes of a run. Each struct mirrors the C++ struct of the same name
# in this folder, which explains its fields. Hello, Join and Dismissal may only gain fields, since
# they are exchanged before the root has checked that both ends are the same build.
# Strings are Data, since users' text need not be UTF-8.
@0xc3a1e0b7d5f29c41;

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("understudy::engine::wire");

struct Address {
  worker @0 :UInt32;
  attempt @1 :UInt32;
}

struct Maybe {
  present @0 :Bool;
  value @1 :UInt64;
}

struct Position {
  epoch @0 :UInt64;
  round @1 :UInt64;
  place @2 :Place;
}

struct RoundHeader {
  round @0 :UInt64;
  phase @1 :UInt8;
  superstep @2 :UInt64;
  contributions @3 :List(Data);
}

struct Control {
  version @0 :UInt64;
  released @1 :UInt64;
  checkpoint @2 :Bool;
  stop @3 :Bool;
  pause @4 :Bool;
  checkpointOpen @5 :Bool;
  committed @6 :Maybe;
  replayFrom @7 :UInt64;
  nextSnapshot @8 :UInt64;
  nextJournal @9 :UInt64;
  hold @10 :Bool;
}

struct PausePlan {
  every @0 :UInt64;
  supersteps @1 :List(UInt64);
  logBudgetBytes @2 :UInt64;
  checkpointsSaveMemory @3 :Bool;
}

struct RecordedCalls {
  round @0 :UInt64;
  results @1 :List(Data);
}

struct Start {
  epoch @0 :UInt64;
  header @1 :RoundHeader;
  checkpoint @2 :List(Data);  # null if there is none
  view @3 :UInt64;
  reached @4 :Position;
  recoveredAt @5 :UInt64;
  recorded @6 :List(RecordedCalls);
  pauses @7 :PausePlan;
  control @8 :Control;
  firstNeighbour @9 :UInt32;
  endOfNeighbours @10 :UInt32;
  workersBefore @11 :UInt32;
  threads @12 :UInt32;
  reportsRestored @13 :Bool;
}

struct WorkerCommand {
  to @0 :Address;
  attemptTable @1 :UInt32;  # an index into WorkerCommands.attemptTables
  union {
    start @2 :Start;
    control @3 :Control;
  }
}

struct WorkerCommands {
  list @0 :List(WorkerCommand);
  attemptTables @1 :List(List(UInt32));
}

struct Part {
  output @0 :Data;
  file @1 :Data;
  bytes @2 :UInt64;
  checksum @3 :UInt64;
  rows @4 :UInt64;
  columns @5 :List(Data);
  types @6 :Data;
  width @7 :UInt64;
}

struct WorkerOutput {
  struct Result {
    name @0 :Data;
    value @1 :Float64;
  }

  struct Count {
    name @0 :Data;
    value @1 :Int64;
  }

  parts @0 :List(Part);
  results @1 :List(Result);
  counts @2 :List(Count);
}

struct GaugeSeries {
  count @0 :UInt64;
  last @1 :Float64;
  stride @2 :UInt64;
  values @3 :List(Float64);
}

struct Gauge {
  name @0 :Data;
  value @1 :GaugeSeries;
}

struct AttemptStats {
  computed @0 :UInt64;
  replayed @1 :UInt64;
  restoreSeconds @2 :Float64;
  replaySeconds @3 :Float64;
  computeSeconds @4 :Float64;
  sentBytes @5 :UInt64;
  loggedBytes @6 :UInt64;
  processBytes @7 :UInt64;
  stateBytes @8 :List(WorkerOutput.Count);
  checkpointSeconds @9 :Float64;
  busySeconds @10 :Float64;
  counts @11 :List(WorkerOutput.Count);
  gauges @12 :List(Gauge);
  collectives @13 :UInt64;
}

struct Progress {
  serial @0 :UInt64;
  position @1 :Position;
  waiting @2 :Bool;
  changingBytes @3 :UInt64;
  constantBytes @4 :UInt64;
  stats @5 :AttemptStats;
}

struct Journal {
  position @0 :Position;
  notes @1 :List(Data);
  recorded @2 :List(Data);
}

struct Arrival {
  next @0 :RoundHeader;
  view @1 :UInt64;
  required @2 :Bool;
  loggedBytes @3 :UInt64;
  wantsCheckpoint @4 :Bool;
  snapshot @5 :WorkerOutput;
  progress @6 :Progress;
}

struct Finished {
  view @0 :UInt64;
  output @1 :WorkerOutput;
  progress @2 :Progress;
}

struct CheckpointWritten {
  round @0 :UInt64;
  files @1 :List(Data);
  bytes @2 :UInt64;
  seconds @3 :Float64;
  error @4 :Data;
}

struct RollbackNeeded {
  reason @0 :UInt8;
  detail @1 :Data;
}

struct WorkerStatus {
  from @0 :Address;
  union {
    arrival @1 :Arrival;
    progress @4 :Progress;
    journal @5 :Journal;
    finished @6 :Finished;
    logFailed @7 :Data;
    restored @8 :Void;
    checkpointWritten @2 :CheckpointWritten;
    rollbackNeeded @3 :RollbackNeeded;
  }
}

struct Batch {
  channel @0 :UInt32;
  payload @1 :Data;
}

struct Delivery {
  piece @0 :UInt32;
  pieces @1 :UInt32;
  head @2 :Data;
  batches @3 :List(Batch);
  receivers @4 :List(UInt8);
}

struct Request {
  first @0 :UInt32;
  count @1 :UInt32;
  token @2 :UInt32;
  subscribes @3 :Bool;
}

struct PeerMessage {
  epoch @0 :UInt64;
  from @1 :Address;
  to @2 :Address;
  round @3 :UInt64;
  union {
    delivery @4 :Delivery;
    request @5 :Request;
    pending @6 :UInt32;
    gone @7 :Void;
  }
}

struct Endpoint {
  process @0 :UInt32;
  incarnation @1 :UInt32;
  port @2 :UInt16;
  host @3 :Data;
  node @4 :UInt32;
}

struct Hello {
  from @0 :Endpoint;
  to @1 :UInt32;
  answer @2 :Bool;
}

struct Place {
  phase @0 :UInt8;
  superstep @1 :UInt64;
}

struct Failure {
  kind @0 :UInt8;
  cause @1 :Data;
  place @2 :Place;
  culprit @3 :Maybe;
  stackTrace @4 :Data;
  reached @5 :Position;
}

struct AttemptFailed {
  address @0 :Address;
  failure @1 :Failure;
  output @2 :Data;
}

struct WorkerHealth {
  worker @0 :UInt32;
  silentSeconds @1 :Float64;
  processBytes @2 :UInt64;
  superstep @3 :UInt64;
}

struct NodeMessage {
  union {
    join :group {
      build @0 :Data;
      name @1 :Data;
      pid @2 :Int32;
      launched @27 :Bool;
    }
    dismissal :group {
      kind @3 :UInt8;
      reason @4 :Data;
    }
    ready :group {
      error @5 :Data;
      devices @6 :List(Int32);
      cores @28 :UInt32;
    }
    spawned :group {
      process @7 :UInt32;
      pid @8 :Int32;
    }
    linked @9 :Endpoint;
    exited :group {
      process @10 :UInt32;
      failure @11 :Failure;
      output @12 :Data;
    }
    unreachable :group {
      from @13 :Endpoint;
      to @14 :Endpoint;
    }
    leaving @15 :Void;
    welcome :group {
      setup @16 :Data;
      key @17 :Data;
    }
    spawn :group {
      process @18 :UInt32;
      incarnation @19 :UInt32;
      devices @20 :List(Int32);
      # Without these, join.launched would lie elsewhere than other builds expect.
      unused21 @21 :UInt32;
      unused22 @22 :UInt32;
      movedAt @23 :Place;  # null if it has not moved
    }
    kill :group {
      process @24 :UInt32;
      leaves @29 :Bool;
    }
    beat @25 :Void;
    health @26 :List(WorkerHealth);
  }
}

struct Envelope {
  union {
    hello @0 :Hello;
    directory @1 :List(Endpoint);
    commands @2 :WorkerCommands;
    statuses @3 :List(WorkerStatus);
    peerMessage @4 :PeerMessage;
    unused5 @5 :Void;  # These two keep `node` where every build looks for it.
    unused6 @6 :Void;
    attemptFailed @7 :AttemptFailed;
    quit @8 :Void;
    node @9 :NodeMessage;
  }
}
