// Where processes go, and when they move.
#include <boost/test/unit_test.hpp>

#include "tests/simulator/world.hpp"

namespace understudy::engine::simulation {
namespace {

/// One worker in each process, on nodes with these cores. The first is the root's.
NodePool pool_with_cores(std::uint32_t processes, const std::vector<std::uint32_t>& cores,
                         std::uint32_t most = UINT32_MAX) {
  NodePool pool({.workers = processes,
                 .processes = processes,
                 .cluster = ClusterOptions{.nodes = static_cast<std::uint32_t>(cores.size()),
                                           .root_cores = cores.front(),
                                           .most_processes = most,
                                           .threads_follow_cores = true}});
  for (std::uint32_t id = 1; id < cores.size(); ++id)
    pool.add(NodeId(id), "", {.cores = cores[id]});
  return pool;
}

/// A digit for the node of each process.
std::string digits_of(const NodePool& pool, std::uint32_t processes) {
  std::string digits;
  for (ProcessId process; process.value < processes; process = process.next()) {
    digits += std::to_string(pool.assignment(process).node.value().value);
  }
  return digits;
}

void rebalance(NodePool& pool) { pool.adopt(pool.better_layout(Seconds(0)).value(), {}); }

BOOST_AUTO_TEST_SUITE(balance)

BOOST_AUTO_TEST_CASE(processes_and_threads_follow_the_cores_at_the_start_and_after_a_loss) {
  NodePool pool = pool_with_cores(8, {4, 16, 12});
  BOOST_TEST(digits_of(pool, 8) == "01111222");
  BOOST_TEST(pool.assignment(ProcessId(1)).hosting.threads == 4U);
  pool.remove(NodeId(2), {});
  BOOST_TEST(digits_of(pool, 8) == "01111111");
  BOOST_TEST(pool.assignment(ProcessId(5)).hosting.threads == 2U);
}

BOOST_AUTO_TEST_CASE(a_small_spare_takes_only_its_share_of_a_large_host) {
  NodePool pool = pool_with_cores(8, {8, 8});
  pool.add(NodeId(2), "", {.cores = 1});
  pool.remove(NodeId(1), {});
  BOOST_TEST(pool.workers_on(NodeId(2)) == 1U);
}

BOOST_AUTO_TEST_CASE(a_host_gets_no_more_processes_than_it_has_ports) {
  BOOST_TEST(digits_of(pool_with_cores(6, {1, 64}, 4), 6) == "001111");
}

BOOST_AUTO_TEST_CASE(a_run_on_gpus_follows_the_gpus_and_uses_each) {
  const std::vector<int> three{0, 1, 2};
  NodePool pool(
      {.workers = 4, .processes = 4, .devices = {0}, .cluster = ClusterOptions{.root_cores = 64}});
  pool.add(NodeId(1), "", {three, 2});
  rebalance(pool);
  BOOST_TEST(digits_of(pool, 4) == "0111");
  for (std::uint32_t worker = 1; worker < 4; ++worker) {
    const Hosting& hosting = pool.assignment(ProcessId(worker)).hosting;
    BOOST_TEST(Placement::device_of(WorkerId(worker), hosting, three).value() == three[worker - 1]);
  }
}

BOOST_AUTO_TEST_CASE(a_replacement_takes_the_lost_range_and_no_other_process_moves) {
  NodePool pool = pool_with_cores(12, {2, 2, 2, 2});
  pool.remove(NodeId(1), {});
  BOOST_TEST(!pool.better_layout(Seconds(0)).has_value());
  pool.add(NodeId(4), "", {.cores = 2});
  rebalance(pool);
  BOOST_TEST(digits_of(pool, 12) == "000444222333");
}

BOOST_AUTO_TEST_CASE(twice_the_hosts_move_half_of_the_processes) {
  NodePool pool = pool_with_cores(12, {2, 2, 2});
  const std::string before = digits_of(pool, 12);
  for (std::uint32_t id = 3; id < 6; ++id) pool.add(NodeId(id), "", {.cores = 2});
  rebalance(pool);
  const std::string after = digits_of(pool, 12);
  int moved = 0;
  for (std::size_t at = 0; at < after.size(); ++at) moved += before[at] != after[at] ? 1 : 0;
  BOOST_TEST(moved == 6, after);
}

BOOST_AUTO_TEST_CASE(a_host_that_would_not_lower_the_highest_load_stays_a_spare) {
  NodePool pool = pool_with_cores(8, {2, 2, 2, 2});
  pool.add(NodeId(4), "", {.cores = 2});
  BOOST_TEST(!pool.better_layout(Seconds(0)).has_value());
}

BOOST_AUTO_TEST_CASE(the_wait_doubles_with_each_node_that_leaves_early_and_recovers_in_time) {
  MovePolicy policy({.heartbeat_timeout = Seconds(5)});
  const auto employ = [&](double from, double to) {
    policy.on_employed(NodeId(1), Seconds(from));
    policy.on_lost(NodeId(1), Seconds(to));
    return policy.probation(Seconds(to)).count();
  };
  BOOST_TEST(employ(0, 15) == 5);
  BOOST_TEST(employ(20, 21) == 10);
  BOOST_TEST(employ(40, 41) == 20);
  BOOST_TEST(policy.probation(Seconds(3600)).count() == 5);
}

BOOST_AUTO_TEST_CASE(a_run_grows_from_one_host_to_eight_in_one_move) {
  Schedule schedule{.options = {.workers = 32,
                                .processes = 16,
                                .heartbeat_timeout = Seconds(0.01),
                                .cluster = ClusterOptions()},
                    .spares = 7};
  schedule.job = {.workers = 32, .supersteps = 12};
  int moved = 0;
  World world(schedule, {[&](const std::string& line) {
                moved += line.find("28 workers have moved") != std::string::npos ? 1 : 0;
              }});
  while (!world.finished()) world.step();
  BOOST_TEST(moved == 1);
  BOOST_TEST(world.reached().contains("success"));
  BOOST_TEST(!world.reached().contains("a second move"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::engine::simulation
