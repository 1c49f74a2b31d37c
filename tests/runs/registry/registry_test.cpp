// The registry, as programs of several releases share it.

#include "runs/registry/registry.hpp"

#include <boost/test/unit_test.hpp>

#include "tests/support/temporary_folder.hpp"

namespace understudy::testing {
namespace {

using namespace engine;

BOOST_FIXTURE_TEST_SUITE(registry, TemporaryFolder)

BOOST_AUTO_TEST_CASE(columns_that_a_later_release_has_added_change_nothing) {
  const std::filesystem::path file = path() / "registry.sqlite";
  Registry(file).save({.id = "aa", .launches = {{.started = 1}}});
  Database(file).execute(
      "ALTER TABLE runs ADD COLUMN extra TEXT; ALTER TABLE launches ADD COLUMN extra TEXT;"
      "ALTER TABLE facts ADD COLUMN extra TEXT");
  Registry(file).save({.id = "bb",
                       .name = "name",
                       .cache_key = "key",
                       .supersteps = 7,
                       .rows = 8,
                       .results = {{"loss", "1"}},
                       .launches = {{"failed", "fatal", "why", "build", "host", 3, 4, 5, 6}}});
  const RunEntry run = Registry(file).reusable("key").at(0);
  BOOST_TEST(
      (run.name == "name" && run.cache_key == "key" && run.supersteps == 7 && run.rows == 8));
  BOOST_TEST(run.results.at("loss") == "1");
  const LaunchEntry& launch = run.launches.at(0);
  BOOST_TEST(
      (launch.state == "failed" && launch.failure_class == "fatal" && launch.message == "why"));
  BOOST_TEST((launch.build == "build" && launch.host == "host" && launch.pid == 3));
  BOOST_TEST((launch.started == 4 && launch.ended == 5 && launch.attempts == 6));
}

BOOST_AUTO_TEST_CASE(a_higher_version_is_refused) {
  const std::filesystem::path file = path() / "registry.sqlite";
  Database(file).execute("PRAGMA user_version = 2");
  BOOST_CHECK_THROW(Registry(file).newest(1), DatabaseError);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::testing
