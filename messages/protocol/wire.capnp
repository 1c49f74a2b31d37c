# The messages between the processes of a run. Each struct mirrors the C++ struct of the same name
# in this folder, which explains its fields. Hello, Join and Dismissal may only gain fields, since
# they are exchanged before the root has checked that both ends are the same build. The same holds
# for WorkerCommands, which a failed run stores.
# Strings are Data, since users' text need not be UTF-8.
@0xc3a1e0b7d5f29c41;

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("understudy::engine::wire");

struct Address {
  worker @0 :UInt32;
  attempt @1 :UInt32;
}

struct BatchCount {
  worker @0 :UInt32;
  count @1 :UInt32;
}

struct Maybe {
  present @0 :Bool;
  value @1 :UInt64;
}

struct Release {
  round @0 :UInt64;
  phase @1 :UInt8;
  superstep @2 :UInt64;
  contributions @3 :UInt32;  # an index into WorkerCommands.contributions
  expected @4 :List(BatchCount);
  checkpoint @5 :Bool;
  stop @6 :Bool;
  committed @7 :Maybe;
  replayFrom @8 :UInt64;
  digest @9 :Maybe;
  recorded @10 :List(Data);
  repeats @11 :Bool;
}

struct Start {
  epoch @0 :UInt64;
  checkpoint @1 :List(Data);  # null if there is none
  releases @2 :List(Release);
}

struct WorkerCommand {
  to @0 :Address;
  attemptTable @1 :UInt32;  # an index into WorkerCommands.attemptTables
  union {
    start @2 :Start;
    release @3 :Release;
    attemptTableChanged @4 :Void;
  }
}

struct WorkerCommands {
  list @0 :List(WorkerCommand);
  attemptTables @1 :List(List(UInt32));
  contributions @2 :List(List(Data));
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
}

struct Arrival {
  round @0 :UInt64;
  sent @1 :List(BatchCount);
  halt @2 :Bool;
  contribution @3 :Data;
  digest @4 :Maybe;
  changingBytes @5 :UInt64;
  constantBytes @6 :UInt64;
  notes @7 :List(Data);
  output @8 :WorkerOutput;
  stats @9 :AttemptStats;
  loggedBytes @10 :UInt64;
  logError @11 :Data;
  recorded @12 :List(Data);
  quiet @13 :Bool;
  relay @14 :Bool;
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
    checkpointWritten @2 :CheckpointWritten;
    rollbackNeeded @3 :RollbackNeeded;
  }
}

struct Delivery {
  sequence @0 :UInt32;
  channel @1 :UInt32;
  payload @2 :Data;
}

struct PeerMessage {
  epoch @0 :UInt64;
  from @1 :Address;
  to @2 :Address;
  mailbox @3 :UInt64;
  union {
    delivery @4 :Delivery;
    receipt @5 :UInt32;
    request @6 :UInt32;
    gone @7 :Void;
  }
}

struct SharedLocation {
  pid @0 :Int32;
  fd @1 :Int32;
  inode @2 :UInt64;
  offset @3 :UInt64;
  size @4 :UInt64;
}

struct SharedPeerMessage {
  peerMessage @0 :PeerMessage;
  location @1 :SharedLocation;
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
      firstNeighbour @21 :UInt32;
      endOfNeighbours @22 :UInt32;
      movedAt @23 :Place;  # null if it has not moved
    }
    kill @24 :UInt32;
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
    sharedPeerMessage @5 :SharedPeerMessage;
    cannotMap @6 :SharedLocation;
    attemptFailed @7 :AttemptFailed;
    quit @8 :Void;
    node @9 :NodeMessage;
  }
}
