// What senders retain for other hosts until a checkpoint.
#include "tests/runs/cluster/cluster_bench.hpp"

namespace understudy::testing {
namespace {

const std::string kOnTwoHosts =
    " --nodes 2 --processes 1 --listen 127.0.0.1:0 --key key --checkpoint-every 1h";

std::uint64_t megabytes_of(pid_t process, const std::string& key) {
  const std::string status = read_text("/proc/" + std::to_string(process) + "/status");
  return std::stoull(status.substr(status.find(key) + key.size())) / 1000;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(retained_batches, ClusterBench)

// In 50 supersteps a host sends 2.5 MB to the other, 3 KB at a time. With a slot of 1 MiB for each,
// it would map 800 MB, which all become resident where the kernel gives huge pages.
BOOST_AUTO_TEST_CASE(small_batches_take_little_more_memory_than_their_bytes) {
  const std::string job = kEightMixers + " --messages 128 --steps 60";
  hold("5");
  hold("55");
  start_root(job + kOnTwoHosts);
  add_node();
  await_held("5", 8);
  const pid_t process = root->pid_of(0);
  const std::uint64_t before = megabytes_of(process, "VmData:");
  release("5");
  await_held("55", 8);
  BOOST_TEST(megabytes_of(process, "VmData:") < before + 200);
  release("55");
  expect_right(root->wait(), job);
}

// The messages and their log stay within the budget. What it takes to hold each of them does not.
BOOST_AUTO_TEST_CASE(the_budget_counts_the_memory_of_a_batch_and_not_only_its_bytes) {
  const std::string job = kEightMixers + " --messages 1 --steps 100";
  start_root(job + kOnTwoHosts + " --log-budget 64K");
  add_node();
  const Ended ended = root->wait();
  expect_right(ended, job);
  BOOST_TEST(!ended.all("checkpoint_committed").empty());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace understudy::testing
