#include "cli/side_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "cli/printer.hpp"
#include "understudy/errors.hpp"

namespace understudy::engine {

SideFile::SideFile(const std::filesystem::path& path) : name_(path) {
  try {
    const Destination destination = follow(path);
    constexpr int kFlags = O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_NOCTTY | O_CLOEXEC;
    file_ = adopt(destination.descriptor ? ::fcntl(*destination.descriptor, F_DUPFD_CLOEXEC, 0)
                                         : ::open(destination.path.c_str(), kFlags, 0666));
    if (!file_) throw_error();
    std::setbuf(file_.get(), nullptr);
    rewritable_ = !destination.descriptor && is_regular_file(destination.path);
  } catch (const std::system_error& error) {
    throw InputError("cannot write " + name_ + ": " + error.code().message());
  }
}

void SideFile::append(std::string_view text) {
  if (!failed_ && std::fwrite(text.data(), 1, text.size(), file_.get()) != text.size()) complain();
}

void SideFile::rewrite(std::string_view text) {
  failed_ = false;
  if (rewritable_) {
    std::rewind(file_.get());
    if (::ftruncate(fileno(file_.get()), 0) != 0) complain();
  }
  append(text);
}

void SideFile::complain() {
  failed_ = true;
  const std::string cause = last_error();
  say("warning: cannot write " + name_ + ": " + cause);
}

}  // namespace understudy::engine
