#include "base/process/numa.hpp"

#include <boost/test/unit_test.hpp>
#include <thread>

#include "tests/support/temporary_folder.hpp"

namespace understudy::engine {
namespace {

using Cores = std::vector<int>;

/// Two nodes, whose hardware threads are numbered as Linux numbers them.
struct TwoSockets : testing::TemporaryFolder {
  TwoSockets() {
    for (const int core : all) {
      create_directories(*this / "sys/devices/system/node" / (core % 4 < 2 ? "node0" : "node1") /
                         ("cpu" + std::to_string(core)));
    }
    write("sys/devices/system/node/online", "0-1\n");
  }

  Cores of(std::uint32_t process, std::uint32_t processes, const Cores& allowed) const {
    return cores_of_own_node(allowed, process, processes, *this / "");
  }

  const Cores all{0, 1, 2, 3, 4, 5, 6, 7};
};

BOOST_FIXTURE_TEST_SUITE(numa_nodes, TwoSockets)

BOOST_AUTO_TEST_CASE(consecutive_processes_share_a_node) {
  BOOST_TEST(of(0, 4, all) == (Cores{0, 1, 4, 5}));
  BOOST_TEST(of(1, 4, all) == (Cores{0, 1, 4, 5}));
  BOOST_TEST(of(2, 4, all) == (Cores{2, 3, 6, 7}));
  BOOST_TEST(of(1, 2, {1, 2}) == Cores{2});
}

BOOST_AUTO_TEST_CASE(no_process_is_bound_unless_the_nodes_get_equal_loads) {
  BOOST_TEST(of(0, 3, all).empty());
  BOOST_TEST(of(0, 2, {0, 1, 2}).empty());
  BOOST_TEST(of(0, 2, {0, 1}).empty());
  BOOST_TEST(cores_of_own_node(all, 0, 2, *this / "absent").empty());
}

BOOST_AUTO_TEST_CASE(a_thread_inherits_the_binding_of_its_parent) {
  const Cores last{allowed_cores().back()};
  Cores seen;
  std::thread([&] {
    bind_to(last);
    std::thread([&] { seen = allowed_cores(); }).join();
  }).join();
  BOOST_TEST(seen == last);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::engine
