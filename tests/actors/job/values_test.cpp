// Storable types and random numbers.

#include <boost/test/unit_test.hpp>

#include <array>
#include <deque>
#include <map>
#include <set>

#include "understudy/random.hpp"
#include "understudy/storable.hpp"

namespace library {

struct Route {
  std::string name;
  std::vector<int> stops;

  bool operator==(const Route&) const = default;
};

}  // namespace library

// Outside the type's namespace, as for a type from another library.
void save(understudy::Writer& out, const library::Route& route) { out(route.name, route.stops); }
void load(understudy::Reader& in, library::Route& route) { in(route.name, route.stops); }

namespace {

template <class T>
std::string bytes_of(const T& value) {
  understudy::Writer out;
  out(value);
  return out.take();
}

template <class T>
bool comes_back(const T& value, T other = T{}) {
  const std::string bytes = bytes_of(value);
  understudy::Reader in(std::as_bytes(std::span(bytes)));
  in(other);
  return in.at_end() && other == value;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(storable_types)

BOOST_AUTO_TEST_CASE(every_kind_comes_back_and_replaces_what_was_there) {
  using library::Route;
  BOOST_TEST(comes_back(-1.5));
  BOOST_TEST(comes_back(std::string("a\0b", 3), std::string("longer than it")));
  BOOST_TEST(comes_back(std::vector<bool>{true, false, true}));
  BOOST_TEST(comes_back(std::vector<std::string>{"", "x"}, {"old"}));
  BOOST_TEST(comes_back(std::deque<int>{3, 1, 2}));
  BOOST_TEST(comes_back(std::multiset<int>{3, 1, 3}, {9}));
  BOOST_TEST(comes_back(std::array<std::string, 2>{"a", "b"}));
  BOOST_TEST(comes_back(std::tuple<int, std::string, std::pair<char, double>>{1, "t", {'c', 2}}));
  BOOST_TEST(comes_back(std::optional<std::string>(), std::optional<std::string>("old")));
  BOOST_TEST(comes_back(std::optional<int>(4)));
  BOOST_TEST(
      comes_back(std::map<std::string, std::vector<Route>>{{"a", {{"ring", {1, 2}}}}, {"b", {}}},
                 {{"old", {}}}));
}

BOOST_AUTO_TEST_CASE(padding_is_not_stored) {
  struct Padded {
    char tag;
    double value;
  };
  const auto with_padding = [](int filler) {
    std::vector<Padded> values(1);
    std::memset(values.data(), filler, sizeof(Padded));
    values[0].tag = 'x';
    values[0].value = 1;
    return bytes_of(values);
  };
  BOOST_TEST(with_padding(0) == with_padding(0x5a));
}

BOOST_AUTO_TEST_CASE(a_length_past_the_end_is_refused_before_any_allocation) {
  const std::string bytes = bytes_of(std::uint64_t{1} << 60U);
  std::vector<double> values;
  understudy::Reader reader(std::as_bytes(std::span{bytes}));
  BOOST_CHECK_THROW(reader(values), understudy::FatalError);
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(random_numbers)

// The answers that Philox's authors publish with Random123.
BOOST_AUTO_TEST_CASE(philox_gives_the_published_answers) {
  using understudy::detail::philox;
  const auto zeros = philox({0, 0}, 0);
  BOOST_TEST((zeros.low == 0xe169c58d'6627e8d5U && zeros.high == 0x9b00dbd8'bc57ac4cU));
  const auto pi = philox({0x85a308d3'243f6a88U, 0x03707344'13198a2eU}, 0x299f31d0'a4093822U);
  BOOST_TEST((pi.low == 0x94fdcceb'd16cfe09U && pi.high == 0x24126ea1'5001e420U));
}

BOOST_AUTO_TEST_CASE(draws_follow_their_distributions_along_and_across_elements) {
  constexpr int kElements = 20'000;
  constexpr int kEach = 5;
  constexpr double kCount = kElements * kEach;
  const understudy::RandomStream stream(42);
  double uniform = 0;
  double normal = 0;
  double squares = 0;
  std::array<double, 3> counts{};
  std::set<std::uint64_t> distinct;
  for (int element = 0; element < kElements; ++element) {
    understudy::Draws draw = stream(element);
    for (int i = 0; i < kEach; ++i) {
      uniform += draw.uniform() / kCount;
      const double x = draw.normal();
      normal += x / kCount;
      squares += x * x / kCount;
      counts.at(draw.below(3)) += 1 / kCount;
      distinct.insert(draw.bits());
    }
  }
  BOOST_TEST(std::abs(uniform - 0.5) < 0.005);
  BOOST_TEST(std::abs(normal) < 0.015);
  BOOST_TEST(std::abs(squares - 1) < 0.02);
  for (const double share : counts) BOOST_TEST(std::abs(share - 1.0 / 3) < 0.007);
  BOOST_TEST(distinct.size() == std::size_t{kElements} * kEach);
}

BOOST_AUTO_TEST_SUITE_END()
