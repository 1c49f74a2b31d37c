// Seeing a run: on a terminal, in its page and trace, and in its metrics.

#include "tests/end_to_end/tally_bench.hpp"

namespace understudy::testing {
namespace {

struct WatchingBench : TallyBench {
  /// What a terminal gets from a run that lasts a few pulses.
  std::string on_terminal(const std::string& settings, const std::string& options = "") {
    const Ended ended =
        shell("export T; " + settings +
              R"( SHELL=/bin/sh script -qec '"$T" run mixer --workers 2 --steps 100 )"
              "--pause 12 --fault kill:1@50 -o out.tsv " +
              options + "' /dev/null </dev/null");
    BOOST_TEST(ended.status == 0, ended.standard_output << ended.messages);
    return ended.standard_output;
  }
};

// By worker, the names of its spans. It checks that they follow each other with no gap.
std::map<int, std::set<std::string>> activities_in(const Json& trace) {
  std::map<int, std::set<std::string>> activities;
  std::map<int, std::int64_t> reached;
  for (const Json& event : trace.at("traceEvents")) {
    if (event["ph"] != "X") continue;
    const int worker = event["tid"].get<int>() - 2;
    BOOST_TEST(event["ts"] == reached[worker]);
    reached[worker] += event["dur"].get<std::int64_t>();
    activities[worker].insert(event["name"].get<std::string>());
  }
  return activities;
}

BOOST_FIXTURE_TEST_SUITE(watching, WatchingBench)

BOOST_AUTO_TEST_CASE(a_terminal_gets_a_live_line_and_anything_else_plain_lines) {
  const std::string live = on_terminal("TERM=xterm NO_COLOR=");
  for (const char* text : {"loading", "] superstep ", "\033[32munderstudy: recovered", "done in"})
    BOOST_TEST(contains(live, text), live);
  const std::string colourless = on_terminal("TERM=xterm NO_COLOR=1");
  BOOST_TEST((contains(colourless, "] superstep ") && !contains(colourless, "\033[0m")));
  const std::string dumb = on_terminal("TERM=dumb");
  BOOST_TEST((contains(dumb, "done in") && !contains(dumb, "\033")));
  BOOST_TEST(on_terminal("TERM=xterm", "--quiet") == "");
  BOOST_TEST(!shell("TERM=xterm " + tally("start --steps 2")).says("\033"));
}

BOOST_AUTO_TEST_CASE(the_trace_shows_who_replayed_and_who_waited) {
  run("mixer --workers 2 --processes 2 --pause 2 --checkpoint-every 4 --fault kill:1@7 --trace "
      "live.json --name n");
  BOOST_TEST(shell("\"$U\" report n --trace stored.json").standard_output == "");
  const Json trace = Json::parse(read_text(folder / "live.json"));
  BOOST_TEST((trace == Json::parse(read_text(folder / "stored.json"))));
  auto activities = activities_in(trace);
  const std::set<std::string> calm{"checkpoint", "compute", "exchange", "load", "wait", "write"};
  BOOST_TEST((activities[0] == calm));
  BOOST_TEST((activities[1].contains("failure") && activities[1].contains("replay")));
  BOOST_TEST(run("mixer --trace out.tsv").says("--trace cannot go to out.tsv"));
}

BOOST_AUTO_TEST_CASE(the_page_of_a_failed_run_keeps_text_as_text) {
  shell(tally("start --bug throw --checkpoint-every 2 --name '<img src=x>'"));
  BOOST_TEST(shell("\"$U\" report '<img src=x>' -o page.html").status == 0);
  const std::string page = read_text(folder / "page.html");
  for (const char* text : {"&#60;script&#62;alert(1)", "The slowest is worker", "Counter heard",
                           "Bytes sent", "<path class=\"failure\""}) {
    BOOST_TEST(contains(page, text), text);
  }
  for (const char* text : {"<script", "<img", "<b>\\", "http:", "https:"})
    BOOST_TEST(!contains(page, text), text);
  shell("\"${E}2\" resume '<img src=x>'");
  BOOST_TEST(contains(shell("\"$U\" report '<img src=x>'").standard_output, "resumed at"));
  for (const std::string file : {"out.tsv", "start"})
    BOOST_TEST(shell("\"$U\" report '<img src=x>' -o " + file).status == 2);
  shell(tally("absent --name early"));
  BOOST_TEST(contains(shell("\"$U\" report early").standard_output, "cannot read absent"));
}

BOOST_AUTO_TEST_CASE(metrics_are_served_on_loopback_while_the_run_lasts) {
  folder.write("hold", "");
  const auto running = start_shell(tally("start --metrics 0 --name held --fault kill:2@2"));
  await_held_tally("held");
  const std::string note = running->await_event({{"event", "note"}})["text"];
  const std::string port = note.substr(note.rfind(':') + 1, note.rfind('/') - note.rfind(':') - 1);
  BOOST_TEST(std::ranges::count(loopback_ports_of({running->pid()}), std::stoi(port)) == 1);
  const std::string text = metrics_on(port);
  for (const char* line : {"understudy_superstep 5\n", "understudy_recoveries_total 1\n",
                           "understudy_worker_awaited{worker=\"1\"} 1\n",
                           "understudy_worker_attempt{worker=\"2\"} 2\n",
                           R"(understudy_job_figure{name="rounds \"<b>\\"} 17)"}) {
    BOOST_TEST(contains(text, line), line << " is not in:\n" << text);
  }
  expect_error(shell(tally("start --metrics " + port)), 2, {"--metrics cannot listen"});
  remove(folder / "hold");
  BOOST_TEST(running->wait().status == 0);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::testing
