// Jobs that each make one mistake which the test kit must find, and some that only seem to.
#pragma once

#include <chrono>
#include <vector>

#include "kernels/threads.hpp"
#include "tests/runs/check/jobs.hpp"

namespace understudy::testing {

inline std::int64_t nanoseconds() {
  return std::chrono::steady_clock::now().time_since_epoch().count();
}

/// Worker 1 keeps a number from superstep 2 and sends it in superstep 5.
struct ForgetsMember : Actor<int> {
  int number = 0;
  void superstep(Step& step) override {
    if (step.number() == 2 && worker() == 1) number = 7;
    if (step.number() == 5) send(0, number);
    if (step.number() == 6) step.halt();
  }
};

/// Only worker 1 uses the static, so the job is right as long as its process lives.
struct KeepsStatic : Actor<int> {
  static inline int number = 0;
  void superstep(Step& step) override {
    if (worker() == 1 && step.number() == 0) number = 7;
    if (worker() == 1 && step.number() == 2) send(0, number);
    if (step.number() == 3) step.halt();
  }
};
struct ServedKeepsStatic : KeepsStatic {};

/// Every replay from a checkpoint differs, so the engine rolls all workers back.
struct ForgetsWhatItSends : Actor<int> {
  int sent = 0;
  void superstep(Step& step) override {
    if (step.number() == 3) return step.halt();
    send(0, ++sent);
  }
};

struct ForgetsWhatFeedsState : Ring {
  int factor = 0;
  void superstep(Step& step) override {
    if (step.number() == 0) factor = 2;
    if (step.number() == 3) *total *= factor;
    Ring::superstep(step);
  }
};

struct ForgetsWhatItReports : Actor<> {
  int steps = 0;
  void superstep(Step& step) override {
    ++steps;
    if (step.number() == 3) step.halt();
  }
  void finish(Output& output) override { output.result("steps", steps); }
};

struct ForgetsWhatItWritesAside : ForgetsWhatItReports {
  NamedOutput aside{this, "a/side.x", ""};
  void finish(Output& output) override { output.to(aside).write_row({"steps"}, steps); }
};

struct ForgetsWhatItSnapshots : ForgetsWhatItReports {
  void superstep(Step& step) override {
    ForgetsWhatItReports::superstep(step);
    step.snapshot().write_row({"steps"}, steps);
  }
};

struct ForgetsWhatItLoaded : Actor<> {
  std::vector<int> data;
  void load(Loading& /*loading*/) override { data = {1, 2, 3}; }
  void superstep(Step& step) override {
    if (data.at(2) == step.number()) step.halt();
  }
};

/// After a restore it would never halt.
struct ForgetsWhenToHalt : Actor<> {
  bool started = false;
  void superstep(Step& step) override {
    started = started || step.number() == 0;
    if (started && step.number() >= 3) step.halt();
  }
};

struct ReloadsWrongly : Ring {
  Constant<int> bonus{this, "bonus"};
  void load(Loading& loading) override {
    loading.exchange();
    bonus.set(1);
  }
  bool reload(Reloading& /*reloading*/) override { return true; }
  void finish(Output& output) override { output.result("bonus", *bonus); }
};

struct SendsTheClock : Ring {
  void superstep(Step& step) override {
    if (step.number() == 2 && worker() == 2) send(0, nanoseconds());
    Ring::superstep(step);
  }
};

struct CountsThreads : Ring {
  void superstep(Step& step) override {
    if (step.number() == 1) *total += engine::kernel_threads();
    Ring::superstep(step);
  }
};

struct RecordsTheClock : Ring {
  void superstep(Step& step) override {
    if (step.number() < *rounds) send(0, step.record(nanoseconds) % 1'000'003);
    Ring::superstep(step);
  }
};

struct RecordsTheClockAndForgets : RecordsTheClock {
  std::int64_t sent = 0;
  void superstep(Step& step) override {
    if (step.number() < *rounds) send(0, ++sent);
    RecordsTheClock::superstep(step);
  }
};

/// One state differs in every run, but nothing depends on it.
struct TimesItself : Ring {
  State<std::int64_t> began{this, "began"};
  void prepare() override { *began = nanoseconds(); }
};

}  // namespace understudy::testing
