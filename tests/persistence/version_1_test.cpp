// Files of format version 1, which users have. They are never written anew.

#include "persistence/kept_releases.hpp"
#include "persistence/load_notes.hpp"
#include "persistence/mailbox_log.hpp"
#include "persistence/manifest.hpp"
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
  MailboxLog log(store, kWorker, kEpoch, kSecond);
  BOOST_CHECK(log.read(Round(5)) == mailbox_of(raw));
  BOOST_CHECK(log.read(Round(6)) == mailbox_of(compressed));
  BOOST_CHECK(read_load_notes(store, kWorker, kEpoch) == raw);

  const KeptReleases kept = read_kept_releases(store).value();
  BOOST_CHECK_EQUAL(kept.job_description, "description");
  BOOST_CHECK(kept.starts.at(0).to.worker == kWorker);
  const auto& start = std::get<Start>(kept.starts.at(0).body);
  BOOST_CHECK(start.epoch == kEpoch && start.checkpoint.value().size() == 2);
  BOOST_CHECK(start.releases.at(0).header.round == Round(4));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace understudy::testing
