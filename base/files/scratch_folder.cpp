#include "base/files/scratch_folder.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

#include "base/files/paths.hpp"
#include "understudy/errors.hpp"

namespace understudy::engine {

ScratchFolder::ScratchFolder(const std::filesystem::path& parent, const char* setting) {
  std::filesystem::path above;
  bool reached = true;
  for (const std::filesystem::path& name : absolute(parent)) {
    above /= name;
    if (::access(above.c_str(), F_OK) == 0) continue;
    reached = ::mkdir(above.c_str(), 0700) == 0 || errno == EEXIST;
    if (!reached) break;
    made_.insert(made_.begin(), above);
  }
  std::string name = above / "understudy-XXXXXX";
  if (!reached || ::mkdtemp(name.data()) == nullptr) {
    const std::string cause = last_error();
    remove();
    throw InputError(fmt::format("cannot keep the runs' files in {}: {}; name another {}",
                                 parent.native(), cause, setting));
  }
  path_ = name;
}

void ScratchFolder::remove() {
  std::error_code ignored;
  if (!path_.empty()) remove_all(path_, ignored);
  for (const std::filesystem::path& folder : made_) ::rmdir(folder.c_str());
}

}  // namespace understudy::engine
