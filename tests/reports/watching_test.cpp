// The timeline, the live line and texts, from events that are written out here.

#include <boost/test/unit_test.hpp>
#include <nlohmann/json.hpp>

#include "reports/live_line.hpp"
#include "reports/page.hpp"
#include "reports/text.hpp"

namespace understudy::engine {
namespace {

using Json = nlohmann::json;

std::string line(double elapsed, const char* event, Json fields) {
  fields.update({{"time", 1e9 + elapsed}, {"elapsed", elapsed}, {"event", event}});
  return fields.dump();
}

Json standing(int attempt, double busy, double compute, double replay = 0) {
  return {{"attempt", attempt},
          {"figures",
           {{"busy_seconds", busy},
            {"compute_seconds", compute},
            {"replay_seconds", replay},
            {"sent_bytes", 10 * compute}}}};
}

std::string timings(double elapsed, const std::vector<Json>& workers) {
  return line(elapsed, "timings", {{"phase", "compute"}, {"superstep", 0}, {"workers", workers}});
}

std::string story_of(const Timeline& timeline, std::size_t worker) {
  std::string story;
  for (const Timeline::Span& span : timeline.spans_of(worker)) {
    story += kActivityNames.at(static_cast<std::size_t>(span.activity)) +
             (" " + Json(span.end).dump() + ", ");
  }
  return story;
}

BOOST_AUTO_TEST_CASE(a_timeline_gives_each_second_of_a_recovery_to_its_activity) {
  Timeline timeline;
  timeline.add(line(0, "run_started", {{"workers", 2}}));
  timeline.add(timings(1, {standing(1, 0.5, 0), standing(1, 1, 0)}));
  timeline.add(timings(4, {standing(1, 2, 1), standing(1, 4, 3)}));
  Json failure = standing(1, 4, 3);
  failure.update({{"worker", 1}, {"phase", "compute"}, {"superstep", 1}, {"cause", "killed"}});
  timeline.add(line(5, "worker_failed", failure));
  timeline.add(R"({"elapsed":6,"event":"timings","workers":[{"att)");
  timeline.add(line(12, "worker_recovered", {{"worker", 1}}));
  timeline.add(timings(12, {standing(1, 3, 2), standing(2, 5, 3, 2)}));
  BOOST_TEST(story_of(timeline, 0) ==
             "load 1.0, exchange 1.5, compute 2.5, wait 4.0, compute 5.0, wait 12.0, ");
  BOOST_TEST(story_of(timeline, 1) ==
             "load 1.0, compute 5.0, failure 7.0, replay 9.0, compute 12.0, ");
  BOOST_TEST(timeline.samples().back().sent_bytes == 80);
  BOOST_TEST(page_of({}, timeline)
                 .find("The slowest is worker 1: it computed for 7.00 s, and the median worker for "
                       "2.00 s") != std::string::npos);
}

BOOST_AUTO_TEST_CASE(the_live_line_has_the_rate_and_the_time_left_and_fits_the_terminal) {
  std::string shown;
  std::size_t columns = 100;
  LiveLine live({[&](const std::string& text) { shown = text; }, [&] { return columns; }, false});
  const auto pulse = [&](double elapsed, int superstep, const char* state) {
    live.add(
        line(elapsed, "pulse",
             {{"phase", "compute"}, {"superstep", superstep}, {"workers", {{{"state", state}}}}}));
    return shown;
  };
  live.add(line(0, "run_started", {{"expected_supersteps", 1000}, {"output", nullptr}}));
  BOOST_TEST(pulse(1, 100, "running") == "\033[K[1.00 s] superstep 100 of 1000\r");
  BOOST_TEST(
      pulse(3, 200, "recovering") ==
      "\033[K[3.00 s] superstep 200 of 1000, 50 a second, 16.0 s left, 1 worker recovering\r");
  columns = 5;
  live.print("above\n");
  BOOST_TEST(shown == "\033[Kabove\n[3.0\r");
  live.add(line(4, "writing", Json::object()));
  BOOST_TEST(shown == "\033[K");
}

BOOST_AUTO_TEST_CASE(texts_round_into_the_next_unit_and_steer_nothing) {
  BOOST_TEST(duration_text(0.9999) == "1.00 s");
  BOOST_TEST(duration_text(59.99) == "1 min 0 s");
  BOOST_TEST(duration_text(7500) == "2 h 5 min");
  BOOST_TEST(bytes_text(999'900) == "1.0 MB");
  BOOST_TEST(harmless("\033é\u009b\r\n") == "\\x1bé\\u009b\\x0d\n");
  BOOST_TEST(shell_word("it's $x") == R"('it'\''s $x')");
}

}  // namespace
}  // namespace understudy::engine
