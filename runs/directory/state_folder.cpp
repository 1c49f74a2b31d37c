#include "runs/directory/state_folder.hpp"

#include <pwd.h>
#include <unistd.h>

#include <array>

#include "base/environment.hpp"
#include "understudy/errors.hpp"

namespace understudy::engine {
namespace {

namespace fs = std::filesystem;

fs::path home_folder() {
  if (fs::path home = variable("HOME"); !home.empty()) return home;
  passwd user{};
  passwd* found = nullptr;
  std::array<char, 16384> texts{};
  ::getpwuid_r(::geteuid(), &user, texts.data(), texts.size(), &found);
  if (found == nullptr) {
    throw InputError("this user has no home folder; set UNDERSTUDY_HOME or use --run-dir");
  }
  return user.pw_dir;
}

}  // namespace

fs::path state_folder() {
  if (fs::path own = variable("UNDERSTUDY_HOME"); !own.empty()) return own;
  const fs::path state = variable("XDG_STATE_HOME");
  return (state.is_absolute() ? state : home_folder() / ".local/state") / "understudy";
}

fs::path default_runs_folder() { return state_folder() / "runs"; }

fs::path record_folder(const std::string& id) { return state_folder() / "records" / id; }

}  // namespace understudy::engine
