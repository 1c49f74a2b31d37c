// What only an emulated machine can be made to show: missing, odd and failing GPUs, and each copy.
#include <fstream>

#include "tests/device/device_bench.hpp"

namespace understudy::testing {
namespace {

const std::string kHeat = "heat --size 400 --iterations 6";

using Devices = std::vector<std::string>;

// Of each worker's last attempt.
Devices devices_in(const Ended& ended) {
  Devices devices;
  for (const Json& started : ended.all("worker_started")) {
    devices.resize(std::max(devices.size(), started.at("worker").get<std::size_t>() + 1));
    devices[started.at("worker")] = started.at("device");
  }
  return devices;
}

struct EmulatorBench : DeviceBench {
  std::uint64_t bytes_that_cross(const std::string& command) {
    remove(folder / "copies");
    result_on("cuda", command);
    std::ifstream copies(folder / "copies");
    std::uint64_t total = 0;
    std::string way;
    for (std::uint64_t bytes = 0; copies >> way >> bytes;) total += bytes;
    return total;
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(on_emulated_machines, EmulatorBench)

BOOST_AUTO_TEST_CASE(the_emulator_finds_a_missing_copy_either_way) {
  BOOST_TEST(run_on("cpu", "careless --reads-on-host").status == 0);
  expect_error(run_on("cuda", "careless"), 1, {"a pointer to the host's memory"});
  const Ended ended = run_on("cuda", "careless --reads-on-host");
  expect_error(ended, 1, {"in superstep 0"});
  BOOST_TEST((ended.says("SIGSEGV") || ended.says("SEGV on")));
}

BOOST_AUTO_TEST_CASE(devices_names_each_obstacle_with_its_remedy) {
  const std::map<std::string, std::string> obstacles{
      {"no-driver", "No GPU: no NVIDIA driver is installed. Remedy: install one for CUDA 13.0"},
      {"old-driver", "too old: it is for CUDA 11.4. Remedy: install one for CUDA 13.0"},
      {"", "shows no GPU. Remedy: check CUDA_VISIBLE_DEVICES"},
      {"old", "no kernel for its architecture, sm_70. Remedy: use a GPU of sm_80"},
      {"prohibited", "prohibited. Remedy: allow it"},
      {"no-pools", "offers no memory pools. Remedy: use a whole GPU"},
      {"busy", "is busy: emulated (error 46). Remedy: stop"},
      {"cramped", "too little memory: 0 MB are free. Remedy: stop"},
      {"broken", "lost its context: emulated (error 214). Remedy: check"}};
  for (const auto& [gpus, words] : obstacles) {
    const Ended ended = shell("EMULATED_GPUS=" + gpus + " exec \"$DEVICE_PROGRAM\" devices");
    BOOST_TEST(ended.status == 69);
    BOOST_TEST(contains(ended.standard_output, words), ended.standard_output);
  }
  const Ended ended = shell("EMULATED_GPUS=old,sound exec \"$DEVICE_PROGRAM\" devices");
  BOOST_TEST(ended.status == 0);
  BOOST_TEST(contains(ended.standard_output, "GPU 1: Emulated, sm_90, 1.1 GB: usable\n"));
  BOOST_TEST(contains(ended.standard_output, "pagerank, bfs, sssp, wcc, kmeans, logreg, heat.\n"));
  BOOST_TEST(contains(shell("exec \"$T\" devices").standard_output, "built without CUDA"));
}

BOOST_AUTO_TEST_CASE(without_a_gpu_auto_says_why_and_cuda_exits_69) {
  expect_error(run_on("cuda", kHeat, "no-driver"), 69, {"no NVIDIA driver", "or install one"});
  expect_error(run_on("cuda", kHeat, "old"), 69, {"GPU 0 (Emulated) is unusable", "sm_80"});
  expect_error(run_on("cpu", kHeat + " --fault device-lost:0@1"), 2, {"this run is on the CPU"});
  const Ended ended = run_on("auto", kHeat, "old-driver");
  BOOST_TEST(ended.status == 0);
  BOOST_TEST(ended.says("Kernels run on the CPU: the NVIDIA driver is too old"));
}

BOOST_AUTO_TEST_CASE(a_missing_driver_is_mentioned_only_where_there_is_an_nvidia_gpu,
                     *boost::unit_test::precondition([](boost::unit_test::test_unit_id /*test*/) {
                       return Bench().shell("unshare -rm test -d /sys/bus/pci/devices").status == 0;
                     })) {
  create_directories(folder / "pci/0000:01:00.0");
  const auto messages_with = [&](const std::string& vendor, const std::string& kind) {
    folder.write("pci/0000:01:00.0/vendor", vendor + "\n");
    folder.write("pci/0000:01:00.0/class", kind + "\n");
    const Ended ended = shell(
        "EMULATED_GPUS=no-driver exec unshare -rm sh -c 'mount --bind pci /sys/bus/pci/devices "
        "&& exec \"$DEVICE_PROGRAM\" run " +
        kHeat + " -o out.tsv'");
    BOOST_TEST(ended.status == 0, ended.messages);
    return ended.messages;
  };
  BOOST_TEST(contains(messages_with("0x10de", "0x030200"), "no NVIDIA driver is installed"));
  BOOST_TEST(!contains(messages_with("0x8086", "0x030000"), "Kernels run"));
  BOOST_TEST(!contains(messages_with("0x10de", "0x060400"), "Kernels run"));
}

BOOST_AUTO_TEST_CASE(auto_takes_a_gpu_only_where_it_expects_a_gain) {
  for (const std::string& job :
       {kHeat, std::string("pagerank graph.txt"), std::string("wcc graph.txt")}) {
    const Ended ended = run_on("auto", job + " --workers 1");
    BOOST_TEST(ended.says("on the CPU: a GPU is unlikely to be faster"), ended.messages);
    BOOST_TEST(devices_in(ended) == Devices{"cpu"});
  }
  // A pipe may hold any amount. With no GPU left, the run goes on on the CPU.
  const Ended piped =
      shell("cat graph.txt | EMULATED_GPUS=broken \"$DEVICE_PROGRAM\" run pagerank - -o out.tsv");
  BOOST_TEST((piped.status == 0 && piped.says("Kernels run on GPU 0")), piped.messages);
  BOOST_TEST(piped.says("goes on on the CPU"));
}

BOOST_AUTO_TEST_CASE(under_auto_a_run_that_has_used_a_gpu_resumes_on_one) {
  const std::string job = "pagerank graph.txt --workers 1";
  const std::string expected = result_on("cuda", job);
  const Ended failed = run_on("cuda", job + " --checkpoint-every 1 --fault fatal:0@4");
  BOOST_TEST_REQUIRE(failed.status == 1);
  remove(folder / "graph.txt");
  const Ended resumed = shell("EMULATED_GPUS=sound exec \"$DEVICE_PROGRAM\" resume " +
                              failed.report.at("id").get<std::string>() + " --device auto");
  BOOST_TEST((resumed.status == 0 && resumed.says("Kernels run on GPU 0")), resumed.messages);
  BOOST_TEST((output() == expected));
}

BOOST_AUTO_TEST_CASE(a_search_along_a_path_does_not_wait_for_each_wave) {
  std::string path;
  for (int v = 0; v < 800; ++v) path += std::to_string(v) + " " + std::to_string(v + 1) + "\n";
  folder.write("path.txt", path);
  bytes_that_cross("bfs path.txt --source 0 --workers 1 --recovery off");
  BOOST_TEST(std::stoi(shell("wc -l <copies").standard_output) < 100);
  BOOST_TEST(output().ends_with("800\t800\n"));
}

BOOST_AUTO_TEST_CASE(workers_are_spread_over_the_gpus_of_one_model) {
  const std::string expected = result_on("cpu", kHeat);
  const Ended fitted = run_on("prefer-cuda", kHeat, "old,sound,other,sound");
  BOOST_TEST(fitted.says("Kernels run on GPUs 1, 3 (Emulated)."));
  BOOST_TEST(devices_in(fitted) == (Devices{"cuda:1", "cuda:3"}));
  const Ended shared = run_on("cuda", kHeat + " --workers 4 --processes 1", "sound,sound");
  BOOST_TEST(devices_in(shared) == (Devices{"cuda:0", "cuda:0", "cuda:1", "cuda:1"}));
  BOOST_TEST((output() == expected));
}

BOOST_AUTO_TEST_CASE(a_gpu_that_keeps_failing_is_left_for_another) {
  const std::string job = "pagerank graph.txt --iterations 5 --workers 2";
  const std::string expected = result_on("cuda", job);
  for (const std::string fault : {"broken", "busy"}) {
    const Ended ended = run_on("cuda", job, "sound," + fault);
    BOOST_TEST((output() == expected), ended.messages);
    BOOST_TEST(ended.says("GPU 1 keeps failing and is avoided; its workers move"));
    BOOST_TEST(devices_in(ended) == (Devices{"cuda:0", "cuda:0"}));
    BOOST_TEST(ended.all("worker_failed").size() == (fault == "busy" ? 6U : 2U));
  }
}

BOOST_AUTO_TEST_CASE(with_no_gpu_left_prefer_cuda_goes_on_on_the_cpu_and_cuda_exits_69) {
  const std::string job = "pagerank graph.txt --iterations 9 --workers 2 --processes 2";
  const std::string faults =
      " --checkpoint-every 2 --fault device-lost:1@3 --fault device-lost:1@7";
  const std::string expected = result_on("cpu", job);
  const Ended ended = run_on("prefer-cuda", job + faults);
  BOOST_TEST(ended.says("on the CPU, so the last bits may change"), ended.messages);
  BOOST_TEST(!ended.says("deterministic"));
  BOOST_TEST(devices_in(ended) == (Devices{"cuda:0", "cpu"}));
  expect_close(output(), expected, 1e-11);
  expect_error(run_on("cuda", job + faults), 69, {"lost its context", "no other GPU"});
  expect_error(run_on("cuda", kHeat + " --processes 0", "broken"), 69, {"--processes 0"});
}

BOOST_AUTO_TEST_CASE(a_search_goes_on_with_one_worker_on_a_gpu_and_one_on_the_cpu) {
  for (const std::string job : {"bfs graph.txt --undirected --source 30060",
                                "sssp graph.txt --source 1", "wcc graph.txt"}) {
    const std::string expected = result_on("cpu", job);
    const std::string second = job.starts_with("wcc") ? "0@0.collective-2" : "0@1";
    const Ended ended = run_on(
        "prefer-cuda",
        job + " --workers 2 --processes 2 --fault device-lost:0@0 --fault device-lost:" + second);
    BOOST_TEST(devices_in(ended) == (Devices{"cpu", "cuda:0"}));
    BOOST_TEST((output() == expected), job);
  }
}

BOOST_AUTO_TEST_CASE(a_job_too_large_for_the_gpu_is_told_what_it_lacks) {
  expect_error(run_on("cuda", kHeat, "cramped"), 69, {"too little memory: 2 MB more are needed"});
  const std::string expected = result_on("cpu", kHeat);
  BOOST_TEST(run_on("prefer-cuda", kHeat + " --fresh", "cramped").says("goes on on the CPU"));
  BOOST_TEST((output() == expected));
}

BOOST_AUTO_TEST_CASE(a_superstep_waits_for_the_memory_that_a_checkpoint_has_borrowed) {
  // Two of its grids fit, and three do not.
  const std::string job = "heat --size 220 --iterations 40 --workers 1 --checkpoint-every 1";
  const Ended ended = run_on("cuda", job, "cramped");
  BOOST_TEST((ended.status == 0 && ended.all("worker_failed").empty()), ended.messages);
}

BOOST_AUTO_TEST_CASE(the_restart_budget_does_not_end_a_run_that_can_leave_its_gpus) {
  const Ended ended =
      run_on("prefer-cuda", "heat --size 9 --workers 1 --max-restarts 1", "broken,broken");
  BOOST_TEST((ended.status == 0 && ended.says("goes on on the CPU")), ended.messages);
}

BOOST_AUTO_TEST_CASE(state_stays_on_the_device_between_supersteps) {
  const auto per_superstep = [&](const std::string& job) {
    const std::string options = " --workers 2 --recovery off --iterations ";
    return (bytes_that_cross(job + options + "13") - bytes_that_cross(job + options + "3")) / 10;
  };
  // Each worker sends one row down and takes one up, of a field of 1.3 MB.
  BOOST_TEST(per_superstep("heat --size 400") == 4 * 400 * sizeof(double));
  // The table has 72 KB, and two sums of 7 numbers and two vectors of 4 cross.
  BOOST_TEST(per_superstep("logreg table.csv --label y --tolerance 0") <= 2 * (7 + 4) * 8U);
  // With one worker there are no messages, only the parts of two sums.
  const std::string alone = "pagerank graph.txt --workers 1 --recovery off --iterations ";
  BOOST_TEST(bytes_that_cross(alone + "4") - bytes_that_cross(alone + "3") == 2 * 1024 * 8U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace understudy::testing
