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
