# What a worker process is told as it starts. See process_setup.hpp.
@0xd94b7c2e81f6a357;

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("understudy::engine::wire");

struct ProcessSetup {
  process @0 :UInt32;
  incarnation @1 :UInt32;
  parentPid @2 :Int32;
  parentPort @3 :UInt16;
  keyFd @4 :Int32;
  boardFd @5 :Int32;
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
  drills @16 :List(Text);
  jobDescription @17 :Data;
  devices @18 :List(Int32);
  logFolder @19 :Data;

  nodes @20 :UInt32;  # 0: no cluster
  node @21 :UInt32;
  parentProcess @22 :UInt32;
  firstNeighbour @23 :UInt32;
  endOfNeighbours @24 :UInt32;
  listenHost @25 :Data;
  firstPort @26 :UInt16;
  lastPort @27 :UInt16;
  rootHost @28 :Data;
  grace @29 :Float64;  # 0: none
  joinTimeout @30 :Float64;

  workingFolder @31 :Data;
  lease @32 :Data;
  scratchFolder @33 :Data;
  deviceModel @34 :Data;

  wrap @35 :Data;
  outputFolder @36 :Data;
}
