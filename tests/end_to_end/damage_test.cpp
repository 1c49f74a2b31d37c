// Stored files that are not as they were written give the right result or a clear error.

#include <cstring>

#include "persistence/frame.hpp"
#include "tests/end_to_end/bench.hpp"

namespace understudy::testing {
namespace {

namespace fs = std::filesystem;

const std::string kCommand = kMixer + " --processes 4 --run-dir run";
// Its logs fill several segments, which go to disk at once.
const std::string kSpilling = kMixer + " --messages 20000";
const std::string kSpillingOptions = " --processes 4 --run-dir run --log-memory 1K";
const std::string kInterruptedAfresh = " --fresh --checkpoint-every 2 --fault kill-root:0@9";
const std::vector<std::string> kHarms{"truncate", "empty", "flip", "remove", "foreign"};

void overwrite(const fs::path& file, const std::string& bytes) {
  std::fstream(file, std::ios::in | std::ios::out | std::ios::binary) << bytes;
}

// What another run has stored under the nearest name.
std::string foreign_bytes(const fs::path& file) {
  static Bench other;
  if (!exists(other.folder / "run")) {
    other.run(kMixer + " --messages 20001" + kSpillingOptions + kInterruptedAfresh);
  }
  const auto files = other.files_in("run/" + file.parent_path().filename().string());
  for (const fs::path& candidate : files) {
    if (candidate.filename() == file.filename()) return read_text(candidate);
  }
  return read_text(files.at(0));
}

void harm(const fs::path& file, const std::string& how) {
  std::string bytes = read_text(file);
  const std::size_t place = std::min<std::size_t>(bytes.size() / 2, 500);
  if (how == "truncate") resize_file(file, place);
  if (how == "empty") resize_file(file, 0);
  if (how == "remove") fs::remove(file);
  if (how == "foreign") std::ofstream(file, std::ios::binary) << foreign_bytes(file);
  if (how == "flip") {
    bytes.at(place) ^= 4;
    overwrite(file, bytes);
  }
  if (how == "newer") {
    engine::FileHeader header;
    std::memcpy(&header, bytes.data(), sizeof header);
    ++header.version;
    header.check = header.expected_check();
    overwrite(file, std::string(reinterpret_cast<const char*>(&header), sizeof header));
  }
}

struct Damage : Bench {
  void harm_all(const std::string& place, const std::string& prefix, const std::string& how) const {
    int harmed = 0;
    for (const fs::path& file : files_in("run/" + place)) {
      if (!file.filename().string().starts_with(prefix) || file_size(file) == 0) continue;
      harm(file, how);
      ++harmed;
    }
    BOOST_TEST_REQUIRE(harmed > 0);
  }

  /// Harms worker 1's files in a live run, and then kills it.
  Ended recover_with(const std::string& place, const std::string& interval,
                     const std::string& how) {
    const auto running =
        start_held(kSpilling + kSpillingOptions + " --fresh --checkpoint-every " + interval, "9");
    if (place == "checkpoints") {
      running->await_event({{"event", "checkpoint_committed"}, {"superstep", 8}});
    }
    harm_all(place, "w1-", how);
    BOOST_TEST(running->signal_child(running->pid_of(1), SIGKILL));
    running->await_event({{"event", "worker_failed"}});
    release("9");
    return running->wait();
  }

  /// Leaves a run whose newest checkpoint is that of superstep 8.
  void interrupt() {
    const auto running = start_held(kCommand + " --fresh --checkpoint-every 4", "9");
    running->await_event({{"event", "checkpoint_committed"}, {"superstep", 8}});
    running->signal_root(SIGKILL);
    running->wait();
    release("9");
  }
};

BOOST_FIXTURE_TEST_SUITE(damage, Damage)

BOOST_AUTO_TEST_CASE(a_damaged_log_or_checkpoint_costs_a_rollback_and_a_warning) {
  for (const std::string& how : kHarms) {
    for (const auto& [place, interval] : {std::pair{"logs", "1000"}, {"checkpoints", "4"}}) {
      BOOST_TEST_INFO_SCOPE(how << " " << place);
      const Ended ended = recover_with(place, interval, how);
      expect_right(ended, kSpilling);
      BOOST_TEST(ended.report.at("recoveries").at(0).at("kind") == "global");
      BOOST_TEST(!ended.report.at("warnings").empty());
      BOOST_TEST(!exists(folder / "run"));
    }
  }
}

BOOST_AUTO_TEST_CASE(a_resumed_run_falls_back_to_the_older_checkpoint) {
  for (const std::string& how : kHarms) {
    BOOST_TEST_INFO_SCOPE(how);
    interrupt();
    harm_all("checkpoints", "w2-e1.0-a1-r9.", how);
    const Ended ended = run(kCommand);
    expect_right(ended, kMixer);
    BOOST_TEST(ended.says("roll back to superstep 4"), ended.messages);
    BOOST_TEST(ended.report.at("resumed_from") == 4);
  }
}

BOOST_AUTO_TEST_CASE(with_no_whole_checkpoint_a_resumed_run_starts_from_the_input) {
  interrupt();
  harm_all("checkpoints", "w", "flip");
  const Ended ended = run(kCommand);
  expect_right(ended, kMixer);
  BOOST_TEST(ended.says("start again from the input"), ended.messages);
  BOOST_TEST(ended.report.at("resumed_from").is_null());
}

BOOST_AUTO_TEST_CASE(a_damaged_manifest_is_passed_over_with_a_warning) {
  for (const char* how : {"truncate", "empty", "flip"}) {
    for (const auto& [prefix, from] : {std::pair{"m3.", Json(4)}, {"m", Json()}}) {
      BOOST_TEST_INFO_SCOPE(how << " " << prefix);
      interrupt();
      harm_all("manifests", prefix, how);
      const Ended ended = run(kCommand);
      expect_right(ended, kMixer);
      BOOST_TEST(ended.says("m3.manifest is damaged"), ended.messages);
      BOOST_TEST(ended.report.at("resumed_from") == from);
    }
  }
}

BOOST_AUTO_TEST_CASE(without_its_manifests_a_run_starts_again) {
  interrupt();
  harm_all("manifests", "m", "remove");
  expect_right(run(kCommand), kMixer);
}

BOOST_AUTO_TEST_CASE(a_foreign_manifest_is_never_resumed) {
  for (const char* other : {" --messages 21", ""}) {
    interrupt();
    run(kMixer + " --run-dir other" + other + kInterruptedAfresh);
    fs::remove_all(folder / "run/manifests");
    fs::rename(folder / "other/manifests", folder / "run/manifests");
    const Ended ended = run(kCommand);
    if (*other != '\0') {
      expect_error(ended, 2, {"another run", "--messages"});
    } else {
      expect_right(ended, kMixer);
      BOOST_TEST(ended.says("start again from the input"), ended.messages);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_newer_format_is_refused_by_name_and_left_as_it_is) {
  for (const auto& [place, prefix] : {std::pair{"manifests", "m"}, {"checkpoints", "w2-"}}) {
    interrupt();
    harm_all(place, prefix, "newer");
    const auto stored = files_in("run/checkpoints");
    expect_error(run(kCommand), 2,
                 {std::string("run/") + place + "/" + prefix, "format version 3"});
    BOOST_TEST((files_in("run/checkpoints") == stored));
  }
  expect_right(run(kCommand + " --fresh"), kMixer);
}

BOOST_AUTO_TEST_CASE(a_log_of_a_newer_format_is_not_replayed) {
  expect_error(recover_with("logs", "1000", "newer"), 2, {".log has format version 3"});
}

BOOST_AUTO_TEST_CASE(a_limit_on_file_sizes_is_a_clear_error_and_spares_the_older_output) {
  folder.write("out.tsv", "older");
  // 64 blocks hold the part of each worker, but not all eight.
  const Ended ended = shell(
      "ulimit -f 64; exec \"$T\" run mixer --workers 8 --processes 0 --cells 2000 -o out.tsv");
  BOOST_TEST(ended.status == 1);
  BOOST_TEST((ended.says("cannot write out.tsv") && ended.says("too large")), ended.messages);
  BOOST_TEST(output() == "older");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::testing
