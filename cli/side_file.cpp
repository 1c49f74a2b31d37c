#include "cli/side_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "cli/printer.hpp"
#include "runs/paths.hpp"
#include "understudy/errors.hpp"

namespace understudy::engine {

SideFile::SideFile(const std::filesystem::path& path) : name_(path) {
  try {
    const Destination destination = follow(path);
    constexpr int kFlags = O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_NOCTTY | O_CLOEXEC;
    file_ = Descriptor(destination.descriptor ? ::fcntl(*destination.descriptor, F_DUPFD_CLOEXEC, 0)
                                              : ::open(destination.path.c_str(), kFlags, 0666));
    if (!file_) throw_error();
    rewritable_ = !destination.descriptor && is_regular_file(destination.path);
  } catch (const std::system_error& error) {
    throw InputError("cannot write " + name_ + ": " + error.code().message());
  }
}

void SideFile::append(std::string_view text) {
  if (!failed_ && !write_all(file_.get(), text)) complain();
}

void SideFile::rewrite(std::string_view text) {
  failed_ = false;
  if (rewritable_ && ::ftruncate(file_.get(), 0) != 0) complain();
  append(text);
}

void SideFile::complain() {
  failed_ = true;
  const std::string cause = last_error();
  say("warning: cannot write " + name_ + ": " + cause);
}

}  // namespace understudy::engine
