#include "cli/output/side_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <system_error>

#include "base/files/descriptor.hpp"
#include "base/files/paths.hpp"
#include "cli/output/printer.hpp"
#include "understudy/errors.hpp"

namespace understudy::engine {

struct SideFile::Open {
  explicit Open(const std::filesystem::path& path) : name(path) {
    try {
      const Destination destination = follow(path);
      constexpr int kFlags = O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_NOCTTY | O_CLOEXEC;
      file =
          Descriptor(destination.descriptor ? ::fcntl(*destination.descriptor, F_DUPFD_CLOEXEC, 0)
                                            : ::open(destination.path.c_str(), kFlags, 0666));
      if (!file) throw_errno();
      if (!destination.descriptor && is_regular_file(destination.path)) regular = destination.path;
    } catch (const std::system_error& error) {
      throw InputError("cannot write " + name + ": " + error.code().message());
    }
  }

  /// Returns whether all that was ever appended is there.
  bool append(std::string_view text) {
    if (failed) return false;
    if (write_patiently(file.get(), text)) {
      written += std::ssize(text);
      if (text.ends_with('\n')) whole_lines = written;
      return true;
    }
    failed = true;
    const std::string cause = last_error();
    say_without_waiting("warning: cannot write " + name + ": " + cause);
    if (!regular.empty()) cut_to(whole_lines);
    return false;
  }

  bool cut_to(off_t size) {
    written = whole_lines = size;
    return ::ftruncate(file.get(), size) == 0;
  }

  const std::string name;
  Descriptor file;
  std::filesystem::path regular;  ///< Empty unless it can be rewritten.
  off_t written = 0;
  off_t whole_lines = 0;
  bool failed = false;
};

SideFile::SideFile(const std::filesystem::path& path)
    : open_(std::make_shared<Open>(path)),
      writer_({[open = open_](std::string_view text) { open->append(text); },
               [name = open_->name](std::size_t bytes) {
                 say_without_waiting("warning: " + std::to_string(bytes) +
                                     " bytes were left out of " + name +
                                     ", since it was not being read");
               }}) {}

bool SideFile::rewritable() const { return !open_->regular.empty(); }

const std::string& SideFile::name() const { return open_->name; }

void SideFile::rewrite(std::string_view text) {
  if (!rewritable()) return writer_.write(text);
  if (open_->failed) {
    // There may be room by now.
    open_->file =
        Descriptor(::open(open_->regular.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
    open_->failed = false;
  }
  open_->cut_to(0);
  if (!open_->append(text)) ::unlink(open_->regular.c_str());
}

}  // namespace understudy::engine
