// Laying a run out, locking its directory, telling it from other runs, and its events.

#include <fcntl.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <boost/test/unit_test.hpp>
#include <cmath>
#include <csignal>
#include <locale>
#include <thread>

#include "runs/directory/failure_files.hpp"
#include "runs/directory/folder_lock.hpp"
#include "runs/directory/log_folder.hpp"
#include "runs/directory/stored_command.hpp"
#include "runs/launch/identity.hpp"
#include "runs/launch/resolve.hpp"
#include "runs/launch/worker_layout.hpp"
#include "tests/runs/small_run.hpp"

namespace understudy::testing {
namespace {

using namespace engine;

BOOST_AUTO_TEST_SUITE(layout)

std::uint32_t cores_with(const std::map<std::string, std::string>& files) {
  const TemporaryFolder root;
  for (const auto& [name, text] : files) {
    create_directories((root / name).parent_path());
    root.write(name, text);
  }
  return usable_cores(root.path());
}

BOOST_AUTO_TEST_CASE(cores_are_bounded_by_the_affinity_and_by_every_quota_above_the_process) {
  cpu_set_t affinity;
  BOOST_TEST_REQUIRE(::sched_getaffinity(0, sizeof affinity, &affinity) == 0);
  const std::uint32_t all = CPU_COUNT(&affinity);
  BOOST_TEST(cores_with({}) == all);
  const auto unified = [](const char* above, const char* own) {
    return cores_with({{"proc/self/cgroup", "0::/a/b\n"},
                       {"sys/fs/cgroup/a/cpu.max", above},
                       {"sys/fs/cgroup/a/b/cpu.max", own}});
  };
  BOOST_TEST(unified("max 100000", "max 100000") == all);
  BOOST_TEST(unified("50000 100000", "max 100000") == 1U);
  BOOST_TEST(unified("max 100000", "150000 100000") == std::min(all, 2U));
  BOOST_TEST(cores_with({{"proc/self/cgroup", "3:cpuset:/\n2:cpu,cpuacct:/docker/1\n"},
                         {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "100000"},
                         {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000"}}) == 1U);
}

BOOST_AUTO_TEST_CASE(default_workers_follow_the_input_and_the_machine) {
  BOOST_TEST(choose_workers({}, 1000, 64) == 2U);
  BOOST_TEST(choose_workers({}, 100 << 20, 48) == 6U);
  BOOST_TEST(choose_workers({}, 100 << 20, 4) == 4U);
  BOOST_TEST(choose_workers({}, std::nullopt, 64) == 64U);
  BOOST_TEST(choose_workers({.processes = 5}, 1000, 2) == 5U);
  BOOST_TEST(choose_workers({.workers = 1, .processes = 5}, 1000, 2) == 1U);
}

BOOST_AUTO_TEST_CASE(default_workers_and_threads_use_every_core) {
  RunRequest cluster;
  cluster.options.cluster = {.nodes = 1};
  for (const RunRequest& request : {RunRequest(), cluster}) {
    for (const std::uint32_t cores : {2, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192}) {
      for (std::uint64_t bytes = 1 << 20; bytes < std::uint64_t{1} << 34; bytes += bytes / 4) {
        const TreeOptions options = lay_out(request, choose_workers(request, bytes, cores), cores);
        BOOST_TEST_REQUIRE(options.processes * options.threads == cores, bytes << " bytes");
      }
    }
  }
  BOOST_TEST(choose_workers({}, std::nullopt, 24) == 24U);
  BOOST_TEST(choose_workers({}, 256 << 20, 23) == 11U);
}

BOOST_AUTO_TEST_CASE(default_workers_of_a_cluster_leave_room_for_twice_the_hosts) {
  RunRequest request;
  request.options.cluster = {.nodes = 3};
  BOOST_TEST(choose_workers(request, std::nullopt, 4) == 24U);
  BOOST_TEST(lay_out(request, 24, 4).processes == 12U);
  BOOST_TEST(choose_workers(request, 1000, 4) == 6U);
  request.options.cluster->nodes = 1;
  BOOST_TEST(choose_workers(request, 1000, 4, 1) == 2U);
  BOOST_TEST(lay_out(request, 2, 4, {0}).processes == 2U);
  request.processes = 2;
  BOOST_TEST(choose_workers(request, std::nullopt, 4) == 4U);
  request.processes.reset();
  request.options.cluster->rebalance = false;
  BOOST_TEST(choose_workers(request, std::nullopt, 4) == 4U);
}

BOOST_AUTO_TEST_CASE(processes_and_threads_share_out_the_cores) {
  const auto spread = [](const RunRequest& request, std::uint32_t workers, std::uint32_t cores) {
    const TreeOptions options = lay_out(request, workers, cores);
    return std::to_string(options.processes) + "x" + std::to_string(options.threads);
  };
  BOOST_TEST(spread({}, 4, 32) == "4x8");
  BOOST_TEST(spread({}, 100, 8) == "8x1");
  BOOST_TEST(spread({}, 2, 1) == "2x1");
  BOOST_TEST(spread({.processes = 0}, 4, 8) == "0x8");
  BOOST_TEST(spread({.processes = 9, .threads = 5}, 3, 8) == "3x5");
}

BOOST_AUTO_TEST_CASE(tolerance_rounds_down_and_never_covers_every_worker) {
  BOOST_TEST(tolerated_workers({.tolerance = {{10, true}}}, 29) == 2U);
  BOOST_TEST(tolerated_workers({.tolerance = {{29, true}}}, 100) == 29U);
  BOOST_TEST(tolerated_workers({.tolerance = {{100, true}}}, 4) == 3U);
  BOOST_TEST(tolerated_workers({.tolerance = {{9, false}}}, 1) == 0U);
}

BOOST_AUTO_TEST_SUITE_END()
BOOST_FIXTURE_TEST_SUITE(locks, TemporaryFolder)

BOOST_AUTO_TEST_CASE(runs_in_one_process_are_kept_apart_and_made_folders_are_removed) {
  auto lock = FolderLock::take(real_file_system(), path() / "a/b");
  BOOST_CHECK_THROW(FolderLock::take(real_file_system(), path() / "a/../a/b/"), InputError);
  lock.reset();
  BOOST_TEST(count_entries(path()) == 0U);
}

// A lock of this kind has no pid either.
BOOST_AUTO_TEST_CASE(a_holder_with_no_pid_here_is_not_given_one) {
  const Descriptor file(::open(write("understudy.lock", "").c_str(), O_RDWR | O_CLOEXEC));
  struct flock whole {
    .l_type = F_WRLCK, .l_whence = SEEK_SET
  };
  BOOST_TEST_REQUIRE(::fcntl(file.get(), F_OFD_SETLK, &whole) == 0);
  BOOST_CHECK_EXCEPTION(FolderLock::take(real_file_system(), path()), InputError,
                        [](const InputError& error) {
                          return contains(error.what(), "a run on another host or in");
                        });
}

BOOST_AUTO_TEST_CASE(a_slot_that_a_run_has_left_comes_before_a_new_one) {
  auto first = FolderLock::take_slot(real_file_system(), path(), "key");
  auto second = FolderLock::take_slot(real_file_system(), path(), "key");
  const std::filesystem::path left = second->folder();
  BOOST_TEST(first->folder() != left);
  std::ofstream(left / "checkpoint") << "kept";
  first.reset();
  second.reset();
  BOOST_TEST(FolderLock::take_slot(real_file_system(), path(), "key")->folder() == left);
}

// Each holder makes a file that must not exist, and removes it before it lets go.
int contend(const std::filesystem::path& folder) {
  for (int held = 0; held < 300;) {
    try {
      const auto lock = FolderLock::take(real_file_system(), folder);
      real_file_system().open(folder / "mine", FileSystem::Mode::kCreate);
      std::this_thread::yield();
      real_file_system().remove(folder / "mine");
      ++held;
    } catch (const InputError& error) {
      if (!contains(error.what(), "in use")) return 1;
      std::this_thread::yield();
    } catch (const std::system_error&) {
      return 2;
    }
  }
  return 0;
}

BOOST_AUTO_TEST_CASE(processes_that_take_and_remove_one_folder_never_share_it) {
  std::vector<pid_t> children;
  while (children.size() < 4) {
    children.push_back(::fork());
    BOOST_TEST_REQUIRE(children.back() >= 0);
    if (children.back() == 0) std::_Exit(contend(path() / "run"));
  }
  for (const pid_t child : children) {
    int status = -1;
    ::waitpid(child, &status, 0);
    BOOST_TEST(status == 0);
  }
}

BOOST_AUTO_TEST_SUITE_END()
BOOST_FIXTURE_TEST_SUITE(launching, SmallRun)

BOOST_AUTO_TEST_CASE(a_run_leaves_its_output_and_nothing_else) {
  struct sigaction before {};
  ::sigaction(SIGTERM, nullptr, &before);
  const RunEnd end = run();
  BOOST_TEST(exit_status(end.status) == 0, end.error);
  BOOST_TEST(output() == kResult);
  BOOST_TEST(count_entries(folder.path()) == 2U);
  struct sigaction after {};
  ::sigaction(SIGTERM, nullptr, &after);
  BOOST_TEST((after.sa_handler == before.sa_handler));
}

BOOST_AUTO_TEST_CASE(an_input_that_changes_while_it_is_loaded_is_refused) {
  Relay::on_step = [this](std::int64_t step) {
    if (step == -1) folder.write("start", "44");
  };
  const RunEnd end = run();
  BOOST_TEST(exit_status(end.status) == 2);
  BOOST_TEST(contains(end.error, "start changed while"), end.error);
  BOOST_TEST(!exists(request.output));
}

BOOST_AUTO_TEST_CASE(a_restarted_worker_refuses_an_input_that_has_changed) {
  request.options.recovery.interval = Seconds(3600);
  request.faults = {parse_fault("throw:0@3")};
  Relay::on_step = [this](std::int64_t step) {
    if (step == 3) folder.write("start", "44");
  };
  BOOST_TEST(contains(run().error, "start changed while"));
}

BOOST_AUTO_TEST_CASE(a_companion_that_appears_is_a_change) {
  request.faults = {parse_fault("fatal:0@4")};
  BOOST_TEST_REQUIRE(run().checkpoint.has_value());
  folder.write("start.extra", "");
  BOOST_TEST(contains(run().error, "start.extra has changed"));
}

BOOST_AUTO_TEST_CASE(the_build_is_part_of_a_runs_identity) {
  const Identity now = identify(describe_job(request), 0);
  Identity stored = now;
  BOOST_TEST(difference(stored, now) == "");
  BOOST_TEST(stored.at("the program's build").size() >= 16U);
  stored.at("the program's build") += "0";
  BOOST_TEST(difference(stored, now) == "the program's build has changed");
}

BOOST_AUTO_TEST_CASE(the_texts_of_format_version_1_read_back) {
  const StoredCommand command = decode_command(R"("/bin/p""/in""job"2"@a""x \"y""graph""/a")");
  BOOST_TEST((command.program == "/bin/p" && command.folder == "/in" && command.job == "job"));
  BOOST_TEST((command.words.at(1) == "x \"y" && command.pinned.at("graph") == "/a"));

  const JobDescription job =
      decode_job(R"("job" 1""1 9 1"in""n""u""b" 1"--format""csv" 1"k""v" 1"in""/a" 1"/a""s"""0)");
  BOOST_TEST((job.results.at("").format == ResultFormat::kCsv && job.results.at("").top == 9U));
  const detail::InputSetup& setup = job.setups.at("in");
  BOOST_TEST((setup.name == "n" && setup.unpacked == "u" && setup.bad_list == "b"));
  BOOST_TEST((setup.options.at("--format") == "csv" && job.parameters.at("k") == "v"));
  BOOST_TEST((job.inputs.at("in") == "/a" && job.stamps.at("/a") == "s"));
}

BOOST_AUTO_TEST_CASE(a_description_is_stored_alike_under_any_locale) {
  struct Grouped : std::numpunct<char> {
    std::string do_grouping() const override { return "\3"; }
  };
  const JobDescription job{.results = {{"", {.top = 1234567}}}};
  const std::locale before = std::locale::global(std::locale(std::locale(), new Grouped));
  const std::string encoded = encode(job);
  std::locale::global(before);
  BOOST_TEST(encoded == encode(job));
}

BOOST_AUTO_TEST_CASE(a_log_that_cannot_be_saved_keeps_back_no_other) {
  const LogFolder logs(folder / "scratch");
  for (const char* name : {"w0-e1.0-a1-r1.log", "w1-e1.0-a1-r1.log"}) {
    std::ofstream(logs.path() / name) << "logged";
  }
  create_directories(folder / "run/logs/w0-e1.0-a1-r1.log");
  logs.save_to(folder / "run");
  BOOST_TEST(read_text(folder / "run/logs/w1-e1.0-a1-r1.log") == "logged");
}

BOOST_AUTO_TEST_CASE(only_the_newest_failures_are_kept) {
  const RunStore store{&real_file_system(), folder.path()};
  make_run_folders(store);
  FailureFiles failures(store, first_epoch(1));
  for (std::uint32_t attempt = 1; attempt <= FailureFiles::kMaxFiles + 20; ++attempt) {
    failures.add({.attempt = Attempt(attempt)});
  }
  BOOST_TEST(!failures.finish().has_value());
  const std::vector<std::string> names = store.files->list(store.failures());
  BOOST_TEST(names.size() == FailureFiles::kMaxFiles);
  BOOST_TEST(read_text(store.failures() / names.front()).starts_with("Attempt 21 "));
}

BOOST_AUTO_TEST_CASE(supersteps_are_thinned_but_the_last_is_told) {
  std::vector<std::string> lines;
  EventStream stream([&](const std::string& line) { lines.push_back(line); });
  const auto start = std::chrono::steady_clock::now();
  for (std::uint64_t superstep = 0; superstep < 100'000; ++superstep) {
    stream.happened(event::Released{{Phase::kCompute, superstep}});
  }
  const Seconds taken = std::chrono::steady_clock::now() - start;
  stream.ended({.error = "stray \xff byte", .results = {{"edges", 7}, {"loss", -HUGE_VAL}}});
  BOOST_TEST(static_cast<double>(lines.size()) <= 103 + 100 * taken.count());
  BOOST_TEST(contains(lines.end()[-2], R"("superstep":99999})"));
  BOOST_TEST(contains(lines.back(), "stray \uFFFD byte"));
  BOOST_TEST(contains(lines.back(), R"({"edges":7,"loss":"-inf"})"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::testing
