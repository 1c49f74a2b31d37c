#include "base/files/rolling_text.hpp"

#include <boost/test/unit_test.hpp>

#include "tests/support/temporary_folder.hpp"

namespace understudy::engine {
namespace {

BOOST_AUTO_TEST_CASE(rolling_text_keeps_its_start_and_its_end_over_writers) {
  const testing::TemporaryFolder folder;
  for (char letter = 'a'; letter <= 'i'; ++letter) {
    BOOST_TEST(RollingText(folder / "text", 4).append(std::string{letter, '\n'}));
  }
  std::string kept;
  read_rolling_text(folder / "text", [&](const std::string& line) { kept += line; });
  BOOST_TEST(kept == "abghi");
  BOOST_TEST(!RollingText(folder / "absent/text", 4).append("a"));
}

BOOST_AUTO_TEST_CASE(half_a_line_of_one_writer_spoils_no_line_of_the_next) {
  const testing::TemporaryFolder folder;
  RollingText(folder / "text", 99).append("a\nb");
  RollingText next(folder / "text", 99);
  next.append("c");
  next.append("d\n");
  BOOST_TEST(testing::read_text(folder / "text") == "a\nb\ncd\n");
}

}  // namespace
}  // namespace understudy::engine
