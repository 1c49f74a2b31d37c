# The records in a run's stored files. Bulk bytes lie outside them, in blocks.
# Strings are Data, since users' names need not be UTF-8.
@0xf1fea3127ea58b7f;

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("understudy::engine::stored");

struct Batch {
  sender @0 :UInt32;
  channel @1 :UInt32;
  size @2 :UInt64;
}

# In the logs of release 1.0.
struct LogEntry {
  round @0 :UInt64;
  batches @1 :List(Batch);
}

struct State {
  name @0 :Data;
  size @1 :UInt64;
  fingerprintLow @2 :UInt64;
  fingerprintHigh @3 :UInt64;
  file @4 :Data;
  section @5 :UInt64;
}

struct CheckpointIndex {
  states @0 :List(State);
  batches @1 :List(Batch);
}

struct LoadNotes {
  size @0 :UInt64;
}

struct Checkpoint {
  round @0 :UInt64;
  phase @1 :UInt8;  # 0 load, 1 compute, 2 finish
  superstep @2 :UInt64;
  contributions @3 :List(Data);
  files @4 :List(List(Data));
}

struct Manifest {
  struct Fact {
    name @0 :Data;
    value @1 :Data;
  }

  struct Input {
    name @0 :Data;
    stamp @1 :Data;
    digest @2 :Data;
  }

  run @0 :UInt64;
  author @1 :UInt64;
  workers @2 :UInt32;
  identity @3 :List(Fact);
  checkpoints @4 :List(Checkpoint);
  declared @5 :List(Fact);
  command @6 :Data;
  revision @7 :UInt16;
  inputs @8 :List(Input);
  portableKey @9 :Data;
  staleSnapshotsFrom @10 :UInt64 = 0xffffffffffffffff;
  workingFolderId @11 :Data;
  finished @12 :Bool;
}

struct ReplayPoint {
  struct Recorded {
    round @0 :UInt64;
    results @1 :List(Data);
  }
  struct Worker {
    dropped @0 :Bool;
    checkpoint @1 :List(Data);
    recorded @2 :List(Recorded);
  }
  epoch @0 :UInt64;
  round @1 :UInt64;
  phase @2 :UInt8;
  superstep @3 :UInt64;
  contributions @4 :List(Data);
  last @5 :UInt64;
  workers @6 :List(Worker);
}

# What release 1.0 stored in place of a ReplayPoint: its message to start each worker. The fields
# that are not read only keep the others in their places.
struct Release1Replay {
  struct Pair {
    worker @0 :UInt32;
    number @1 :UInt32;
  }
  struct Release {
    round @0 :UInt64;
    phase @1 :UInt8;
    superstep @2 :UInt64;
    contributions @3 :UInt32;  # an index into Commands.contributions
    expected @4 :List(Pair);
    checkpoint @5 :Bool;
    stop @6 :Bool;
    committed @7 :AnyPointer;
    replayFrom @8 :UInt64;
    digest @9 :AnyPointer;
    recorded @10 :List(Data);
  }
  struct Start {
    epoch @0 :UInt64;
    checkpoint @1 :List(Data);
    releases @2 :List(Release);
  }
  struct Command {
    to @0 :Pair;
    attemptTable @1 :UInt32;  # an index into Commands.attemptTables
    start @2 :Start;
  }
  struct Commands {
    list @0 :List(Command);
    attemptTables @1 :List(List(UInt32));
    contributions @2 :List(List(Data));
  }
  commands @0 :Commands;
}
