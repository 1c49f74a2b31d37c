#include "persistence/run_store.hpp"

#include <fcntl.h>

#include <climits>
#include <csignal>
#include <thread>

#include "base/files/descriptor.hpp"
#include "persistence/load_notes.hpp"
#include "persistence/manifest.hpp"
#include "persistence/segment_files.hpp"
#include "tests/persistence/states.hpp"
#include "tests/support/temporary_folder.hpp"

namespace understudy::testing {
namespace {

using Mode = FileSystem::Mode;

struct RealRun {
  RealRun() { make_run_folders(store); }

  void store_one_of_each() const {
    SegmentFiles(store).write({kWorker, kEpoch, kFirst, Round(1)}, {});
    write_load_notes(store, kWorker, kEpoch, {});
    WorkerCheckpoints checkpoints(store, kWorker, kEpoch, kFirst);
    save(checkpoints, Round(1), {}, {{"constant", noise(9, 1)}});
    ManifestChain(files, store.folder).claim({});
  }

  TemporaryFolder folder;
  FileSystem& files = real_file_system();
  RunStore store{&files, folder / "a run", RunId(7)};
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(run_store, RealRun)

BOOST_AUTO_TEST_CASE(a_write_may_have_more_pieces_than_one_system_call_takes) {
  const Bytes bytes = noise(3 * IOV_MAX, 1);
  std::vector<std::span<const std::byte>> pieces;
  for (const std::byte& byte : bytes) pieces.insert(pieces.end(), {bytes_of(byte), {}});
  files.open(folder / "file", Mode::kCreate)->write(5, pieces);
  files.open(folder / "file", Mode::kOverwrite)->write(0, std::span(pieces).first(1));
  Bytes found(bytes.size() + 10);
  found.resize(files.open(folder / "file", Mode::kRead)->read(5, found));
  BOOST_CHECK(found == bytes);
}

BOOST_AUTO_TEST_CASE(a_taken_name_is_refused_with_its_path) {
  const auto file = folder.write("file", "kept");
  const auto is_taken = [&](const std::system_error& error) {
    return error.code() == std::errc::file_exists &&
           std::string(error.what()).find(file) != std::string::npos;
  };
  BOOST_CHECK_EXCEPTION(files.open(file, Mode::kCreate), std::system_error, is_taken);
  BOOST_CHECK_EXCEPTION(files.link(folder.write("other", ""), file), std::system_error, is_taken);
  BOOST_CHECK_EXCEPTION(files.make_folder(file / "below"), std::system_error, is_taken);
  BOOST_CHECK_EQUAL(read_text(file), "kept");
}

// No file system links a folder, and the error is that of one without hard links.
BOOST_AUTO_TEST_CASE(what_cannot_have_a_second_name_is_given_a_new_one) {
  files.link(store.parts(), folder / "moved");
  BOOST_CHECK(is_directory(folder / "moved"));
  BOOST_CHECK_THROW(files.link(store.logs(), folder / "moved"), std::system_error);
  BOOST_CHECK(is_directory(store.logs()));
}

BOOST_AUTO_TEST_CASE(opening_waits_for_the_holder_of_a_lease) {
  const auto file = folder.write("file", "kept");
  const Descriptor holder(::open(file.c_str(), O_RDONLY | O_CLOEXEC));
  ::fcntl(holder.get(), F_SETSIG, SIGURG);  // Unlike SIGIO, it is ignored.
  const bool leased = ::fcntl(holder.get(), F_SETLEASE, F_RDLCK) == 0;
  BOOST_WARN_MESSAGE(leased, "this file system gives no leases");
  const std::jthread yielder([&](const std::stop_token& stop) {
    while (!stop.stop_requested() && ::fcntl(holder.get(), F_GETLEASE) == F_RDLCK) {
      std::this_thread::yield();
    }
    ::fcntl(holder.get(), F_SETLEASE, F_UNLCK);
  });
  BOOST_CHECK_EQUAL(files.open(file, Mode::kOverwrite)->size(), 4U);
}

BOOST_AUTO_TEST_CASE(files_and_folders_are_for_their_user_alone) {
  using std::filesystem::perms;
  store_one_of_each();
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder.path())) {
    BOOST_CHECK((entry.status().permissions() & (perms::group_all | perms::others_all)) ==
                perms::none);
  }
}

BOOST_AUTO_TEST_CASE(removing_a_run_leaves_its_directory_empty_and_may_be_repeated) {
  store_one_of_each();
  remove_logs(store);
  BOOST_CHECK(files.list(store.logs()).empty());
  BOOST_CHECK_EQUAL(files.list(store.checkpoints()).size(), 2U);
  folder.write("a run/checkpoints/w0-e1.0-a1-r1.checkpoint.damaged", "");
  remove_run_files(store);
  remove_run_files(store);
  BOOST_CHECK(std::filesystem::is_empty(store.folder));
}

BOOST_AUTO_TEST_CASE(removing_a_run_spares_the_users_files) {
  const std::vector<std::string> names{"1.manifest",
                                       "app.log",
                                       "m01.manifest",
                                       "model.checkpoint",
                                       "w0-e1.0-a1-r1.log.bak",
                                       "w99999999999999999999999-e1.0.notes"};
  const std::array folders{store.logs(), store.checkpoints(), store.manifests(), store.parts()};
  for (const auto& sub_folder : folders) {
    for (const std::string& name : names) files.open(sub_folder / name, Mode::kCreate);
  }
  store_one_of_each();
  remove_run_files(store);
  for (const auto& sub_folder : folders)
    BOOST_TEST(files.list(sub_folder) == names, boost::test_tools::per_element());
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(load_notes, MemoryRun)

BOOST_AUTO_TEST_CASE(new_notes_replace_the_workers_earlier_ones) {
  write_load_notes(store, WorkerId(4), kEpoch, {});
  write_load_notes(store, kWorker, kEpoch, noise(9, 1));
  write_load_notes(store, kWorker, kEpoch.next(), noise(9, 2));
  write_load_notes(store, kWorker, kEpoch.next(), noise(3 * kBlockBytes + 1, 3));
  BOOST_CHECK(read_load_notes(store, kWorker, kEpoch.next()) == noise(3 * kBlockBytes + 1, 3));
  BOOST_CHECK_THROW(read_load_notes(store, kWorker, kEpoch), DamagedFile);
  BOOST_CHECK(read_load_notes(store, WorkerId(4), kEpoch).empty());
}

BOOST_AUTO_TEST_CASE(damaged_foreign_and_newer_notes_are_refused) {
  write_load_notes(store, kWorker, kEpoch, noise(50, 1));
  const std::filesystem::path file = only(store.logs());
  with_each_damage(memory, file, [&] {
    BOOST_REQUIRE_THROW(read_load_notes(store, kWorker, kEpoch), DamagedFile);
  });
  BOOST_CHECK_THROW(read_load_notes({&files, store.folder, RunId(8)}, kWorker, kEpoch),
                    DamagedFile);
  make_newer(memory.bytes(file));
  BOOST_CHECK_EXCEPTION(read_load_notes(store, kWorker, kEpoch), NewerFormat, names_versions(file));
}

BOOST_AUTO_TEST_CASE(an_error_that_only_closing_tells_of_is_a_failure) {
  before = [](Call call) {
    if (call == Call::kClose) fail_call();
  };
  BOOST_CHECK_THROW(write_load_notes(store, kWorker, kEpoch, noise(9, 1)), std::system_error);
  BOOST_CHECK(memory.list(store.notes()).empty());
}

BOOST_AUTO_TEST_CASE(a_failed_call_leaves_the_earlier_notes) {
  with_each_call_failing([](MemoryRun& run) {
    const RunStore sound{&run.memory, run.store.folder, run.store.run};
    write_load_notes(sound, kWorker, kEpoch, noise(9, 1));
    const bool written =
        best_effort([&] { write_load_notes(run.store, kWorker, kEpoch, noise(9, 2)); });
    BOOST_CHECK(read_load_notes(sound, kWorker, kEpoch) == noise(9, written ? 2 : 1));
    BOOST_CHECK_EQUAL(run.memory.list(sound.logs()).size(), 1U);
  });
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace understudy::testing
