// One job as its author builds it three times. Edition 1 has a bug. Edition 2 fixes it, and adds a
// parameter, a state, a counter and an optional input. Edition 3 also changes a state.

#include <chrono>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <thread>

#include "understudy/actor.hpp"
#include "understudy/main.hpp"

namespace {

struct Ledger {
  std::int64_t total = 0;
#if EDITION == 3
  std::int64_t spare = 0;
#endif
};

struct Tally : understudy::Actor<std::int64_t> {
#if EDITION > 1
  Parameter<int> unused{this, "unused", 0, "New in this edition"};
#endif
  Input start{this, "start", "The first total"};
#if EDITION > 1
  Input notes{this, "notes", "New in this edition", Input::kOptional};
  State<int> stride{this, "stride", 3};
  Counter strides{this, "strides"};
#endif
  Parameter<int> steps{
      this, "steps", 10, "Supersteps; 0 takes them from the input", {0, 1'000'000}};
  Parameter<std::string> bug{this, "bug", "", "crash or throw, on worker 1 in superstep 7"};
  Parameter<int> load_bytes{this, "load-bytes", 0, "Of the messages to the next worker"};
  Parameter<std::string> nodes{this, "nodes", "", "Named like an option of run"};
  Counter rounds{this, "rounds \"<b>\\"};
  Counter heard{this, "heard"};
  State<Ledger> ledger{this, "ledger"};
  Sum<std::int64_t> everyone{this, "everyone"};
  ArraySum<std::int64_t> wide{this, "wide"};

  std::string first_line() const {
    const auto lines = start.lines(Input::kWhole);
    return std::string((*lines.begin()).text);
  }

  void before_run(Launch& launch) override {
    if (first_line() == "skip") return launch.skip("there is nothing new");
    if (first_line() == "refuse") throw understudy::InputError("the start is unfit");
    if (first_line().starts_with("see ")) launch.set(start, first_line().substr(4));
    if (*steps == 0) launch.set(steps, std::stoi(first_line()));
    launch.expect_supersteps(*steps);
  }

  void load(Loading& /*loading*/) override { ledger->total = std::stoi(first_line()) + worker(); }

  // Each attempt of worker 1 tells how many files it finds in its folders, and leaves one more.
  void prepare() override {
    if (worker() != 1 || !std::filesystem::exists("folders")) return;
    for (const std::string& folder : {temporary_folder(), lasting_folder()}) {
      const auto count = std::distance(std::filesystem::directory_iterator(folder), {});
      std::ofstream(folder + "/" + std::to_string(count)) << "x";
      std::ofstream("folders", std::ios::app) << count << ' ';
    }
  }

  void superstep(Step& step) override {
    for (const std::int64_t value : inbox())
      ledger->total = (ledger->total * 3 + value) % 1'000'003;
    ledger->total += *everyone % 7 + (step.number() > 0 ? (*wide)[5] % 5 : 0);
    heard.add(static_cast<std::int64_t>(inbox().size()));
    rounds.add(1);
#if EDITION > 1
    strides.add(*stride);
#endif
    if (*steps <= 20) step.log("total " + std::to_string(ledger->total));
    if (step.number() == 3) {
      // In one piece, since the workers of a process print at the same time.
      std::cout << "worker " + std::to_string(worker()) + " prints \033[2J<i>\n" << std::flush;
    }
    if (EDITION == 1 && worker() == 1 && step.number() == 7) strike();
    while (worker() == 1 && step.number() == 5 && std::filesystem::exists("hold")) {
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
    everyone.add(ledger->total);
    wide.add(std::vector<std::int64_t>(*steps <= 20 ? 100'000 : 6, ledger->total));
    if (step.number() + 1 == *steps) return step.halt();
    send(worker(), 1);
    send((worker() + 1) % workers(), std::vector<std::int64_t>(1 + *load_bytes / 8, ledger->total));
  }

  [[gnu::noinline]] void strike() const {
    if (*bug == "crash") std::raise(SIGSEGV);
    if (*bug == "throw") {
      throw understudy::FatalError("</pre><script>alert(1)</script> at " +
                                   std::to_string(ledger->total));
    }
  }

  void finish(Output& output) override {
    output.write_row({"total"}, ledger->total);
    if (!nodes->empty()) output.result("nodes", std::stoi(*nodes));
  }
};

}  // namespace

int main(int argc, char** argv) { return understudy::main<Tally>(argc, argv); }
