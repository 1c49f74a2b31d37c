// What holds on any GPU. It runs on the emulated one, and on a real one where there is one.
#include <cstdlib>
#include <iostream>
#include <set>

#include "tests/device/device_bench.hpp"

namespace understudy::testing {
namespace {

struct SkipWithoutGpu {
  SkipWithoutGpu() {
    const Ended listed = Bench().shell("exec \"$DEVICE_PROGRAM\" devices");
    std::cout << listed.standard_output << listed.messages << std::flush;
    if (listed.status == 69) std::_Exit(77);
  }
};
BOOST_TEST_GLOBAL_FIXTURE(SkipWithoutGpu);

const std::string kPageRank = "pagerank graph.txt --iterations 8";
const std::string kSssp = "sssp graph.txt --source 1";
const std::string kBfs = "bfs graph.txt --undirected --source 30060";
const std::string kWcc = "wcc graph.txt";
const std::string kHeat = "heat --size 45 --iterations 30";
const std::string kKMeans = "kmeans table.csv --label y --clusters 11 --restarts 2";
const std::string kLogReg = "logreg table.csv --label y";
const std::string kThree = " --workers 3 --processes 3";

}  // namespace

BOOST_FIXTURE_TEST_SUITE(on_a_device, DeviceBench)

BOOST_AUTO_TEST_CASE(each_primitive_gives_what_it_gives_on_the_cpu) {
  // The last is more than a sum has threads, and than the pinned buffers hold.
  for (const char* shape :
       {"0", "1", "9 --columns 3", "1025 --columns 41", "600000 --columns 750"}) {
    const std::string job = std::string("primitives --workers 1 --size ") + shape;
    Json results = run_on("cpu", job).report.at("result");
    const std::string expected = output();
    results["on_device"] = 1;
    const Ended ended = run_on("cuda", job);
    BOOST_TEST_REQUIRE(ended.status == 0, ended.messages);
    BOOST_TEST(ended.report.at("result") == results);
    BOOST_TEST((output() == expected), job);
  }
}

BOOST_AUTO_TEST_CASE(a_kernel_sees_the_graph_and_a_snapshot_writes_it) {
  const std::string job = "views graph.txt --workers 3";
  const std::string expected = result_on("cpu", job);
  const std::string edges = read_text(folder / "out.000002.tsv");
  BOOST_TEST_REQUIRE(remove(folder / "out.000002.tsv"));
  BOOST_TEST((result_on("cuda", job) == expected));
  BOOST_TEST((read_text(folder / "out.000002.tsv") == edges));
}

BOOST_AUTO_TEST_CASE(collectives_and_halos_work_on_arrays_on_the_device_and_survive_a_kill) {
  const std::string job = "together graph.txt --workers 4";
  const std::string expected = result_on("cpu", job);
  BOOST_TEST((result_on("cuda", job) == expected));
  BOOST_TEST((result_on("cuda", job + " --fault kill:1@2.collective-2") == expected));
}

BOOST_AUTO_TEST_CASE(exact_jobs_give_the_bytes_of_the_cpu) {
  folder.write("tiny.txt", "1 2 1\n");
  for (const std::string& job : {kBfs, kSssp, kWcc, kHeat, std::string("wcc tiny.txt"),
                                 std::string("sssp tiny.txt --source 1"), kSssp + " --parents"}) {
    const std::string expected = result_on("cpu", job);
    for (const char* workers : {" --workers 1", " --workers 2 --processes 0", " --workers 5"}) {
      BOOST_TEST((result_on("cuda", job + workers) == expected), job << workers);
    }
  }
}

BOOST_AUTO_TEST_CASE(the_other_jobs_differ_from_the_cpu_only_by_rounding) {
  folder.write("tiny.txt", "1 2\n");
  for (const std::string& job :
       {kPageRank, kPageRank + " --weighted", kPageRank + " --undirected",
        kPageRank + " --seeds 5,30001", std::string("pagerank tiny.txt"), kKMeans, kLogReg}) {
    for (const char* workers : {" --workers 1", " --workers 3"}) {
      BOOST_TEST_CONTEXT(job << workers) {
        expect_close(result_on("cuda", job + workers), result_on("cpu", job + workers),
                     job == kLogReg ? 1e-4 : 1e-11);
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(sparse_and_wide_tables_and_many_classes_differ_from_the_cpu_only_by_rounding) {
  std::ostringstream rows;
  for (int row = 0; row < 300; ++row)
    rows << row % 3 << ' ' << 1 + row % 7 << ":1.5 " << 10 + row % 3 * (row % 11) << ':'
         << 1 + row % 13 << '\n';
  folder.write("sparse.svm", rows.str());
  shell(
      "\"$DEVICE_PROGRAM\" generate table --rows 200 --columns 70 --clusters 3 --label -o "
      "wide.csv");
  for (const std::string job : {"logreg sparse.svm", "kmeans sparse.svm --restarts 1 --standardize",
                                "logreg table.csv --label y --standardize",
                                "logreg wide.csv --label label --iterations 5"}) {
    BOOST_TEST_INFO_SCOPE(job);
    expect_close(result_on("cuda", job + kThree), result_on("cpu", job + kThree), 1e-4);
  }
}

BOOST_AUTO_TEST_CASE(a_killed_worker_replays_alone_to_the_same_bytes) {
  for (const std::string& job : {kPageRank, kBfs, kSssp, kWcc, kHeat, kKMeans, kLogReg}) {
    const std::string expected = result_on("cuda", job + kThree);
    for (const char* checkpoints : {"", " --checkpoint-every 1"}) {
      const char* fault = job == kWcc ? " --fault kill:1@0.collective-2" : " --fault kill:1@2";
      const Ended ended = run_on("cuda", job + kThree + fault + checkpoints);
      BOOST_TEST((output() == expected), job << ":\n" << ended.messages);
      BOOST_TEST_REQUIRE(ended.report.at("recoveries").size() == 1);
      BOOST_TEST(ended.report["recoveries"][0].at("kind") == "confined");
      BOOST_TEST(ended.report["recoveries"][0].at("workers") == Json{1});
    }
  }
}

BOOST_AUTO_TEST_CASE(a_checkpoint_of_one_kind_of_device_restores_on_the_other) {
  const auto cross = [&](const std::string& job, int superstep) {
    const std::string expected = result_on("cpu", job + kThree);
    for (const auto& [first, second] : {std::pair("cpu", "cuda"), {"cuda", "cpu"}}) {
      const std::string stop = " --checkpoint-every 1 --fault fatal:0@" + std::to_string(superstep);
      BOOST_TEST_REQUIRE(run_on(first, job + kThree + stop).status == 1);
      const Ended resumed = run_on(second, job + kThree);
      BOOST_TEST_CONTEXT(job << " from " << first << ":\n" << resumed.messages) {
        BOOST_TEST(resumed.report.at("resumed_from").is_number());
        expect_close(output(), expected, job == kPageRank ? 1e-11 : 0);
      }
    }
  };
  cross(kPageRank, 5);
  cross(kHeat, 9);
  // At some of these the CPU has a wide front under way.
  for (const int superstep : {2, 3}) {
    for (const std::string& job : {kBfs, kSssp}) cross(job, superstep);
  }
}

BOOST_AUTO_TEST_CASE(a_ruined_context_costs_its_process_and_nothing_else) {
  const std::string job = kPageRank + " --workers 4 --processes 2";
  const std::string expected = result_on("cuda", job);
  const Ended ended = run_on("cuda", job + " --fault device-lost:3@4");
  BOOST_TEST((output() == expected), ended.messages);
  BOOST_TEST(ended.says("lost its context"));
  BOOST_TEST(ended.report.at("recoveries").at(0).at("workers") == (Json{2, 3}));
  std::map<int, std::set<int>> pids;
  for (const Json& started : ended.all("worker_started")) {
    pids[started.at("worker")].insert(started.at("pid").get<int>());
  }
  BOOST_TEST(pids[0].size() == 1);
  BOOST_TEST(pids[3].size() == 2);
}

BOOST_AUTO_TEST_CASE(a_busy_device_is_tried_again) {
  const std::string job = kHeat + " --workers 2";
  const std::string expected = result_on("cuda", job);
  for (const char* processes : {" --processes 0", " --processes 1"}) {
    const Ended ended =
        run_on("cuda", job + processes + " --fault device-busy:1@load --fault device-busy:1@3");
    BOOST_TEST((output() == expected), ended.messages);
    BOOST_TEST(ended.says("its GPU is busy"));
    BOOST_TEST(ended.all("warning").empty());
  }
}

BOOST_AUTO_TEST_CASE(a_job_that_cannot_run_there_says_so) {
  expect_error(run_on("cuda", "cdlp graph.txt"), 69, {"cdlp uses Mirrored", "--device cpu"});
  expect_error(run_on("cuda", "lcc graph.txt"), 69, {"lcc uses Triangles"});
  expect_error(run_on("cuda", "stay"), 69, {"stay declares that it runs only on the CPU"});
  const Ended ended = run_on("auto", "stay");
  BOOST_TEST(ended.status == 0);
  BOOST_TEST(ended.says("Kernels run on the CPU: stay declares"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace understudy::testing
