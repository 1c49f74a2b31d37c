// Small jobs for the end-to-end tests. They talk to a test through files in the current folder:
//
//   hold-PLACE          while it exists, workers wait at "load", "mapped", "finish" or that
//   superstep held-PLACE-WORKER   made by a worker that waits there trace               if it
//   exists, gets "worker superstep pid" for every superstep computed strikes             gets one
//   byte each time that --bug strikes

#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <random>
#include <thread>

#include "tests/end_to_end/api_jobs.hpp"
#include "tests/end_to_end/collective_jobs.hpp"
#include "understudy/actor.hpp"
#include "understudy/main.hpp"

namespace {

using std::filesystem::exists;

constexpr std::uint64_t mix(std::uint64_t state, std::uint64_t value) {
  state = (state ^ value) * 0x9e3779b97f4a7c15U;
  return state ^ (state >> 29U);
}

void append(const std::string& file, const std::string& text) {
  std::ofstream(file, std::ios::app) << text;
}

[[gnu::noinline]] void crash_in_job_code() {
  std::raise(SIGSEGV);
  append("strikes", "survived");
}

template <class Message>
class Probed : public understudy::Actor<Message> {
 public:
  void load(understudy::Loading& /*loading*/) final {
    begin();
    pass("load");
  }

  void prepare() final { pass("prepare"); }

  void superstep(understudy::Step& step) final {
    const std::string number = std::to_string(step.number());
    if (exists("trace")) {
      append("trace", std::to_string(this->worker()) + " " + number + " " +
                          std::to_string(::getpid()) + "\n");
    }
    if (*snapshots_ != 0 && step.number() % *snapshots_ == 0) write(step.snapshot());
    pass(number);
    std::this_thread::sleep_for(std::chrono::milliseconds(*pause_));
    const bool last = step.number() + 1 >= *steps_;
    compute(step.number(), last);
    if (last) step.halt();
  }

  void finish(understudy::Output& output) final {
    write(output);
    output.result("first_writer", this->worker());
    pass("finish");
  }

 protected:
  void pass(const std::string& place) {
    if (exists("hold-" + place)) append("held-" + place + "-" + std::to_string(this->worker()), "");
    while (exists("hold-" + place)) std::this_thread::sleep_for(std::chrono::milliseconds(2));
    const bool buggy = (*bug_workers_ >> this->worker() & 1U) != 0;
    if (bug_->empty() || !buggy || place != *bug_at_) return;
    if (exists("strikes") && std::filesystem::file_size("strikes") >= *bug_times_) return;
    append("strikes", "x");
    strike(*bug_);
  }

 private:
  virtual void begin() {}
  virtual void compute(std::int64_t superstep, bool last) = 0;
  virtual std::vector<std::int64_t> results() = 0;

  void write(understudy::Output& output) {
    const std::vector<std::int64_t> values = results();
    std::vector<std::int64_t> ids;
    while (ids.size() < values.size()) ids.push_back(this->worker() * values.size() + ids.size());
    output.write("value", ids, values);
    output.to(grid_).write_array(values, values.size());
  }

  static void strike(const std::string& bug) {
    std::fputs("last words\n", stderr);
    if (bug == "transient") throw understudy::TransientError("the service is busy");
    if (bug == "fatal") throw understudy::FatalError("the model diverged");
    if (bug == "input") throw understudy::InputError("data.txt", 12, "no \xff number");
    if (bug == "throw") throw std::out_of_range("index 9 of 3");
    if (bug == "exit") std::_Exit(3);
    if (bug == "segfault") crash_in_job_code();
    while (bug == "hang") ::pause();
  }

  template <class T>
  using Parameter = understudy::Parameter<T>;
  Parameter<int> steps_{
      this, "steps", 12, "Supersteps to run", {1, 1'000'000}, understudy::kChangeable};
  Parameter<int> pause_{this, "pause", 0, "Milliseconds that a superstep lasts"};
  Parameter<int> snapshots_{this, "snapshots", 0, "Supersteps between snapshots"};
  understudy::NamedOutput grid_{this, "grid", "One row for each worker"};
  Parameter<std::string> bug_{this, "bug", "", "What goes wrong"};
  Parameter<std::string> bug_at_{this, "bug-at", "5", "Where it does"};
  Parameter<std::uint64_t> bug_workers_{this, "bug-workers", 2, "On which workers, as bits"};
  Parameter<std::uint64_t> bug_times_{this, "bug-times", 1'000'000, "How often"};
};

struct Padded {
  std::uint8_t cell;
  std::uint64_t value;
  std::uint16_t sender;
};

/// Its result depends on every message, on their order, on an aggregate and on all of its state.
class Mixer final : public Probed<Padded> {
 public:
  static constexpr const char* kSummary = "Hashes all that it hears";

 private:
  void begin() override {
    std::vector<std::uint64_t> table(*table_size_);
    std::uint64_t state = worker();
    for (std::uint64_t& entry : table) entry = state = mix(state, 1);
    table_.set(std::move(table));
    cells_->resize(*cell_count_, worker());
  }

  void compute(std::int64_t superstep, bool last) override {
    std::vector<std::uint64_t>& cells = *cells_;
    for (const Padded& message : inbox()) {
      std::uint64_t& cell = cells[message.cell % cells.size()];
      cell = mix(cell, message.value + message.sender);
    }
    cells[0] = mix(cells[0], std::hash<double>()(*total_) + (*table_)[superstep % table_->size()]);
    total_.add(1 / static_cast<double>(cells[0] | 1U));
    for (int to = 0; to < workers() && !last; ++to) {
      for (int index = 0; index < *messages_; ++index) send_one(to, index);
    }
  }

  void send_one(int to, int index) {
    Padded message;
    std::memset(&message, noise_, sizeof message);
    message.cell = static_cast<std::uint8_t>(index);
    message.value = mix((*cells_)[index % cells_->size()], index);
    message.sender = static_cast<std::uint16_t>(worker());
    send(to, message);
  }

  std::vector<std::int64_t> results() override { return {cells_->begin(), cells_->end()}; }

  understudy::Parameter<int> messages_{this, "messages", 20, "To each worker in each superstep"};
  understudy::Parameter<int> cell_count_{this, "cells", 8, "Rows of each worker", {1, 1'000'000}};
  understudy::Parameter<int> table_size_{this, "table", 64, "Constant values", {1, 1'000'000}};
  Constant<std::vector<std::uint64_t>> table_{this, "constants"};
  State<std::vector<std::uint64_t>> cells_{this, "state"};
  Sum<double> total_{this, "total"};
  /// Fills the padding of messages, and differs from attempt to attempt.
  int noise_ = static_cast<int>(std::random_device()() % 256);
};

/// Not deterministic: workers hand each other coins at random. They own a million each on average.
class Gambler final : public Probed<std::int64_t> {
  void compute(std::int64_t /*superstep*/, bool last) override {
    for (const std::int64_t gift : inbox()) *coins_ += gift;
    std::random_device dice;
    for (int to = 0; to < workers() && !last; ++to) {
      const std::int64_t gift = dice();
      *coins_ -= gift;
      send(to, gift);
    }
  }

  std::vector<std::int64_t> results() override { return {*coins_}; }

  State<std::int64_t> coins_{this, "coins", 1'000'000};
};

/// Counts the random points that fall in a circle. What it hears does not enter its result.
class MonteCarlo final : public Probed<int> {
  bool tolerates_lost_workers() const override { return true; }

  void compute(std::int64_t superstep, bool last) override {
    std::mt19937_64 random(mix(worker() + 1, mix(superstep, 1)));
    std::uniform_real_distribution<double> unit;
    for (int point = 0; point < 100; ++point) {
      const std::array place{unit(random), unit(random)};
      *hits_ += place[0] * place[0] + place[1] * place[1] < 1 ? 1 : 0;
    }
    if (!last) send((worker() + 1) % workers(), worker());
  }

  std::vector<std::int64_t> results() override { return {*hits_}; }

  State<std::int64_t> hits_{this, "hits"};
};

/// Adds `rate` times the length of its input to a total in each superstep.
class Meter final : public Probed<int> {
  void begin() override { *length_ = measure(); }

  void compute(std::int64_t superstep, bool /*last*/) override {
    if (superstep == *read_again_) *length_ = measure();
    *total_ += *rate_ * *length_;
    std::cout << std::string(*prints_, 'x') << std::flush;
  }

  std::int64_t measure() {
    if (!text_.given() && !*careless_) return 1;
    const auto lines = text_.lines(Input::kWhole);
    pass("mapped");
    std::int64_t length = 0;
    for (const auto& line : lines) length += std::ssize(line.text);
    return length;
  }

  std::vector<std::int64_t> results() override { return {*total_}; }

  Input text_{this, "text", "What is measured", Input::kOptional};
  understudy::Parameter<int> rate_{this, "rate", 1, "The factor", kChangeable};
  understudy::Parameter<int> read_again_{this, "read-again", -1,
                                         "A superstep that reads the input"};
  understudy::Parameter<int> prints_{this, "prints", 0, "Bytes of output in each superstep"};
  understudy::Parameter<bool> careless_{this, "careless", false, "Read an input that is not given"};
  State<std::int64_t> length_{this, "length"};
  State<std::int64_t> total_{this, "total"};
};

}  // namespace

int main(int argc, char** argv) {
  if (::secure_getenv("ONLY_MIXER") != nullptr) return understudy::main<Mixer>(argc, argv);
  using namespace understudy::testing;
  return understudy::main<Mixer, Gambler, MonteCarlo, Meter, Chatter, Caller, Collector,
                          Disagreeing, Averager, Scatterer, Halos, Turns>(argc, argv);
}
