// Runs at the limits of a machine: its memory, its threads and its processors.
#include <unistd.h>

#include <cstdlib>
#include <iostream>
#include <thread>

#include "tests/end_to_end/bench.hpp"

namespace understudy::testing {
namespace {

namespace fs = std::filesystem;

void skip_unless(const std::string& line) {
  const Ended tried = Bench().shell(line);
  if (tried.status == 0) return;
  std::cout << "this does not work here: " << line << '\n' << tried.messages << std::flush;
  std::_Exit(77);
}

/// Shows a run the folder `cgroup` as its cgroup file system, with a limit of 800 MB at the top.
struct CgroupBench : Bench {
  CgroupBench() {
    skip_unless("grep -q ^0:: /proc/self/cgroup && unshare -rm true");
    fs::create_directory(folder / "cgroup");
    folder.write("cgroup/memory.max", "800000000\n");
    folder.write("cgroup/memory.current", "790000000\n");
    folder.write("cgroup/memory.events", "oom 0\noom_kill 0\n");
  }

  const std::string in_cgroup =
      R"(unshare -rm sh -c 'mount --bind cgroup /sys/fs/cgroup && exec "$@"' sh)";
};

struct UlimitBench : Bench {
  /// Tries each value of a limit. A run must give the right result, or else name that limit.
  void sweep(const std::string& through, const std::string& limit, const std::string& options,
             int first, int last, int step) {
    const std::string job = "pagerank graph.txt --workers 4";
    int failures = 0;
    for (int value = first; value <= last; value += step) {
      const std::string ulimit = "ulimit " + limit + " " + std::to_string(value);
      shell("rm -rf home out.tsv");
      const Ended ended =
          shell("exec " + through + " bash -c '" + ulimit + "; exec ./understudy run " + job +
                " -o out.tsv --max-restarts 1 " + options + "'");
      BOOST_TEST_CONTEXT(ulimit << " with " << options << ":\n" << ended.messages) {
        if (ended.status == 0) {
          BOOST_TEST((output() == undisturbed(job)));
          continue;
        }
        ++failures;
        // A limit inside CAF ends the process as a kill does, which may be just after it has
        // published. The output must then be whole.
        if (exists(folder / "out.tsv")) BOOST_TEST((output() == undisturbed(job)));
        remove(folder / "out.tsv");
        expect_error(ended, 69, {"(" + ulimit + ")"});
        BOOST_TEST(!ended.says("replay"));
      }
    }
    BOOST_TEST(failures > 0);
  }

  UlimitBench() {
    // A sanitizer reserves terabytes of address space, and needs threads of its own.
    skip_unless("ulimit -v 4000000 && exec \"$U\" --version");
    write_graph();
    // Another user may not be able to reach the build folder.
    shell("cp \"$U\" understudy && chmod -R a+rwX .");
  }
};

// Root is exempt from the limit. A user namespace counts its own processes, whatever else runs.
const std::string kAsPlainUser =
    std::string(::getuid() == 0 ? "setpriv --reuid=65534 --regid=65534 --clear-groups " : "") +
    "unshare -r";

}  // namespace

BOOST_FIXTURE_TEST_SUITE(in_cgroups, CgroupBench)

BOOST_AUTO_TEST_CASE(mailboxes_that_outgrow_a_cgroup_name_it_and_page_cache_does_not_count) {
  const std::string job = "mixer --workers 2 --steps 2 --messages 1500000 --recovery off";
  expect_error(start(job, in_cgroup)->wait(), 1,
               {"do not fit in memory", "the memory limit of 800 MB on cgroup /"});
  folder.write("cgroup/memory.stat", "active_file 300000000\ninactive_file 300000000\n");
  const Ended ended = start(job, in_cgroup)->wait();
  BOOST_TEST(ended.status == 0, ended.messages);
}

BOOST_AUTO_TEST_CASE(an_input_that_cannot_fit_is_refused_from_a_sample) {
  folder.write("cgroup/memory.max", "20000000\n");
  folder.write("cgroup/memory.current", "0\n");
  const auto run = [&](const std::string& job) {
    return shell("exec " + in_cgroup + " \"$U\" run " + job +
                 " --workers 3 --device cpu -o out.tsv");
  };
  // The bad last lines would be reported if the files were read.
  shell("yes '12 345' | head -n 4000000 >edges.txt && echo bad >>edges.txt");
  expect_error(run("wcc edges.txt"), 2,
               {"edges.txt, with about 4 million edges, cannot fit in memory", "at least 26 MB",
                "limit of 20 MB", "5 such hosts"});
  shell("yes 1.5,2,3,4 | head -n 2000000 >table.csv && echo bad >>table.csv");
  expect_error(run("kmeans table.csv"), 2, {"table.csv cannot fit in memory", "at least 52 MB"});
  shell("head -n 2000000 edges.txt >half.txt");
  BOOST_TEST(run("wcc half.txt").status == 0);
}

BOOST_AUTO_TEST_CASE(a_kill_at_the_limit_of_a_cgroup_names_it) {
  hold("5");
  const auto running = start(kInPairs, in_cgroup);
  await_held("5");
  folder.write("cgroup/memory.events", "oom 1\noom_kill 1\n");
  BOOST_TEST_REQUIRE(running->signal_child(running->pid_of(0), SIGKILL));
  BOOST_TEST(running->await_event({{"event", "worker_failed"}}).at("kind") == "out of memory");
  release("5");
  const Ended ended = running->wait();
  expect_right(ended, kMixer);
  BOOST_TEST(ended.says("the memory limit of 800 MB on cgroup / was reached"), ended.messages);
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(under_ulimit, UlimitBench)

BOOST_AUTO_TEST_CASE(too_little_address_space_is_named_wherever_it_runs_out) {
  // Below about 65 MB the dynamic loader fails, before any code of the program runs.
  sweep("", "-v", "--processes 2 --threads 4", 85'000, 235'000, 3'700);
  sweep("", "-v", "--processes 0 --threads 4", 85'000, 295'000, 7'700);
}

BOOST_AUTO_TEST_CASE(too_few_threads_are_named_wherever_they_run_out) {
  skip_unless(kAsPlainUser + " true");
  sweep(kAsPlainUser, "-u", "--processes 2 --threads 4", 1, 50, 1);
  sweep(kAsPlainUser, "-u", "--processes 0 --threads 4", 1, 26, 1);
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_CASE(a_stopped_process_is_frozen_though_its_wrapper_keeps_working, Bench) {
  folder.write("polling", "\"$@\" & while kill -0 $! 2>/dev/null; do sleep 0.01; done\n");
  const auto running =
      start(kInPairs + " --wrap 'sh polling' --heartbeat-timeout 1s --fault freeze:1@5");
  BOOST_TEST(running->await_event({{"event", "worker_failed"}}).at("kind") == "frozen");
}

BOOST_FIXTURE_TEST_SUITE(many_workers, Bench)

BOOST_AUTO_TEST_CASE(processes_that_are_busy_with_1024_workers_are_not_taken_for_frozen) {
  const auto running = start(
      "mixer --workers 1024 --processes 2 --steps 2 --messages 1 --heartbeat-timeout 1s "
      "--max-restarts 0");
  // As in loading a graph, all send to all. A million batches may take longer than `wait` allows.
  while (!running->has_ended()) std::this_thread::sleep_for(kSeldom);
  const Ended ended = running->wait();
  BOOST_TEST(ended.status == 0, ended.messages);
  BOOST_TEST(ended.all("worker_failed").empty());
  BOOST_TEST(rows_of(output()).size() == 8U * 1024U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace understudy::testing
