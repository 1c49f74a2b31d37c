#include "cli/output/side_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <system_error>

#include "base/background_writer.hpp"
#include "base/files/descriptor.hpp"
#include "base/files/paths.hpp"
#include "cli/output/printer.hpp"
#include "cli/output/side_object.hpp"
#include "understudy/errors.hpp"

namespace understudy::engine {
namespace {

struct OpenSideFile {
  OpenSideFile(const std::filesystem::path& path, SideFile::Earlier earlier) : name(path) {
    try {
      const Destination destination = follow(path);
      const int flags = O_WRONLY | O_CREAT | O_APPEND | O_NOCTTY | O_CLOEXEC |
                        (earlier == SideFile::Earlier::kKeep ? 0 : O_TRUNC);
      file =
          Descriptor(destination.descriptor ? ::fcntl(*destination.descriptor, F_DUPFD_CLOEXEC, 0)
                                            : ::open(destination.path.c_str(), flags, 0666));
      if (!file) throw_errno();
      if (!destination.descriptor && is_regular_file(destination.path)) regular = destination.path;
      if (!regular.empty()) written = whole_lines = static_cast<off_t>(file_size(regular));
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

class SideFileOnDisk final : public SideFile {
 public:
  SideFileOnDisk(const std::filesystem::path& path, Earlier earlier)
      : open_(std::make_shared<OpenSideFile>(path, earlier)),
        writer_({[open = open_](std::string_view text) { open->append(text); },
                 [name = open_->name](std::size_t bytes) {
                   say_without_waiting("warning: " + std::to_string(bytes) +
                                       " bytes were left out of " + name +
                                       ", since it was not being read");
                 }}) {}

  bool rewritable() const override { return !open_->regular.empty(); }
  void append(std::string_view line) override { writer_.write(line); }
  bool drain(const std::function<bool()>& in_a_hurry) override { return writer_.drain(in_a_hurry); }
  const std::string& name() const override { return open_->name; }

  void rewrite(std::string_view text) override {
    if (!rewritable()) return writer_.write(text);
    if (open_->failed) {
      // There may be room by now.
      open_->file = Descriptor(
          ::open(open_->regular.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
      open_->failed = false;
    }
    open_->cut_to(0);
    if (!open_->append(text)) ::unlink(open_->regular.c_str());
  }

 private:
  std::shared_ptr<OpenSideFile> open_;
  BackgroundWriter writer_;
};

}  // namespace

std::unique_ptr<SideFile> SideFile::open(const std::filesystem::path& path, Earlier earlier) {
  if (is_url(path)) return open_side_object(path, earlier);
  return std::make_unique<SideFileOnDisk>(path, earlier);
}

}  // namespace understudy::engine
