# What a worker process is told as it starts. See process_setup.hpp.
@0xd94b7c2e81f6a357;

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("understudy::engine::wire");

struct ProcessSetup {
  struct Bytes {
    present @0 :Bool;
    value @1 :UInt64;
  }
  struct Cluster {
    nodes @0 :UInt32;
    joinTimeout @1 :Float64;
  }

  process @0 :UInt32;
  incarnation @1 :UInt32;
  parentPid @2 :Int32;
  parentFd @3 :Int32;
  keyFd @4 :Int32;
  sharedStatusFd @5 :Int32;
  crashFd @6 :Int32;

  workers @7 :UInt32;
  processes @8 :UInt32;
  threads @9 :UInt32;
  transport @10 :UInt8;
  recoveryMode @11 :UInt8;
  heartbeatTimeout @12 :Float64;
  superstepTimeout @13 :Float64;  # 0: none

  run @14 :UInt64;
  runFolder @15 :Data;
  faults @16 :List(Data);
  jobDescription @17 :Data;
  devices @18 :List(Int32);
  logFolder @19 :Data;

  cluster @20 :Cluster;  # null: none
  node @21 :UInt32;
  parentProcess @22 :UInt32;
  listenHost @25 :Data;
  firstPort @26 :UInt16;
  lastPort @27 :UInt16;
  rootHost @28 :Data;
  grace @29 :Float64;  # 0: none
  outputFolder @30 :Data;

  workingFolder @31 :Data;
  lease @32 :Data;
  scratchFolder @33 :Data;
  deviceModel @34 :Data;

  wrap @35 :Data;
  logFd @23 :Int32;
  logMemoryBytes @24 :Bytes;
}
