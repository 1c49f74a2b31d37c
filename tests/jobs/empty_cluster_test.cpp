#include <boost/test/unit_test.hpp>

#include "jobs/kmeans.hpp"
#include "tests/support/temporary_folder.hpp"
#include "understudy/check.hpp"

namespace understudy::testing {
namespace {

// Real seeds are rows, and so leave a cluster empty only by rare chance.
struct BadlySeeded : KMeans {
  void superstep(Step& step) override {
    if (step.number() > 0) return KMeans::superstep(step);
    *centres = {0, 1000, 2000};
    *last_inertia = HUGE_VAL;
    assign(kMove);
  }
};

BOOST_AUTO_TEST_CASE(empty_clusters_get_the_farthest_rows) {
  const TemporaryFolder folder;
  const std::vector<std::string> words{folder.write("t.csv", "0\n2\n20\n22\n60\n62\n"),
                                       "--clusters=3", "--restarts=1", "--workers=2"};
  const RunResult result = run<BadlySeeded>(words);
  BOOST_TEST_REQUIRE(result.ok(), result.error);
  BOOST_TEST(result.results.at("inertia") == 6);
  const CheckResult checked = check<BadlySeeded>(words);
  BOOST_TEST(checked.ok(), checked.message);
}

}  // namespace
}  // namespace understudy::testing
