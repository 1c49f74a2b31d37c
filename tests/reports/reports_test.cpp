// Reports and progress lines, from event streams that are written out here.

#include <boost/test/unit_test.hpp>
#include <nlohmann/json.hpp>

#include "reports/progress.hpp"
#include "reports/report.hpp"

namespace understudy::engine {
namespace {

using Json = nlohmann::json;

class Stream {
 public:
  void add(double elapsed, const char* event, Json fields) {
    fields.update({{"time", 1e9 + elapsed}, {"elapsed", elapsed}, {"event", event}});
    const std::string line = fields.dump();
    report_.add(line);
    progress_.add(line);
    quiet_progress_.add(line);
  }

  void start(const Json& resumed_from = nullptr) {
    add(0, "run_started",
        {{"job", "pagerank"},
         {"workers", 4},
         {"processes", 2},
         {"threads", 1},
         {"output", "ranks.tsv"},
         {"resumed_from", resumed_from}});
  }

  void fail(int worker, const char* cause, const Json& culprit = nullptr) {
    add(2, "worker_failed",
        {{"worker", worker},
         {"attempt", 1},
         {"cause", cause},
         {"culprit", culprit},
         {"phase", "compute"},
         {"superstep", 7},
         {"figures", {{"computed", 7}}}});
    add(2, "worker_changed", {{"worker", worker}, {"attempt", 1}, {"state", "failed"}});
  }

  void recover(const char* kind, const Json& checkpoint) {
    add(2.5, "recovery_ended",
        {{"workers", {0, 1}},
         {"cause", "killed by SIGKILL"},
         {"kind", kind},
         {"checkpoint", checkpoint},
         {"replayed", 3},
         {"seconds", 0.5}});
  }

  void end(const Json& changes) {
    Json fields = Json::parse(R"({"status": "succeeded", "exit_status": 0, "error": null,
        "stack_trace": "", "rows": 9, "result": {}, "dropped": [], "checkpoint": null,
        "counters": {},
        "run_dir": null})");
    fields.update(changes);
    add(5, "run_ended", fields);
  }

  void recovered_run() {
    start();
    add(1, "note", {{"text", "read 9 vertices"}});
    add(1, "superstep", {{"superstep", 0}});
    fail(0, "killed by SIGKILL", 1);
    fail(1, "killed by SIGKILL", 1);
    add(2, "worker_started", {{"worker", 1}, {"attempt", 2}});
    recover("confined", 4);
    add(4.5, "writing", {{"supersteps", 21}});
    add(4.6, "worker_finished", {{"worker", 1}, {"attempt", 2}, {"figures", {{"computed", 17}}}});
    end({{"result", {{"inertia", 78.85}}}});
  }

  Json report() const { return Json::parse(report_.text()); }

  std::string shown;
  std::string shown_quietly;

 private:
  RunReport report_;
  ProgressPrinter progress_{[this](const std::string& lines) { shown += lines; }, {}};
  ProgressPrinter quiet_progress_{[this](const std::string& lines) { shown_quietly += lines; },
                                  {.quiet = true}};
};

BOOST_FIXTURE_TEST_SUITE(reports, Stream)

BOOST_AUTO_TEST_CASE(a_failure_with_no_culprit_blames_no_worker) {
  fail(0, "killed by SIGKILL");
  fail(1, "killed by SIGKILL");
  recover("confined", 4);
  BOOST_TEST(shown.find("workers 0 and 1 killed by SIGKILL in superstep 7") != std::string::npos);
}

BOOST_AUTO_TEST_CASE(a_last_failure_is_told_once_whatever_was_under_way) {
  fail(0, "failed");
  add(3, "checkpoint_committed", {{"superstep", 6}, {"bytes", 100}});
  add(3, "snapshot_published", {{"superstep", 6}, {"path", "ranks.000006.tsv"}});
  add(3, "worker_finished", {{"worker", 1}, {"attempt", 1}, {"figures", {{"computed", 7}}}});
  add(3, "root_traffic", {{"messages", 1}, {"bytes", 1}});
  end({{"status", "failed"}, {"error", "worker 0 failed in superstep 7"}});
  BOOST_TEST(shown == "understudy: error: worker 0 failed in superstep 7\n");
}

BOOST_AUTO_TEST_CASE(a_recovery_is_told_in_a_few_lines) {
  recovered_run();
  BOOST_TEST(shown ==
             "understudy: running pagerank on 4 workers in 2 processes\n"
             "understudy: read 9 vertices\n"
             "understudy: worker 1 (and 0) killed by SIGKILL in superstep 7\n"
             "understudy: recovered in 0.50 s: workers 0 and 1 restarted from the checkpoint of "
             "superstep 4 and replayed 3 supersteps; 2 other workers lost no work\n"
             "understudy: result: inertia 78.85\n"
             "understudy: done in 5.00 s: 21 supersteps, 1 recovery, 9 rows to ranks.tsv\n");
  BOOST_TEST(shown_quietly == "");
}

BOOST_AUTO_TEST_CASE(the_report_sums_the_run_up) {
  recovered_run();
  const Json made = report();
  BOOST_TEST(made["status"] == "succeeded");
  BOOST_TEST(made["supersteps"] == 21);
  BOOST_TEST(made["resumed_from"].is_null());
  BOOST_TEST(made["seconds"] ==
             Json({{"load", 1}, {"compute", 3.5}, {"write", 0.5}, {"total", 5}}));
  BOOST_TEST(made["recoveries"].at(0)["workers"] == Json({0, 1}));
  BOOST_TEST(made["result"]["inertia"] == 78.85);
  BOOST_TEST(made["failures"].size() == 2U);
  BOOST_TEST(made["workers"].at(0)["state"] == "failed");
  BOOST_TEST(
      made["workers"].at(1) ==
      Json({{"worker", 1}, {"attempt", 2}, {"state", "done"}, {"figures", {{"computed", 17}}}}));
}

BOOST_AUTO_TEST_CASE(a_run_that_never_started_has_a_report_too) {
  BOOST_TEST(report()["status"] == "running");
  end({{"status", "failed"}, {"error", "no such file"}});
  BOOST_TEST(report()["error"] == "no such file");
  BOOST_TEST(report()["seconds"]["compute"] == 0);
  BOOST_TEST(shown_quietly == "understudy: error: no such file\n");
}

BOOST_AUTO_TEST_CASE(computing_lasts_to_the_last_barrier_after_a_rollback_from_writing) {
  add(1, "superstep", {{"superstep", 0}});
  add(2, "writing", {{"supersteps", 1}});
  add(3, "superstep", {{"superstep", 0}});
  add(4, "writing", {{"supersteps", 1}});
  BOOST_TEST(report()["seconds"]["compute"] == 3);
}

BOOST_AUTO_TEST_CASE(resumed_from_is_the_checkpoint_that_proved_whole) {
  start(8);
  recover("confined", 12);
  BOOST_TEST(report()["resumed_from"] == 8);
  recover("global", 4);
  BOOST_TEST(report()["resumed_from"] == 4);
  recover("global", nullptr);
  BOOST_TEST(report()["resumed_from"].is_null());
}

BOOST_AUTO_TEST_CASE(a_long_run_does_not_make_a_long_report) {
  for (std::size_t step = 0; step < RunReport::kMaxListed + 5; ++step) {
    add(1, "warning", {{"text", std::to_string(step)}});
  }
  BOOST_TEST(report()["warnings"].size() == RunReport::kMaxListed);
  BOOST_TEST(report()["warnings"].at(0) == "5");
  BOOST_TEST(report()["omitted"]["warnings"] == 5);
}

BOOST_AUTO_TEST_CASE(a_long_run_shows_a_sign_of_life_every_ten_seconds) {
  for (int step = 0; step < 25; ++step) add(step, "superstep", {{"superstep", step}});
  BOOST_TEST(shown == "understudy: superstep 10 after 10 s\nunderstudy: superstep 20 after 20 s\n");
}

BOOST_AUTO_TEST_CASE(quiet_still_shows_warnings_and_users_text_cannot_steer_the_terminal) {
  start();
  add(1, "warning", {{"text", "\x1b[2Jgone"}});
  end({{"status", "partial"}, {"dropped", {1, 2, 3}}});
  BOOST_TEST(shown_quietly ==
             "understudy: warning: \\x1b[2Jgone\n"
             "understudy: warning: the result is PARTIAL: it lacks workers 1, 2 and 3\n");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::engine
