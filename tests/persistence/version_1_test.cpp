// Files of format version 1, which users have. They are never written anew.

#include "persistence/kept_replay.hpp"
#include "persistence/load_notes.hpp"
#include "persistence/manifest.hpp"
#include "persistence/release_1_log.hpp"
#include "tests/persistence/states.hpp"
#include "tests/support/temporary_folder.hpp"

namespace understudy::testing {
namespace {

/// A copy, since a reader sets aside what it takes for damaged.
struct StoredInVersion1 {
  StoredInVersion1() {
    copy(std::filesystem::path(UNDERSTUDY_VERSION_1_FOLDER), store.folder,
         std::filesystem::copy_options::recursive);
  }

  TemporaryFolder folder;
  RunStore store{&real_file_system(), folder / "run", RunId(7)};
  Bytes raw = Bytes(5, std::byte{1});
  Bytes compressed = Bytes(5000, std::byte{2});
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(version_1, StoredInVersion1)

BOOST_AUTO_TEST_CASE(its_manifest_leads_to_its_checkpoint) {
  const Manifest found = ManifestChain(*store.files, store.folder).found().value();
  BOOST_CHECK(found.run == store.run && found.workers == 4 && found.command == "command");
  BOOST_CHECK(found.identity.at("the job") == "a" && found.declared.at("the state 'value'") == "b");
  const auto& [header, files] = found.checkpoints.at(0);
  BOOST_CHECK(header.phase == Phase::kCompute && header.superstep == 2);
  BOOST_CHECK_EQUAL(header.contributions->at(0), "share");
  BOOST_CHECK(restores(store, header.round, files.at(kWorker.value),
                       {{"constant", compressed}, {"value", raw}}, mailbox_of(raw)));
}

BOOST_AUTO_TEST_CASE(what_a_replay_needs_reads_back) {
  const Release1Log log(store, kWorker, kEpoch);
  BOOST_CHECK(log.read(Round(5)) == mailbox_of(raw));
  BOOST_CHECK(log.read(Round(6)) == mailbox_of(compressed));
  BOOST_CHECK(read_load_notes(store, kWorker, kEpoch) == raw);

  const KeptReplay kept = read_kept_replay(store).value();
  BOOST_CHECK_EQUAL(kept.job_description, "description");
  BOOST_CHECK(kept.point.epoch == kEpoch);
  BOOST_CHECK_EQUAL(kept.point.workers.at(kWorker.value).checkpoint.size(), 2U);
  BOOST_CHECK(kept.point.header.round == Round(4));
  BOOST_CHECK(kept.release_1_rounds.at(0).header.round == Round(4));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace understudy::testing
