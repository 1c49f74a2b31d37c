# What a worker process is told as it starts. See process_setup.hpp.
@0xd94b7c2e81f6a357;

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("understudy::engine::wire");

struct ProcessSetup {
  process @0 :UInt32;
  incarnation @1 :UInt32;
  rootPid @2 :Int32;
  rootPort @3 :UInt16;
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
}
