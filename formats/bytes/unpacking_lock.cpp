#include "formats/bytes/unpacking_lock.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "understudy/errors.hpp"

namespace understudy::engine {

Descriptor lock_for_unpacking(const std::filesystem::path& path) {
  ::mkdir(path.parent_path().c_str(), 0700);
  Descriptor file(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (file && TEMP_FAILURE_RETRY(::flock(file.get(), LOCK_EX)) == 0) return file;
  throw FatalError(fmt::format("cannot lock {}: {}; {}", path.native(), last_error(), kNeedsRoom));
}

}  // namespace understudy::engine
