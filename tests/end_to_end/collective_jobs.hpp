// Jobs that check collectives from the inside, and throw FatalError where a promise is broken.
#pragma once

#include <array>
#include <bit>
#include <chrono>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "tests/end_to_end/api_jobs.hpp"
#include "understudy/actor.hpp"

namespace understudy::testing {

/// Makes `kCalls` collective calls of every kind in each superstep. Each value that it passes
/// depends on all that it has received before, and so does its result.
struct Collector : Actor<Tag> {
  static constexpr int kCalls = 12;

  Parameter<int> steps{this, "steps", 6, "Supersteps to run"};
  Parameter<int> length{this, "length", 3, "Of the arrays"};
  Parameter<int> pause{this, "pause", 0, "Milliseconds that worker 0 spends between two calls"};
  Parameter<std::string> mistake{this, "mistake", "", "What worker 1 does wrong in superstep 2"};
  State<std::uint64_t> hash{this, "hash"};
  Gauge depth{this, "depth"};

  void superstep(Step& step) override {
    require(inbox().size() == (step.number() == 0 ? 0U : 1U), "a superstep's last messages arrive");
    const std::uint64_t shared = reduce(step);
    if (worker() == 0) std::this_thread::sleep_for(std::chrono::milliseconds(*pause));
    if (step.number() == 2 && worker() == 1 && !blunder(step)) return;
    gather(step, shared);
    trade(step);
    depth.set(1.0 / static_cast<double>(step.number() + 1));
    if (step.number() + 1 < *steps) send(neighbour(1), Tag{step.number(), worker()});
    step.halt();
  }

  void finish(Output& output) override {
    output.write("hash", std::vector<std::int64_t>{worker()},
                 std::vector{static_cast<std::int64_t>(*hash >> 12U)});
  }

 private:
  void absorb(std::uint64_t value) { *hash = (*hash ^ value) * 0x9e3779b97f4a7c15U + worker(); }
  int neighbour(int apart) const { return (worker() + apart + workers()) % workers(); }

  std::uint64_t reduce(Step& step) {
    const auto in_order = [](std::uint64_t a, std::uint64_t b) { return 31 * a + b; };
    const std::uint64_t shared = step.all_reduce(*hash, in_order);
    std::uint64_t expected = 0;
    for (const std::uint64_t other : step.all_gather(*hash)) expected = in_order(expected, other);
    require(shared == expected, "an operator is applied in the order of the workers");
    require(step.all_reduce(worker(), Step::kMax) == workers() - 1, "the greatest value");
    require(step.all_reduce(worker() + 0.5, Step::kMin) == 0.5, "the least value");

    const auto salt = static_cast<std::int64_t>(shared % 1000);
    std::vector<double> terms(*length);
    for (int i = 0; i < *length; ++i) terms[i] = Chatter::term(worker(), salt, i);
    step.all_reduce(std::span(terms));
    for (int i = 0; i < *length; ++i) {
      double sum = Chatter::term(0, salt, i);
      for (int w = 1; w < workers(); ++w) sum += Chatter::term(w, salt, i);
      require(terms[i] == sum, "an array is summed in the order of the workers");
      absorb(std::bit_cast<std::uint64_t>(sum));
    }
    return shared;
  }

  void gather(Step& step, std::uint64_t shared) {
    const auto run_of = [&](int w) { return std::vector(w * *length / workers(), shared + w); };
    std::vector<std::uint64_t> joined;
    for (int w = 0; w < workers(); ++w) std::ranges::copy(run_of(w), std::back_inserter(joined));
    const std::vector<std::uint64_t> own = run_of(worker());
    require(step.all_gather(std::span(own)) == joined, "arrays of any length are joined in order");
    const std::vector<std::string> names = step.all_gather(std::string(worker(), 'x'));
    require(std::ssize(names) == workers() && std::ssize(names.back()) == workers() - 1,
            "any storable type is gathered");

    const int from = static_cast<int>(step.number() % workers());
    absorb(step.broadcast(*hash, from));
    std::vector<std::uint64_t> copy(*length, shared + worker());
    step.broadcast(std::span(copy), from);
    require(copy == std::vector(*length, shared + from), "an array is broadcast in place");
  }

  void trade(Step& step) {
    send_to_all(Tag{step.number(), worker()});
    step.sync();
    int sender = 0;
    for (const Tag& tag : inbox()) require(tag.sender == sender++, "sync delivers by sender");
    require(sender == workers(), "sync delivers all that was sent, and nothing else");

    const std::vector run(*length, Tag{static_cast<std::int64_t>(*hash), worker()});
    send(neighbour(1), run);
    step.sync({neighbour(-1), neighbour(1)});
    require(inbox().size() == run.size(), "sync(peers) delivers what the peers have sent");
    for (const Tag& tag : inbox()) absorb(tag.superstep + tag.sender);
    step.sync({});
    require(inbox().empty(), "an inbox lasts until the next sync");
  }

  // Returns whether to go on with the superstep.
  bool blunder(Step& step) {
    std::vector<double> values(*length + 1);
    if (*mistake == "other-call") step.all_reduce(std::span(values));
    if (*mistake == "throw") throw FatalError("the solver diverged");
    if (*mistake == "hang" && !std::filesystem::exists("hung")) {
      std::ofstream("hung") << "once";
      std::this_thread::sleep_for(std::chrono::hours(1));
    }
    if (*mistake == "dice") absorb(std::random_device()());
    return *mistake != "early-end";
  }
};

/// All workers make one call, and worker 1 makes it with other arguments.
struct Disagreeing : Actor<int> {
  Parameter<std::string> about{this, "about", "", "What differs"};

  void superstep(Step& step) override {
    const bool odd = worker() == 1;
    std::vector<float> values(odd ? 100'000 : 5);
    if (*about == "length") step.all_reduce(std::span(values));
    if (*about == "type" && odd) static_cast<void>(step.all_reduce(1));
    if (*about == "type" && !odd) static_cast<void>(step.all_reduce(1.0F));
    if (*about == "operator") {
      static_cast<void>(odd ? step.all_reduce(1, Step::kMax) : step.all_reduce(1));
    }
    if (*about == "source") static_cast<void>(step.broadcast(1, odd ? 1 : 0));
    if (*about == "broadcast-length") step.broadcast(std::span(values), 0);
    if (*about == "peers") odd ? step.sync({2}) : step.sync({});
    if (*about == "receiver" && odd) send(2, 7);
    if (*about == "receiver") step.sync({});
    if (*about == "recording") step.record([&] { step.sync(); });
    step.halt();
  }
};

/// Averages over the workers that are left. Worker 1 fails for good in superstep 2.
struct Averager : Actor<> {
  State<std::vector<std::int64_t>> present{this, "present"};
  State<std::vector<int>> grid{this, "grid"};

  bool tolerates_lost_workers() const override { return true; }

  void superstep(Step& step) override {
    std::vector<int> ones(600'000, 1);
    step.all_reduce(std::span(ones));
    const Block<2> block(*this, {2, 30});
    if (step.number() == 0) grid->assign(block.cells(), worker() + 1);
    block.exchange_halo(step, std::span(*grid));
    require(worker() != 0 || (*grid)[block.at(0, block.size(1))] == 2,
            "a halo keeps the last values of a dropped worker");
    if (step.number() == 2 && worker() == 1) throw TransientError("the sensor is gone");
    const std::vector<int> others = step.all_gather(worker());
    require(std::ranges::count(ones, ones[0]) == std::ssize(ones), "a sum is whole");
    present->insert(present->end(), {ones[0], std::ssize(others)});
    if (step.number() == 3) step.halt();
  }

  void finish(Output& output) override {
    std::vector<std::int64_t> ids(present->size());
    std::iota(ids.begin(), ids.end(), 0);
    if (worker() == 0) output.write("present", ids, *present);
  }
};

/// Sends more batches than one record can list, while loading and in a superstep.
struct Scatterer : Actor<int> {
  static constexpr int kBatches = 70'000;
  static constexpr std::size_t kRun = 520;

  void load(Loading& loading) override {
    for (int at = 0; at < kBatches; ++at) {
      const int to = at % 3 == 0 ? Loading::kEveryone : workers() - 1 - worker();
      std::memcpy(loading.send(to, sizeof at).data(), &at, sizeof at);
    }
    int next = 0;
    for (const ReceivedBatch& batch : loading.exchange()) {
      if (batch.sender != workers() - 1 - worker()) continue;
      require(batch.bytes.size() == sizeof next &&
                  std::memcmp(batch.bytes.data(), &next, sizeof next) == 0,
              "batches keep their bounds and their order");
      ++next;
    }
    require(next == kBatches, "every batch arrives");
  }

  bool reload(Reloading& /*reloading*/) override { return true; }

  void superstep(Step& step) override {
    step.halt();
    for (int at = 0; at < kBatches / 2 && step.number() == 0 && worker() == 0; ++at) {
      send_to_all(std::vector(kRun, at));
    }
    if (step.number() == 0) return;
    std::size_t seen = 0;
    bool in_order = true;
    for (const int at : inbox())
      in_order = static_cast<std::size_t>(at) == seen++ / kRun && in_order;
    require(in_order && seen == kRun * kBatches / 2, "every run of messages arrives, in order");
  }

  void finish(Output& output) override { output.write_row({"worker"}, worker()); }
};

/// Checks every cell of the halos of grids of one to three dimensions, and counts the own cells.
struct Halos : Actor<> {
  Parameter<int> size{this, "size", 7, "Cells along the first dimension"};
  Parameter<int> width{this, "width", 1, "Of the halo"};
  State<std::int64_t> cells{this, "cells"};

  // Each superstep has another set of periodic dimensions.
  void superstep(Step& step) override {
    check<1>(step);
    check<2>(step);
    check<3>(step);
    if (step.number() == 7) step.halt();
  }

  void finish(Output& output) override {
    if (worker() == 0) output.write("cells", std::vector<std::int64_t>{0}, std::vector{*cells});
  }

 private:
  static constexpr std::int64_t kOutside = -1;

  template <std::size_t N>
  void check(Step& step) {
    std::array<std::size_t, N> grid{};
    std::array<bool, N> periodic{};
    for (std::size_t d = 0; d < N; ++d) {
      grid[d] = *size + d;
      periodic[d] = (step.number() >> d) % 2 != 0;
    }
    const Block<N> block(*this, grid, *width, periodic);
    std::vector<std::int64_t> values(block.cells(), kOutside);
    std::vector<std::int64_t> expected = values;
    std::int64_t own_cells = 0;
    for (std::size_t at = 0; at < block.cells(); ++at) {
      bool own = true;
      bool inside = true;
      std::int64_t number = 0;
      for (std::size_t d = 0; d < N; ++d) {
        const auto along = static_cast<std::int64_t>(block.size(d));
        const auto whole = static_cast<std::int64_t>(grid[d]);
        const std::int64_t index =
            static_cast<std::int64_t>(at / block.stride(d)) % (along + 2L * *width) - *width;
        const std::int64_t global = static_cast<std::int64_t>(block.first(d)) + index;
        own = own && index >= 0 && index < along;
        inside = inside && (periodic[d] || (global >= 0 && global < whole));
        number = number * whole + (global + whole) % whole;
      }
      if (own) values[at] = number;
      if (inside) expected[at] = number;
      own_cells += own ? 1 : 0;
    }
    block.exchange_halo(step, std::span(values));
    require(values == expected, "a halo holds the neighbours' cells, with edges and corners");
    *cells += step.all_reduce(own_cells);
  }
};

/// One long superstep, in which the workers take turns to keep the others waiting for a moment.
struct Turns : Actor<> {
  void superstep(Step& step) override {
    for (int turn = 0; turn < 2000; ++turn) {
      if (turn % workers() == worker()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
      step.sync();
    }
    step.halt();
  }
};

}  // namespace understudy::testing
