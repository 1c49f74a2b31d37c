// A test program whose `main` serves some of its jobs, as a user's may.

#include <boost/test/unit_test.hpp>

#include "tests/kit/jobs.hpp"
#include "understudy/run.hpp"

int main(int argc, char** argv) {
  using namespace understudy::testing;
  understudy::serve<Served<Ring>>();
  return boost::unit_test::unit_test_main([] { return true; }, argc, argv);
}
