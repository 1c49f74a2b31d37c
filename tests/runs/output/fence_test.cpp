// A root that has lost its lease publishes nothing, in a folder or in a bucket.
#include <fcntl.h>

#include "runs/output/result_target.hpp"
#include "tests/storage/in_a_bucket.hpp"
#include "understudy/errors.hpp"

namespace understudy::testing {
namespace {

using namespace engine;

struct Root {
  Root(const std::string& output, std::uint64_t generation) : target(output, {}) {
    target.set_fence({generation, [this] { require_run(); }});
    target.remove_leftover("run");
  }

  void prepare(const std::string& text) {
    target.prepare(storage(), "run", [text](const ByteSink& sink) { sink(text); });
  }
  void publish() {
    target.publish(storage(), [] { return false; });
  }
  void publish_snapshot(const std::string& file, const std::string& text) const {
    target.publish_beside(storage(), "run", file, [&](const ByteSink& sink) { sink(text); });
  }
  void lose_lease() {
    require_run = [] { throw FatalError("taken over"); };
  }

  std::function<void()> require_run = [] {};
  ResultTarget target;
};

struct TwoPlaces : InABucket {
  TemporaryFolder disk;
  Names places{disk.path(), folder};
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(fence, TwoPlaces)

BOOST_AUTO_TEST_CASE(a_root_that_knows_of_its_loss_publishes_nothing) {
  const std::string stream = disk.write("stream", "");
  const Descriptor opened(::open(stream.c_str(), O_WRONLY | O_CLOEXEC));
  for (const std::string& output : {places[0] + "/out", places[1] + "/out", opened.path()}) {
    Root old(output, 1);
    old.lose_lease();
    if (!old.target.is_stream())
      BOOST_CHECK_THROW(old.publish_snapshot(output + ".000001", "old"), FatalError);
    old.prepare("old");
    BOOST_CHECK_THROW(old.publish(), FatalError);
  }
  BOOST_TEST(files.list(disk.path()) == Names{"stream"});
  BOOST_TEST(read_text(stream).empty());
  BOOST_TEST(files.list(folder).empty());
  BOOST_TEST(unfinished_uploads().empty());
}

BOOST_AUTO_TEST_CASE(a_root_that_froze_after_its_last_check_replaces_no_output) {
  for (const std::string& place : places) {
    Root old(place + "/out.tsv", 1);
    std::optional<Root> successor;
    old.prepare("old");
    old.require_run = [&] { successor.emplace(place + "/out.tsv", 3).prepare("new"); };
    BOOST_CHECK_THROW(old.publish(), FatalError);
    BOOST_TEST(!files.get(place + "/out.tsv"));
    successor->publish();
    BOOST_TEST(files.get(place + "/out.tsv").value() == "new");
  }
}

BOOST_AUTO_TEST_CASE(a_root_that_froze_after_its_last_check_replaces_no_snapshot) {
  for (const std::string& place : places) {
    const std::string snapshot = place + "/out.000004.tsv";
    Root old(place + "/out.tsv", 1);
    old.require_run = [&] { Root(place + "/out.tsv", 2).publish_snapshot(snapshot, "new"); };
    BOOST_CHECK_THROW(old.publish_snapshot(snapshot, "old"), std::system_error);
    BOOST_TEST(files.get(snapshot).value() == "new");
  }
}

BOOST_AUTO_TEST_CASE(a_replaced_root_leaves_the_draft_of_its_successor_and_of_other_outputs) {
  for (const std::string& place : places) {
    Root other(place + "/out.tsv.gz", 1);
    other.prepare("other");
    Root old(place + "/out.tsv", 1);
    Root successor(place + "/out.tsv", 2);
    successor.prepare("new");
    old.require_run = [] { throw_errno("", ECANCELED); };
    old.target.remove_leftover("run");
    successor.publish();
    other.publish();
    BOOST_TEST(files.list(place) == (Names{"out.tsv", "out.tsv.gz"}));
  }
}

BOOST_AUTO_TEST_CASE(the_lease_is_checked_again_before_a_completion_is_repeated) {
  Root old(url, 1);
  old.prepare("old");
  proxy.inject({.method = "POST"});
  proxy.inject({.kind = Kind::kAnswer, .method = "POST"});
  old.require_run = [&] {
    if (proxy.faulted() > 0) throw FatalError("taken over");
  };
  BOOST_CHECK_THROW(old.publish(), FatalError);
  BOOST_TEST(!s3.head(url));
}

BOOST_AUTO_TEST_CASE(the_drafts_of_every_generation_are_cleaned) {
  Root third(disk / "out", 3);
  Root first(disk / "out", 0);
  third.prepare("3");
  first.prepare("0");
  BOOST_TEST(files.list(disk.path()).size() == 2);
  remove_drafts(first.target.path(), "run");
  BOOST_TEST(files.list(disk.path()).empty());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace understudy::testing
