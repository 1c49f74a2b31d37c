#include <boost/test/unit_test.hpp>

#include "tests/simulator/world.hpp"

namespace understudy::engine::simulation {
namespace {

TreeOptions cluster_of(std::uint32_t workers, std::uint32_t processes, std::uint32_t nodes) {
  return {.workers = workers, .processes = processes, .cluster = ClusterOptions{.nodes = nodes}};
}

NodePool pool_of(const TreeOptions& options, std::uint32_t present) {
  NodePool pool(options);
  for (std::uint32_t node = 1; node < present; ++node) pool.add(NodeId(node), "", {});
  return pool;
}

std::vector<std::uint32_t> nodes_of(const NodePool& pool, std::uint32_t processes) {
  std::vector<std::uint32_t> nodes;
  for (ProcessId process; process.value < processes; process = process.next()) {
    nodes.push_back(pool.assignment(process).node.value().value);
  }
  return nodes;
}

BOOST_AUTO_TEST_SUITE(clusters)

BOOST_AUTO_TEST_CASE(a_thousand_workers_on_64_nodes_lose_three_and_nobody_else_computes_again) {
  Schedule schedule{.seed = 7, .options = cluster_of(1024, 128, 64), .spares = 1, .steady = false};
  schedule.job = {.workers = 1024, .supersteps = 7, .pattern = JobShape::Pattern::kDoubling};
  schedule.options.recovery.interval = EverySupersteps{3};
  World world(schedule, {});
  const auto run_to = [&](std::uint64_t superstep) {
    while (world.position().place.superstep < superstep) world.step();
  };
  run_to(2);
  world.strike(Fault::kKillNode, WorkerId(500), {});
  run_to(5);
  world.strike(Fault::kCutOffNode, WorkerId(20), {});
  world.strike(Fault::kKillNode, WorkerId(1023), {});
  while (!world.finished()) world.step();
  for (const char* name : {"success", "confined recovery from the input", "moved to a spare",
                           "confined recovery from a checkpoint", "spread over the others"}) {
    BOOST_TEST(world.reached().contains(name), name);
  }
  for (const std::string& name : world.reached()) BOOST_TEST(!name.starts_with("rollback"));
}

BOOST_AUTO_TEST_CASE(no_process_has_a_node_until_all_nodes_are_there) {
  NodePool pool = pool_of(cluster_of(12, 6, 3), 2);
  BOOST_TEST(!pool.assignment(ProcessId(0)).node.has_value());
  pool.remove(NodeId(1), {});
  pool.add(NodeId(2), "", {});
  BOOST_TEST(!pool.has_started());
  pool.add(NodeId(3), "", {});
  BOOST_TEST(nodes_of(pool, 6) == (std::vector<std::uint32_t>{0, 0, 2, 2, 3, 3}));
}

BOOST_AUTO_TEST_CASE(a_root_that_took_over_starts_with_the_nodes_that_it_expects) {
  TreeOptions options = cluster_of(12, 6, 3);
  options.cluster->takeover = {.nodes = 2, .wait = Seconds(5)};
  for (const bool is_replaced : {false, true}) {
    Supervisor supervisor({options}, 0);
    supervisor.on_node_joined(NodeId(1), "", 0, {}, Seconds(1));
    supervisor.on_tick(Seconds(1.2));
    BOOST_TEST(!supervisor.pool().has_started());
    if (is_replaced) {
      supervisor.on_node_joined(NodeId(2), "", 0, {}, Seconds(1.2));
      BOOST_TEST(nodes_of(supervisor.pool(), 6) == (std::vector<std::uint32_t>{0, 0, 1, 1, 2, 2}));
    } else {
      supervisor.on_tick(Seconds(1.25));
      BOOST_TEST(nodes_of(supervisor.pool(), 6) == (std::vector<std::uint32_t>{0, 0, 0, 1, 1, 1}));
    }
  }
  options.cluster->takeover->nodes = 6;
  BOOST_TEST(!pool_of(options, 5).has_started());
  BOOST_TEST(nodes_of(pool_of(options, 6), 6) == (std::vector<std::uint32_t>{0, 1, 2, 3, 4, 5}));
}

BOOST_AUTO_TEST_CASE(a_root_that_took_over_waits_no_longer_than_it_was_told) {
  TreeOptions options = cluster_of(12, 6, 4);
  options.cluster->takeover = {.nodes = 3, .wait = Seconds(5)};
  Supervisor supervisor({options}, 0);
  BOOST_TEST(std::ranges::any_of(supervisor.take_actions(), [](const RootAction& action) {
    return std::holds_alternative<action::Wake>(action) &&
           std::get<action::Wake>(action).at == Seconds(5);
  }));
  supervisor.on_node_joined(NodeId(1), "", 0, {}, Seconds(1));
  supervisor.on_tick(Seconds(4.9));
  BOOST_TEST(!supervisor.pool().has_started());
  supervisor.on_tick(Seconds(5));
  BOOST_TEST(nodes_of(supervisor.pool(), 6) == (std::vector<std::uint32_t>{0, 0, 0, 1, 1, 1}));
  BOOST_TEST(std::ranges::count_if(supervisor.take_actions(), [](const RootAction& action) {
               return std::holds_alternative<action::Spawn>(action);
             }) == 6);
}

BOOST_AUTO_TEST_CASE(a_spare_takes_all_of_a_lost_node_and_survivors_take_a_share_each) {
  NodePool pool = pool_of(cluster_of(12, 6, 3), 4);
  pool.remove(NodeId(1), {});
  BOOST_TEST(nodes_of(pool, 6) == (std::vector<std::uint32_t>{0, 0, 3, 3, 2, 2}));
  BOOST_TEST(pool.assignment(ProcessId(2)).hosting.neighbours.size() == 4U);
  pool.remove(NodeId(2), {});
  BOOST_TEST(nodes_of(pool, 6) == (std::vector<std::uint32_t>{0, 0, 3, 3, 3, 0}));
  BOOST_TEST(pool.assignment(ProcessId(4)).hosting.neighbours.size() == 2U);
}

BOOST_AUTO_TEST_CASE(a_barrier_takes_one_message_for_each_worker_and_other_host) {
  const auto messages_in = [](std::uint32_t supersteps) {
    Schedule schedule{.options = cluster_of(32, 32, 4)};
    schedule.job = {.workers = 32, .supersteps = supersteps, .pattern = JobShape::Pattern::kSilent};
    World world(schedule, {});
    while (!world.finished()) world.step();
    return world.peer_messages();
  };
  // Until a worker has once asked too early, it also sends requests.
  BOOST_TEST(messages_in(30) - messages_in(20) <= 3 * 10 * 32 * 3U);
  BOOST_TEST(messages_in(30) - messages_in(20) >= 10 * 32 * 3U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::engine::simulation
