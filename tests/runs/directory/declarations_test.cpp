// The names under which states are stored, and those of release 1.0.

#include "runs/directory/declarations.hpp"

#include <boost/test/unit_test.hpp>

#include "runs/directory/manifest_upgrade.hpp"
#include "understudy/actor.hpp"

namespace declarations_test {

template <class Unit>
struct Quantity {
  double value;
};
struct Metres;  // Never defined.

struct Stateful : understudy::Actor<Quantity<Metres>> {
  State<std::vector<Shape>> shapes{this, "shapes"};
  Constant<Array<float>> points{this, "points"};
  ArrayState<int> marks{this, "marks"};
  Counter seen{this, "seen"};
  Max<double> worst{this, "worst"};
  ArraySum<float> gradient{this, "gradient"};

  void superstep(Step& step) override { step.halt(); }
};

}  // namespace declarations_test

namespace understudy::engine {
namespace {

using Types = std::map<std::string, std::string>;

Declarations stateful() {
  declarations_test::Stateful job;
  return declared_by(job);
}

BOOST_AUTO_TEST_SUITE(declarations)

BOOST_AUTO_TEST_CASE(the_engines_types_have_tags_and_the_users_have_their_names) {
  const Types types = stateful().types;
  BOOST_TEST(types.at("the state 'shapes'") ==
             "state<std::vector<understudy::Shape, std::allocator<understudy::Shape>>> with values "
             "of 32 bytes");
  BOOST_TEST(types.at("aggregate 1") ==
             "worst, aggregate<double, max<double>> with values of 0 bytes");
  BOOST_TEST(types.at("channel 1") ==
             "<messages 0>, channel<declarations_test::Quantity<declarations_test::Metres>> with "
             "values of 8 bytes");
}

BOOST_AUTO_TEST_CASE(the_names_of_release_1_0_become_those_tags) {
  const Manifest stored{
      .declared = {{"the state 'shapes'",
                    "understudy::State<std::vector<understudy::Shape, "
                    "std::allocator<understudy::Shape> > > with values of 32 bytes"},
                   {"the state 'points'",
                    "understudy::Constant<understudy::Array<float> > with values of 4 bytes"},
                   {"the state 'marks'", "understudy::ArrayState<int> with values of 4 bytes"},
                   {"the state 'seen'", "understudy::Counter with values of 8 bytes"},
                   {"aggregate 1",
                    "worst, understudy::detail::Aggregate<double, "
                    "understudy::detail::Greatest<double> > with values of 0 bytes"},
                   {"channel 1",
                    "<messages 0>, "
                    "understudy::detail::Channel<declarations_test::Quantity<declarations_test::"
                    "Metres> > with values of 8 bytes"},
                   {"channel 2",
                    "gradient, understudy::detail::ArrayAggregate<float, "
                    "understudy::detail::Plus<float> > with values of 0 bytes"}},
      .revision = 0};
  BOOST_TEST(incompatibility(upgraded(stored, {}).declared, stateful()) == "");
  BOOST_TEST(incompatibility(stored.declared, stateful()) != "");
}

BOOST_AUTO_TEST_CASE(only_a_changing_state_may_be_new) {
  for (const auto& [name, type] : stateful().types) {
    Types stored = stateful().types;
    stored.erase(name);
    const bool changing = name.starts_with("the state") && name != "the state 'points'";
    BOOST_TEST(incompatibility(stored, stateful()).empty() == changing, name);
  }
}

BOOST_AUTO_TEST_CASE(a_file_of_release_1_0_is_known_by_its_size_and_time_of_modification) {
  const Manifest stored{.identity = {{"the input 'in'", "/old/a"},
                                     {"the file /old/a", "3 bytes, modified 1.0, changed 1.0"}},
                        .revision = 0};
  for (const auto& [stamp, same] : {std::pair("3 bytes, modified 1.0, changed 2.0", true),
                                    {"3 bytes, modified 2.0, changed 2.0", false}}) {
    const JobDescription job{.stamps = {{"/new/a", stamp}},
                             .files = {{"in", {"/new/a", {}, {"now"}}}}};
    const Manifest manifest = upgraded(stored, job);
    BOOST_TEST((manifest.identity == Types{{"the input 'in'", "a file"}}));
    BOOST_TEST((manifest.inputs.at("in").stamp == "now") == same);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::engine
