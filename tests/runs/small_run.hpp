// A small job, run with its workers in the test's own process.
#pragma once

#include <fstream>
#include <functional>
#include <string>
#include <vector>

#include "runs/launch/run.hpp"
#include "tests/support/temporary_folder.hpp"
#include "understudy/actor.hpp"

namespace understudy::testing {

/// In each of six supersteps a worker adds what it hears to its total, and passes that on.
class Relay final : public Actor<std::int64_t> {
 public:
  Relay() { start_.set_companions(extras_of); }

  /// Called by worker 0 at the end of loading, with -1, and in each superstep.
  static inline std::function<void(std::int64_t superstep)> on_step;

  void load(Loading& /*loading*/) override {
    std::ifstream(start_.path()) >> *total_;
    if (on_step && worker() == 0) on_step(-1);
  }

  void superstep(Step& step) override {
    if (on_step && worker() == 0) on_step(step.number());
    if (*snapshots_) finish(step.snapshot());
    for (const std::int64_t heard : inbox()) *total_ += heard;
    if (step.number() == 5) return step.halt();
    send((worker() + 1) % workers(), *total_ + worker());
  }

  void finish(Output& output) override {
    const std::int64_t id = worker();
    output.write("total", {&id, 1}, std::span<const std::int64_t>(&*total_, 1));
    output.to(copy_).write_row({"total"}, *total_);
    detail::OutputAccess::count(output, "totals", *total_);
  }

 private:
  static std::vector<std::string> extras_of(const std::string& path) { return {path + ".extra"}; }

  Input start_{this, "start", "The first total"};
  Parameter<bool> snapshots_{this, "snapshots", false, "Write one in each superstep"};
  NamedOutput copy_{this, "copy", "The totals alone"};
  State<std::int64_t> total_{this, "total"};
};

struct SmallRun {
  /// From 3 and 3, the totals go 7 6, 14 13, 28 27, 56 55, 112 111.
  static constexpr const char* kResult = "0\t112\n1\t111\n";

  SmallRun() { request.options.recovery.interval = engine::EverySupersteps{2}; }
  ~SmallRun() { Relay::on_step = nullptr; }

  engine::RunEnd run(engine::FileSystem& files = engine::real_file_system()) {
    engine::EventStream stream([this](const std::string& line) { events += line + "\n"; });
    engine::StopSwitch stop;
    events.clear();
    return engine::run(request, files, stream, stop);
  }

  std::string output() const { return read_text(request.output); }

  TemporaryFolder folder;
  engine::RunRequest request{.job = detail::job_type<Relay>(),
                             .inputs = {{"start", folder.write("start", "3")}},
                             .output = folder / "out.tsv",
                             .workers = 2,
                             .processes = 0,
                             .threads = 1,
                             .run_folder = folder / "run"};
  std::string events;
};

inline bool contains(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

inline std::size_t count_entries(const std::filesystem::path& folder) {
  return std::distance(std::filesystem::directory_iterator(folder), {});
}

}  // namespace understudy::testing
