// Plays the files in scenarios/ and compares what happens with what they say. Lines that begin with
// "> " are commands, and the indented lines below each are its trace. With UNDERSTUDY_REWRITE set,
// the traces are written into the files instead.
//
//   > start NAME=NUMBER...     see `apply`; each worker has a process, and sends to the next
//   > skip TEXT                runs silently until a line of the trace holds the text
//   > show TEXT                the same, with the trace
//   > FAULT WORKER [WORKER]    one of `kFaultNames`

#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "tests/simulator/world.hpp"

namespace understudy::engine::simulation {
namespace {

void apply(Schedule& schedule, const std::string& name, std::uint32_t value) {
  if (name == "seed") {
    schedule.seed = value;
  } else if (name == "workers") {
    schedule.job.workers = value;
  } else if (name == "supersteps") {
    schedule.job.supersteps = value;
  } else if (name == "batches") {
    schedule.job.most_batches = value;
  } else if (name == "deterministic") {
    schedule.job.deterministic = value != 0;
  } else if (name == "window") {
    schedule.options.transport = Transport::kTls;
    schedule.window = {1, value};
  } else if (name == "collectives") {
    schedule.job.collectives.assign(value, JobShape::Collective::kSync);
  } else {
    BOOST_TEST_REQUIRE(name == "checkpoint-every");
    schedule.options.recovery.interval = EverySupersteps{value};
  }
}

class Player {
 public:
  /// Returns the command's trace.
  std::string play(const std::string& command) {
    std::istringstream words(command);
    std::string verb;
    words >> verb >> std::ws;
    trace_.clear();
    if (verb == "start") {
      start(words);
    } else if (verb == "skip" || verb == "show") {
      std::string text;
      std::getline(words, text);
      while (trace_.find(text) == std::string::npos) {
        BOOST_TEST_REQUIRE(!world_->finished(), "the run ended before: " << text);
        world_->step();
      }
    } else {
      strike(verb, words);
    }
    return verb == "skip" ? "" : trace_;
  }

 private:
  void start(std::istream& settings) {
    Schedule schedule;
    std::string name;
    for (std::uint32_t value = 0; std::getline(settings >> std::ws, name, '=') >> value;) {
      apply(schedule, name, value);
    }
    schedule.options.workers = schedule.options.processes = schedule.job.workers;
    world_.emplace(schedule, Trace{[&](const std::string& line) { trace_ += "  " + line + '\n'; }});
  }

  void strike(const std::string& name, std::istream& workers) {
    const auto* fault = std::ranges::find(kFaultNames, name);
    BOOST_TEST_REQUIRE((fault != kFaultNames.end()), "no such command: " << name);
    WorkerId victim;
    WorkerId other;
    workers >> victim.value >> other.value;
    world_->strike(static_cast<Fault>(fault - kFaultNames.begin()), victim, other);
  }

  std::string trace_;
  std::optional<World> world_;
};

BOOST_AUTO_TEST_CASE(the_scenarios_play_as_they_are_written) {
  int played = 0;
  for (const auto& entry : std::filesystem::directory_iterator(UNDERSTUDY_SCENARIOS)) {
    BOOST_TEST_INFO_SCOPE(entry.path());
    Player player;
    std::string written;
    std::string happened;
    std::ifstream file(entry.path());
    for (std::string line; std::getline(file, line);) {
      written += line + '\n';
      if (!line.starts_with("  ")) happened += line + '\n';
      if (line.starts_with("> ")) happened += player.play(line.substr(2));
    }
    if (std::getenv("UNDERSTUDY_REWRITE") != nullptr) {
      std::ofstream(entry.path()) << happened;
    } else {
      BOOST_TEST((happened == written), "it now plays as follows\n" << happened);
    }
    ++played;
  }
  BOOST_TEST(played > 0);
}

}  // namespace
}  // namespace understudy::engine::simulation
