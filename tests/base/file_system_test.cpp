// The real file system, with the linker's --wrap between it and two of its system calls.

#include "base/files/file_system.hpp"

#include <boost/test/unit_test.hpp>

#include <cstdio>
#include <set>

#include "tests/support/temporary_folder.hpp"

namespace understudy::testing {

namespace fs = std::filesystem;

std::set<fs::path>& synced() {
  static std::set<fs::path> paths;
  return paths;
}

int real_rename(const char* from, const char* to) asm("__real_rename");
int rename_twice(const char* from, const char* to) asm("__wrap_rename");
int note_sync(int descriptor) asm("__wrap_fsync");

/// As an NFS client does whose first answer is lost.
int rename_twice(const char* from, const char* to) {
  real_rename(from, to);
  return real_rename(from, to);
}

int note_sync(int descriptor) {
  synced().insert(fs::read_symlink("/proc/self/fd/" + std::to_string(descriptor)));
  return 0;
}

namespace {

using engine::real_file_system;

BOOST_FIXTURE_TEST_SUITE(file_system, TemporaryFolder)

BOOST_AUTO_TEST_CASE(the_new_folders_on_the_way_to_a_folder_outlive_a_power_cut) {
  const fs::path top = canonical(path());
  real_file_system().make_folder(top / "a/b/c");
  BOOST_TEST((synced() == std::set{top, top / "a"}));
  synced().clear();
  real_file_system().make_folder(top / "a/b/d");
  BOOST_TEST(synced().empty());
}

BOOST_AUTO_TEST_CASE(a_rename_has_failed_only_if_the_file_lacks_the_new_name) {
  const fs::path out = write("out", "older");
  real_file_system().rename(write("draft", "new"), out);
  BOOST_TEST(read_text(out) == "new");
  BOOST_CHECK_THROW(real_file_system().rename(path() / "draft", out), std::system_error);
  BOOST_CHECK_THROW(real_file_system().rename(path() / "draft", path() / "no"), std::system_error);
  BOOST_CHECK_THROW(real_file_system().rename(out, path() / "no/out"), std::system_error);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::testing
