#include "persistence/manifest.hpp"

#include "tests/persistence/properties.hpp"
#include "tests/persistence/states.hpp"

namespace understudy::testing {
namespace {

/// The tests tell manifests apart by their worker counts.
Manifest marked(std::uint32_t mark) { return {RunId(7), {{"job", "pagerank"}}, mark}; }

ManifestChain chain_of(const RunStore& store) { return {*store.files, store.folder}; }

/// 0 if there is no whole manifest.
std::uint32_t found_mark(const RunStore& store) {
  return chain_of(store).found().value_or(Manifest()).workers;
}

bool same(const Checkpoint& a, const Checkpoint& b) {
  return a.header.round == b.header.round && a.header.phase == b.header.phase &&
         a.header.superstep == b.header.superstep &&
         *a.header.contributions == *b.header.contributions && a.files == b.files;
}

States states_at(Round round) {
  return {{"constant", noise(100, 0)},
          {"slow", noise(5000, round.value / 3)},
          {"fast", noise(100, round.value)}};
}

/// What a root and its worker do in a run. `committed` follows the commits that have returned.
void run_to_end(const RunStore& store, std::optional<Round>& committed) {
  make_run_folders(store);
  Manifest manifest = marked(1);
  ManifestChain chain = chain_of(store);
  chain.claim(manifest);
  WorkerCheckpoints checkpoints(store, kWorker, kEpoch, kFirst);
  std::vector<Checkpoint>& kept = manifest.checkpoints;
  for (Round round(1); round < Round(7); round = round.next()) {
    if (kept.size() == 2) kept.erase(kept.begin());
    kept.push_back(
        checkpoint_at(round, save(checkpoints, round, committed, states_at(round)).files));
    chain.commit(manifest);
    committed = round;
    prune_checkpoints(store, kept, kEpoch, round);
  }
  committed.reset();
  remove_run_files(store);
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(manifest, MemoryRun)

BOOST_AUTO_TEST_CASE(any_manifest_reads_back) {
  using Texts = std::vector<std::string>;
  check_property([](std::uint64_t id, std::uint32_t workers,
                    const std::map<std::string, std::string>& identity) {
    Manifest written{RunId(id), identity, workers};
    for (std::size_t count = any_below(3); count > 0; --count) {
      const RoundHeader header{
          Round(id + count), static_cast<Phase>(any_below(3)), *rc::gen::arbitrary<std::uint64_t>(),
          std::make_shared<const Texts>(
              Texts{std::string("a\0\xff", 3), "", *rc::gen::arbitrary<std::string>()})};
      written.checkpoints.push_back({header, {{}, *rc::gen::arbitrary<Texts>()}});
    }
    const MemoryRun run;
    chain_of(run.store).claim(written);
    const Manifest found = chain_of(run.store).found().value();
    RC_ASSERT(found.run.value == id);
    RC_ASSERT(found.workers == workers);
    RC_ASSERT(found.identity == identity);
    RC_ASSERT(std::ranges::equal(found.checkpoints, written.checkpoints, same));
  });
}

BOOST_AUTO_TEST_CASE(every_truncation_and_bit_flip_falls_back_on_the_manifest_before) {
  ManifestChain chain = chain_of(store);
  chain.claim(marked(1));
  chain.commit(marked(2));
  with_each_damage(memory, store.manifests() / "m2.manifest", [&] {
    const ManifestChain reader = chain_of(store);
    BOOST_REQUIRE_EQUAL(reader.found().value().workers, 1U);
    BOOST_REQUIRE(reader.damage().at(0).starts_with("/run/manifests/m2.manifest is damaged"));
  });
}

BOOST_AUTO_TEST_CASE(a_run_with_no_whole_manifest_is_claimed_under_a_higher_number) {
  chain_of(store).claim(marked(1));
  memory.rename(only(store.manifests()), store.manifests() / "m10.manifest");
  memory.open(store.manifests() / "m9.manifest", FileSystem::Mode::kCreate);
  ManifestChain chain = chain_of(store);
  BOOST_CHECK(!chain.found());
  BOOST_CHECK_EQUAL(chain.damage().size(), 2U);
  BOOST_CHECK_EQUAL(chain.claim(marked(2)), 11U);
  BOOST_CHECK_EQUAL(found_mark(store), 2U);
}

BOOST_AUTO_TEST_CASE(a_newer_version_is_refused_by_name) {
  chain_of(store).claim(marked(1));
  make_newer(memory.bytes(only(store.manifests())));
  BOOST_CHECK_EXCEPTION(chain_of(store), NewerFormat, names_versions(only(store.manifests())));
}

BOOST_AUTO_TEST_CASE(an_old_root_can_never_commit_over_its_successor) {
  ManifestChain old = chain_of(store);
  old.claim(marked(1));
  ManifestChain successor = chain_of(store);
  BOOST_CHECK_EQUAL(successor.claim(marked(2)), 2U);
  for (std::uint32_t mark = 3; mark < 12; ++mark) {
    BOOST_CHECK_THROW(old.commit(marked(99)), FatalError);
    successor.commit(marked(mark));
    BOOST_CHECK_EQUAL(found_mark(store), mark);
  }
  const std::vector<std::string> left{"m1.manifest", "m10.manifest", "m11.manifest", "m2.manifest"};
  BOOST_TEST(memory.list(store.manifests()) == left, boost::test_tools::per_element());
}

BOOST_AUTO_TEST_CASE(a_claim_on_a_stale_reading_is_refused) {
  for (std::uint32_t commits = 1; commits < 5; ++commits) {
    ManifestChain live = chain_of(store);
    live.claim(marked(1));
    ManifestChain late = chain_of(store);
    for (std::uint32_t count = 0; count < commits; ++count) live.commit(marked(2));
    BOOST_CHECK_THROW(late.claim(marked(99)), FatalError);
    live.commit(marked(3));
    BOOST_CHECK_EQUAL(found_mark(store), 3U);
  }
}

BOOST_AUTO_TEST_CASE(a_reader_follows_a_root_that_has_removed_what_it_listed) {
  ManifestChain live(memory, store.folder);
  live.claim(marked(1));
  std::uint32_t mark = 2;
  live.commit(marked(mark));
  before = [&](Call call) {
    while (call == Call::kOpen && mark < 5) live.commit(marked(++mark));
  };
  BOOST_CHECK_EQUAL(found_mark(store), 5U);
}

BOOST_AUTO_TEST_CASE(a_link_that_was_made_despite_its_error_is_no_takeover) {
  ManifestChain chain = chain_of(store);
  chain.claim(marked(1));
  before = [&](Call call) {
    if (call != Call::kLink) return;
    for (const std::string& name : memory.list(store.manifests())) {
      if (name.ends_with(".draft"))
        memory.link(store.manifests() / name, store.manifests() / "m2.manifest");
    }
    fail_call();
  };
  BOOST_CHECK_THROW(chain.commit(marked(2)), std::system_error);
  before = [](Call) {};
  chain.commit(marked(3));
  BOOST_CHECK_EQUAL(found_mark(store), 3U);
}

BOOST_AUTO_TEST_CASE(after_any_failed_call_the_next_try_succeeds) {
  with_each_call_failing([](MemoryRun& run) {
    const auto insist = [](auto action) {
      if (!best_effort(action)) action();
    };
    std::optional<ManifestChain> chain;
    insist([&] { chain.emplace(run.files, run.store.folder); });
    insist([&] { chain->claim(marked(1)); });
    for (std::uint32_t mark = 2; mark < 6; ++mark) {
      insist([&] { chain->commit(marked(mark)); });
      BOOST_CHECK_EQUAL(found_mark({&run.memory, run.store.folder}), mark);
    }
  });
}

BOOST_AUTO_TEST_CASE(a_commit_that_failed_does_not_count) {
  with_each_call_failing([](MemoryRun& run) {
    std::optional<ManifestChain> chain;
    const bool claimed =
        best_effort([&] { chain.emplace(run.files, run.store.folder).claim(marked(1)); });
    if (!claimed) return;
    const bool committed = best_effort([&] { chain->commit(marked(2)); });
    BOOST_CHECK_EQUAL(found_mark({&run.memory, run.store.folder}), committed ? 2U : 1U);
  });
}

BOOST_AUTO_TEST_CASE(a_power_cut_at_any_call_keeps_the_last_commit_restorable) {
  MemoryFileSystem disk;
  std::mt19937 random(1);
  std::optional<Round> committed;
  int restored = 0;
  const auto cut_power = [&] {
    MemoryFileSystem rebooted = disk.after_power_cut(random);
    const RunStore after{&rebooted, store.folder, store.run};
    const ManifestChain chain = chain_of(after);
    BOOST_REQUIRE(chain.damage().empty());
    const std::vector<Checkpoint> kept = chain.found().value_or(Manifest()).checkpoints;
    BOOST_REQUIRE(!committed || (!kept.empty() && kept.back().header.round >= *committed));
    for (const auto& [header, names] : kept) {
      BOOST_REQUIRE(restores(after, header.round, names[0], states_at(header.round)));
      ++restored;
    }
  };
  InterceptedFileSystem watched(disk, [&](Call, const auto&) {
    for (int outcome = 0; outcome < 16; ++outcome) cut_power();
  });
  run_to_end({&watched, store.folder, store.run}, committed);
  BOOST_CHECK_GT(restored, 1000);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace understudy::testing
