// Jobs that check the API's promises from the inside, and throw FatalError where one is broken.
#pragma once

#include <filesystem>
#include <fstream>
#include <map>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "understudy/actor.hpp"

namespace understudy::testing {

inline void require(bool holds, const char* promise) {
  if (!holds) throw FatalError(std::string("broken: ") + promise);
}

struct Tag {
  std::int64_t superstep;
  int sender;
};

/// Uses two types of message and every collective at once, in every superstep.
struct Chatter : Actor<int, Tag> {
  static constexpr int kLast = 5;
  static constexpr int kRun = 3000;

  Parameter<int> length{this, "length", 3, "Of the arrays"};
  Parameter<std::optional<int>> slacker{this, "slacker", {}, "A worker that adds no array"};
  ArraySum<double> sum{this, "sum"};
  ArrayMax<int> most{this, "most"};
  Gather<std::string> names{this, "names"};
  Sum<int> present{this, "present"};
  Random random{this};
  Counter heard{this, "heard"};
  State<std::map<int, std::vector<std::uint64_t>>> drawn{this, "drawn"};

  // Sums of these depend on their order.
  static double term(int worker, std::int64_t superstep, int index) {
    return (worker % 2 == 0 ? 1e15 : -1e15) / (worker + 1) +
           0.1 * static_cast<double>(index + superstep);
  }

  void check_collectives(std::int64_t superstep) const {
    require(*present == workers(), "an aggregate counts every worker once");
    require((*most).size() == 2 && (*most)[0] == workers() - 1 && (*most)[1] == 0,
            "the greatest of arrays");
    require((*sum).size() == static_cast<std::size_t>(*length), "an array keeps its length");
    for (int i = 0; i < *length; ++i) {
      double expected = 0;
      for (int w = 0; w < workers(); ++w) expected += term(w, superstep, i);
      require((*sum)[i] == expected, "arrays are folded in the order of the workers");
    }
    std::vector<std::string> expected;
    for (int w = 1; w < workers(); ++w) expected.insert(expected.end(), {"", std::string(w, 'x')});
    require(*names == expected, "a gather is ordered by worker");
  }

  void check_messages(std::int64_t superstep) const {
    std::vector<int> expected(kRun + 3);
    std::iota(expected.begin(), expected.end(), 0);
    require(inbox().size() == expected.size() * workers(), "every message arrives once");
    int sender = 0;
    for (const Tag& tag : inbox<Tag>()) {
      require(tag.superstep == superstep && tag.sender == sender, "an inbox is ordered by sender");
      std::vector<int> got(inbox().from(sender).size());
      inbox().from(sender++).copy_to(got.data());
      require(got == expected, "single messages, runs and broadcasts keep their order");
    }
    require(sender == workers(), "each type has an inbox of its own");
  }

  void talk(std::int64_t superstep) {
    std::vector<int> run(kRun);
    std::iota(run.begin(), run.end(), 1);
    for (int to = 0; to < workers(); ++to) send(to, 0);
    send_to_all(run);
    for (int to = 0; to < workers(); ++to) send(to, std::vector{kRun + 1, kRun + 2});
    send_to_all(Tag{superstep, worker()});
  }

  void superstep(Step& step) override {
    if (step.number() > 0) {
      check_collectives(step.number() - 1);
      check_messages(step.number() - 1);
    }
    std::vector<double> terms(*length);
    for (int i = 0; i < *length; ++i) terms[i] = term(worker(), step.number(), i);
    if (*slacker != worker()) sum.add(terms);
    heard.add(static_cast<std::int64_t>(inbox<Tag>().size()));
    most.add(std::vector{worker(), -worker()});
    present.add(1);
    if (worker() > 0) {
      names.add("");
      names.add(std::string(worker(), 'x'));
    }
    (*drawn)[static_cast<int>(step.number())] = {random.stream()(7).bits(),
                                                 random.stream(1)(7).bits()};
    step.halt();
    if (step.number() < kLast) talk(step.number());
  }

  void finish(Output& output) override {
    check_collectives(kLast);
    if (worker() != workers() - 1) return;
    std::vector<std::int64_t> values;
    for (const auto& [superstep, pair] : *drawn)
      values.insert(values.end(), pair.begin(), pair.end());
    std::vector<std::int64_t> ids(values.size());
    std::iota(ids.begin(), ids.end(), 0);
    output.write("drawn", ids, values);
  }
};

/// Asks the outside world for a new number in every superstep, and adds a byte to `calls` each
/// time.
struct Caller : Actor<> {
  Parameter<int> refusals{this, "refusals", 0, "How many calls fail first"};
  State<std::int64_t> total{this, "total"};
  Sum<std::int64_t> answers{this, "answers"};

  void superstep(Step& step) override {
    *total += *answers;
    const auto answer = step.record([&] {
      std::ofstream("calls", std::ios::app) << '.';
      if (static_cast<int>(std::filesystem::file_size("calls")) <= *refusals)
        throw TransientError("busy");
      return std::to_string(std::random_device()());
    });
    answers.add(std::stoll(answer));
    step.log("asked");
    if (step.number() == 5) step.halt();
  }

  void finish(Output& output) override {
    output.write("total", std::vector<std::int64_t>{worker()}, std::vector{*total});
  }
};

}  // namespace understudy::testing
