// The files of --events, --report and --trace.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "messages/descriptor.hpp"

namespace understudy::engine {

/// A failure to write it does not end the run: it is told once, on standard error.
class SideFile {
 public:
  /// Makes or empties the file. Throws InputError.
  explicit SideFile(const std::filesystem::path& path);

  /// Whether it is a regular file that nothing else writes to, and so can be rewritten.
  bool rewritable() const { return rewritable_; }

  void append(std::string_view text);

  /// Appends if the file cannot be rewritten.
  void rewrite(std::string_view text);

 private:
  void complain();

  std::string name_;
  Descriptor file_;
  bool rewritable_ = false;
  bool failed_ = false;
};

}  // namespace understudy::engine
