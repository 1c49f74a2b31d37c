// Runs on a small file system of their own.

#include <boost/test/unit_test.hpp>
#include <iostream>

#include "tests/end_to_end/bench.hpp"

namespace understudy::testing {
namespace {

// It sends 24 MB in each superstep, and its result has 4 MB.
const std::string kBulky = "mixer --workers 2 --messages 250000 --cells 200000";

struct SmallDisk : Bench {
  /// Runs shell lines with a file system of `size` at disk/. The last line's status is returned.
  Ended on_disk(const std::string& size, const std::string& lines) {
    folder.write("script", "mount -t tmpfs -o size=" + size + " none disk || exit 77\n" + lines);
    Ended ended = shell(
        "mkdir -p disk; export T; unshare --map-root-user --mount true || exit 77; "
        "exec unshare --map-root-user --mount sh script");
    if (ended.status != 77) return ended;
    std::cout << "no mount namespaces here: " << ended.messages << std::flush;
    std::_Exit(77);
  }

  static std::string large(const std::string& options) {
    return "\"$T\" run " + kBulky + " --run-dir disk/run -o disk/out.tsv " + options;
  }
};

BOOST_FIXTURE_TEST_SUITE(full_disk, SmallDisk)

BOOST_AUTO_TEST_CASE(logs_make_room_for_the_result) {
  const Ended ended =
      on_disk("40m", large("--checkpoint-every 1h --log-memory 4M") + " && cp disk/out.tsv .");
  BOOST_TEST((ended.status == 0 && ended.says("goes on without its log")), ended.messages);
  BOOST_TEST((output() == undisturbed(kBulky)));
}

BOOST_AUTO_TEST_CASE(a_run_resumes_on_a_disk_that_its_logs_and_old_checkpoints_have_filled) {
  const std::string options = "--checkpoint-every 2 --keep-checkpoints 9 ";
  const Ended ended =
      on_disk("120m", large(options + "--fault fatal:0@11") + "\ncat /dev/zero >disk/rest\n" +
                          large(options) + " && cp disk/out.tsv .");
  BOOST_TEST((ended.status == 0 && ended.says("resuming from the checkpoint of superstep 10")),
             ended.messages);
  BOOST_TEST((output() == undisturbed(kBulky)));
}

BOOST_AUTO_TEST_CASE(the_newest_checkpoint_is_not_given_up_for_the_result) {
  const std::string wide = " --messages 1 --cells 900000 ";
  const Ended ended =
      on_disk("20m", large(wide + "--checkpoint-every 4") + "\nmount -o remount,size=60m disk\n" +
                         large(wide) + " && cp disk/out.tsv .");
  BOOST_TEST(
      (ended.says("No space left") && ended.says("the same command resumes from superstep 8")),
      ended.messages);
  BOOST_TEST((ended.status == 0 && ended.says("resuming from the checkpoint of superstep 8")));
  BOOST_TEST((output() == undisturbed(kBulky + wide)));
}

BOOST_AUTO_TEST_CASE(a_report_is_whole_or_absent_and_events_end_with_a_whole_line) {
  const Ended ended = on_disk("8k",
                              "\"$T\" run mixer --workers 16 -o out.tsv --report disk/report "
                              "--events disk/events && cp disk/* .");
  BOOST_TEST((ended.status == 0 && ended.says("cannot write disk/report")), ended.messages);
  BOOST_TEST(!exists(folder / "report"));
  BOOST_TEST(read_text(folder / "events").ends_with("}\n"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::testing
