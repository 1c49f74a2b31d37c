// A file that a run writes in addition to its result: that of --events, --report or --trace.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string_view>

#include "base/background_writer.hpp"

namespace understudy::engine {

/// A write error does not end the run. It is reported once, on standard error.
class SideFile {
 public:
  /// Makes or empties the file. Throws InputError.
  explicit SideFile(const std::filesystem::path& path);

  /// Whether it is a regular file that nothing else writes to, and so can be rewritten.
  bool rewritable() const;

  /// Returns at once. After a failure, a regular file ends with its last whole line.
  void append(std::string_view line) { writer_.write(line); }

  /// Appends if the file cannot be rewritten. After a failure, a regular file is removed.
  void rewrite(std::string_view text);

  /// As `BackgroundWriter::drain`.
  bool drain(const std::function<bool()>& in_a_hurry) { return writer_.drain(in_a_hurry); }
  const std::string& name() const;

 private:
  struct Open;

  std::shared_ptr<Open> open_;
  BackgroundWriter writer_;
};

}  // namespace understudy::engine
