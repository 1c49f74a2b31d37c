#include "base/process/memory_limits.hpp"

#include <boost/test/unit_test.hpp>

#include "base/process/memory_need.hpp"
#include "tests/support/temporary_folder.hpp"
#include "understudy/errors.hpp"

namespace understudy::engine {
namespace {

/// The files of a host with 8 GB, half of it available.
struct KernelFiles {
  KernelFiles() {
    write("proc/meminfo", "MemTotal: 8000000 kB\nMemAvailable: 4000000 kB\n");
    write("proc/vmstat", "oom_kill 0\n");
  }

  void write(const std::string& name, const std::string& text) const {
    create_directories((root / name).parent_path());
    root.write(name, text);
  }

  void nest_in_version_2() const {
    write("proc/self/cgroup", "0::/job/step\n");
    write("sys/fs/cgroup/job/memory.max", "900000000\n");
    write("sys/fs/cgroup/job/memory.current", "800000000\n");
    write("sys/fs/cgroup/job/memory.stat",
          "file 700000000\nshmem 200000000\ninactive_file 400000000\nactive_file 100000000\n");
    write("sys/fs/cgroup/job/step/memory.max", "max\n");
    write("sys/fs/cgroup/job/step/memory.events", "oom 0\noom_kill 0\n");
  }

  testing::TemporaryFolder root;
};

BOOST_FIXTURE_TEST_SUITE(limits_on_memory, KernelFiles)

BOOST_AUTO_TEST_CASE(a_need_is_refused_only_if_the_workers_of_this_host_cannot_hold_it) {
  const auto refusal = [&](HostShare share, double least) {
    this_thread_share() = share;
    std::string text;
    try {
      require_memory("big.txt", {least, 2 * least}, root / "");
    } catch (const InputError& error) {
      text = error.what();
    }
    this_thread_share() = {};
    return text;
  };
  BOOST_TEST(refusal({2, 8}, 4e9) == "");
  BOOST_TEST(refusal({4, 8}, 4e9) ==
             "big.txt cannot fit in memory: this host would need at least 16000 MB, which is more "
             "than the host's 8192 MB. The whole run needs up to about 64000 MB, so 8 such hosts "
             "should do");
  write("proc/meminfo", "MemTotal: 8000000 kB\nMemAvailable: 1 kB\nSwapTotal: 8000000 kB\n");
  BOOST_TEST(refusal({4, 8}, 4e9) == "");
  nest_in_version_2();
  BOOST_TEST(refusal({1, 1}, 1e9).find("900 MB on cgroup /job") != std::string::npos);
}

BOOST_AUTO_TEST_CASE(a_limit_above_the_own_cgroup_counts_shared_memory_and_no_page_cache) {
  nest_in_version_2();
  const std::vector<MemoryLimit> limits = memory_limits(root.path());
  BOOST_TEST_REQUIRE(limits.size() == 2U);
  BOOST_TEST(limits[0].available_bytes == 4'096'000'000U);
  BOOST_TEST(limits[1].name == "the memory limit of 900 MB on cgroup /job");
  BOOST_TEST(limits[1].available_bytes == 600'000'000U);
}

BOOST_AUTO_TEST_CASE(version_1_gives_a_container_the_limit_of_a_group_that_it_cannot_see) {
  write("proc/self/cgroup", "4:memory:/pods/7\n1:cpu:/\n0::/\n");
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
  write("sys/fs/cgroup/memory/memory.usage_in_bytes", "300000000\n");
  BOOST_TEST(memory_limits(root.path()).size() == 1U);
  write("sys/fs/cgroup/memory/memory.stat",
        "inactive_file 1\nhierarchical_memory_limit 500000000\ntotal_inactive_file 50000000\n");
  BOOST_TEST(memory_limits(root.path()).at(1).available_bytes == 250'000'000U);
}

BOOST_AUTO_TEST_CASE(a_kill_is_put_down_to_the_limit_that_was_reached) {
  nest_in_version_2();
  const OomWatch watch(root.path());
  write("proc/vmstat", "oom_kill 1\n");
  BOOST_TEST(!watch.cause_of_kill().has_value(), "that kill was in another cgroup");
  write("sys/fs/cgroup/job/step/memory.events", "oom 0\noom_kill 1\n");
  BOOST_TEST(watch.cause_of_kill().value() == "the host ran out of memory");
  write("sys/fs/cgroup/job/memory.events", "oom 1\noom_kill 1\n");
  BOOST_TEST(watch.cause_of_kill().value() ==
             "the memory limit of 900 MB on cgroup /job was reached");
}

BOOST_AUTO_TEST_CASE(version_1_counts_kills_in_files_of_its_own) {
  write("proc/self/cgroup", "4:memory:/job\n");
  write("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "700000000\n");
  write("sys/fs/cgroup/memory/job/memory.oom_control", "oom_kill_disable 0\noom_kill 0\n");
  const OomWatch watch(root.path());
  write("sys/fs/cgroup/memory/job/memory.failcnt", "31\n");
  BOOST_TEST(!watch.cause_of_kill().has_value(), "only page cache was reclaimed");
  write("sys/fs/cgroup/memory/job/memory.oom_control", "oom_kill_disable 0\noom_kill 1\n");
  BOOST_TEST(watch.cause_of_kill().value() ==
             "the memory limit of 700 MB on cgroup /job was reached");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::engine
