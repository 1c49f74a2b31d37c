#include "persistence/checkpoint.hpp"

#include <thread>

#include "persistence/damage.hpp"
#include "tests/persistence/properties.hpp"
#include "tests/persistence/states.hpp"
#include "tests/support/temporary_folder.hpp"

namespace understudy::testing {
namespace {

constexpr std::size_t kBig = 50'000;

struct Worker : MemoryRun {
  std::filesystem::path path(const std::string& name) const { return store.checkpoints() / name; }

  States states{{"constant graph", noise(kBig, 1)},
                {"idle", noise(kBig, 2)},
                {"rank", noise(kBig, 3)},
                {"count", noise(8, 4)}};
  WorkerCheckpoints checkpoints{store, kWorker, kEpoch, kFirst};
};

States any_states() {
  States states;
  for (std::size_t count = any_below(5); count > 0; --count) {
    states[(any_below(3) == 0 ? "constant" : "") + *rc::gen::arbitrary<std::string>()] =
        any_bytes();
  }
  return states;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(checkpoint, Worker)

BOOST_AUTO_TEST_CASE(any_series_of_checkpoints_restores_after_pruning) {
  check_property([] {
    MemoryRun run;
    States now = any_states();
    WorkerCheckpoints writer(run.store, kWorker, kEpoch, kFirst);
    std::optional<Round> committed;
    for (Round round; round < Round(5); round = round.next()) {
      for (auto& [name, bytes] : now) {
        if (!name.starts_with("constant") && any_below(2) == 0) bytes = any_bytes();
      }
      const Mailbox mailbox = any_mailbox();
      const CheckpointFiles names = save(writer, round, committed, now, mailbox).files;
      if (any_below(3) == 0) continue;
      committed = round;
      prune_checkpoints(run.store, std::array{checkpoint_at(round, names)}, kEpoch, round);
      RC_ASSERT(run.memory.list(run.store.checkpoints()).size() == names.size());
      RC_ASSERT(restores(run.store, round, names, now, mailbox));
    }
  });
}

BOOST_AUTO_TEST_CASE(damage_anywhere_is_reported) {
  check_property([] {
    MemoryRun run;
    const States now = any_states();
    WorkerCheckpoints writer(run.store, kWorker, kEpoch, kFirst);
    const CheckpointFiles names = save(writer, Round(1), {}, now, any_mailbox()).files;
    damage_anyhow(run.memory.bytes(run.store.checkpoints() / names[any_below(names.size())]));
    RC_ASSERT_THROWS_AS(restores(run.store, Round(1), names, now), DamagedFile);
  });
}

BOOST_AUTO_TEST_CASE(every_truncation_and_bit_flip_is_damage_and_sets_one_file_aside) {
  states = {{"constant", noise(20, 1)}, {"zeros", Bytes(600)}};
  const CheckpointFiles names =
      save(checkpoints, Round(1), {}, states, mailbox_of(noise(9, 2))).files;
  for (const std::string& name : names) {
    with_each_damage(memory, path(name), [&] {
      BOOST_REQUIRE_THROW(restores(store, Round(1), names, states), DamagedFile);
      BOOST_REQUIRE_NO_THROW(memory.bytes(path(name + ".damaged")));
      BOOST_REQUIRE_EQUAL(memory.list(store.checkpoints()).size(), 2U);
    });
  }
}

BOOST_AUTO_TEST_CASE(a_capture_is_proof_against_later_changes) {
  const States captured = states;
  Mailbox mailbox = mailbox_of(noise(99, 5));
  const auto snapshot = checkpoints.capture(Round(1), {}, views_of(states), mailbox);
  std::ranges::fill(states["rank"], std::byte{});
  std::ranges::fill(mailbox.begin()->second[0].payload.writable_bytes(), std::byte{});
  const auto overlapping = checkpoints.capture(Round(2), {}, views_of(states), mailbox);
  BOOST_CHECK(restores(store, Round(1), checkpoints.write(*snapshot).files, captured,
                       mailbox_of(noise(99, 5))));
}

BOOST_AUTO_TEST_CASE(only_what_differs_from_the_committed_checkpoint_is_written) {
  BOOST_CHECK_EQUAL(save(checkpoints, Round(1), {}, states).bytes / kBig, 3U);
  states["rank"] = noise(kBig, 5);
  BOOST_CHECK_EQUAL(save(checkpoints, Round(2), Round(1), states).bytes / kBig, 1U);
  const WrittenCheckpoint third = save(checkpoints, Round(3), Round(1), states);
  BOOST_CHECK_EQUAL(third.bytes / kBig, 1U);

  WorkerCheckpoints restarted(store, kWorker, kEpoch.next(), kSecond);
  restarted.restore(Round(3), third.files, [](const auto&, auto) {});
  const WrittenCheckpoint fourth = save(restarted, Round(4), Round(3), states);
  BOOST_CHECK_LT(fourth.bytes, 1000U);
  BOOST_CHECK(restores(store, Round(4), fourth.files, states));
}

BOOST_AUTO_TEST_CASE(constants_and_small_states_keep_no_old_changing_state_on_disk) {
  states.erase("idle");
  std::optional<Round> committed;
  for (Round round; round < Round(9); round = round.next()) {
    states["rank"] = noise(kBig, 10 + round.value);
    const Checkpoint kept = checkpoint_at(round, save(checkpoints, round, committed, states).files);
    prune_checkpoints(store, std::array{kept}, kEpoch, round);
    committed = round;
    BOOST_REQUIRE_EQUAL(memory.bytes_in(store.checkpoints()) / kBig, 2U);
  }
}

BOOST_AUTO_TEST_CASE(pruning_spares_open_checkpoints_and_the_users_files) {
  for (const char* name :
       {"w0-e1.0-a1-r9.checkpoint", "w0-e1.1-a2-r4.constants", "w0-e1.1-a2-r5.checkpoint",
        "w0-e2.0-a1-r1.checkpoint", "w00-e1.0-a1-r1.checkpoint"}) {
    memory.open(path(name), FileSystem::Mode::kCreate);
  }
  prune_checkpoints(store, {}, kEpoch.next(), Round(5));
  const std::vector<std::string> left{"w0-e1.1-a2-r5.checkpoint", "w0-e2.0-a1-r1.checkpoint",
                                      "w00-e1.0-a1-r1.checkpoint"};
  BOOST_TEST(memory.list(store.checkpoints()) == left, boost::test_tools::per_element());
}

BOOST_AUTO_TEST_CASE(vanished_constants_are_written_again) {
  memory.remove(path(save(checkpoints, Round(1), {}, states).files.at(1)));
  BOOST_CHECK(
      restores(store, Round(2), save(checkpoints, Round(2), Round(1), states).files, states));
}

BOOST_AUTO_TEST_CASE(a_vanished_unchanged_state_fails_one_checkpoint_and_not_the_next) {
  memory.remove(path(save(checkpoints, Round(1), {}, states).files.at(0)));
  BOOST_CHECK_THROW(save(checkpoints, Round(2), Round(1), states), std::system_error);
  BOOST_CHECK(
      restores(store, Round(3), save(checkpoints, Round(3), Round(1), states).files, states));
}

BOOST_AUTO_TEST_CASE(a_file_of_another_round_worker_or_run_is_damage) {
  const CheckpointFiles first = save(checkpoints, Round(1), {}, states).files;
  const CheckpointFiles second = save(checkpoints, Round(2), {}, states).files;
  BOOST_CHECK_THROW(restores(store, Round(2), first, states), DamagedFile);
  BOOST_CHECK_THROW(restores(store, Round(2), {}, states), DamagedFile);
  memory.bytes(path(second[0])) = memory.bytes(path(first[0]));
  BOOST_CHECK_THROW(restores(store, Round(2), second, states), DamagedFile);
  WorkerCheckpoints other(store, WorkerId(4), kEpoch, kFirst);
  BOOST_CHECK_THROW(restores(store, Round(1), save(other, Round(1), {}, states).files, states),
                    DamagedFile);
  BOOST_CHECK(restores(store, Round(1), first, states));
  BOOST_CHECK_THROW(restores({&files, store.folder, RunId(8)}, Round(1), first, states),
                    DamagedFile);
}

BOOST_AUTO_TEST_CASE(a_newer_version_is_refused_by_name_and_left_in_place) {
  const CheckpointFiles names = save(checkpoints, Round(1), {}, states).files;
  make_newer(memory.bytes(path(names[0])));
  BOOST_CHECK_EXCEPTION(restores(store, Round(1), names, states), NewerFormat,
                        names_versions(path(names[0])));
  BOOST_CHECK_NO_THROW(memory.bytes(path(names[0])));
}

BOOST_AUTO_TEST_CASE(the_fault_damages_the_newest_checkpoint_even_when_repeated) {
  const CheckpointFiles older = save(checkpoints, Round(9), {}, states).files;
  const CheckpointFiles newer = save(checkpoints, Round(10), Round(9), states).files;
  damage_checkpoint(store, kWorker);
  damage_checkpoint(store, kWorker);
  BOOST_CHECK_THROW(restores(store, Round(10), newer, states), DamagedFile);
  BOOST_CHECK(restores(store, Round(9), older, states));
}

BOOST_AUTO_TEST_CASE(a_failed_call_leaves_no_partial_file_and_costs_no_whole_one) {
  with_each_call_failing([&](MemoryRun& run) {
    WorkerCheckpoints writer(run.store, kWorker, kEpoch, kFirst);
    CheckpointFiles names;
    const auto write = [&] { names = save(writer, Round(1), {}, states).files; };
    if (!best_effort(write)) {
      BOOST_CHECK(run.memory.list(run.store.checkpoints()).empty());
      write();
    }
    try {
      BOOST_CHECK(restores(run.store, Round(1), names, states));
    } catch (const DamagedFile&) {
      BOOST_CHECK(restores(run.store, Round(1), names, states));
    }
  });
}

BOOST_AUTO_TEST_CASE(captures_may_overlap_writes, *boost::unit_test::label("threads")) {
  const TemporaryFolder folder;
  const RunStore real{&real_file_system(), folder.path(), RunId(1)};
  make_run_folders(real);
  WorkerCheckpoints writer(real, kWorker, kEpoch, kFirst);
  save(writer, Round(0), {}, states);
  auto snapshot = writer.capture(Round(1), Round(0), views_of(states), {});
  for (Round round(1); round < Round(10); round = round.next()) {
    const States captured = states;
    CheckpointFiles names;
    std::thread writing([&, taken = std::move(snapshot)] { names = writer.write(*taken).files; });
    states["rank"] = noise(kBig, 10 + round.value);
    snapshot = writer.capture(round.next(), Round(0), views_of(states), {});
    writing.join();
    BOOST_CHECK(restores(real, round, names, captured));
  }
}

BOOST_AUTO_TEST_CASE(a_state_may_pass_four_gibibytes,
                     *boost::unit_test::label("large") * boost::unit_test::disabled()) {
  constexpr std::size_t kSize = (std::size_t{4} << 30U) + 5;
  // Pages from calloc take no memory until they are written.
  const std::unique_ptr<std::byte, void (*)(void*)> huge(
      static_cast<std::byte*>(std::calloc(kSize, 1)), std::free);
  BOOST_REQUIRE(huge);
  const std::span bytes(huge.get(), kSize);
  std::ranges::copy(noise(kBig, 1), bytes.last(kBig).begin());
  const auto snapshot =
      checkpoints.capture(Round(1), {}, std::array{StateView{"huge", bytes, true}}, {});
  Fingerprint found;
  checkpoints.restore(Round(1), checkpoints.write(*snapshot).files,
                      [&](const auto&, auto restored) { found = fingerprint(restored); });
  BOOST_CHECK(found == fingerprint(bytes));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace understudy::testing
