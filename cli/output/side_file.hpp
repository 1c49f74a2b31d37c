// A file that a run writes in addition to its result: that of --events, --report or --trace.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace understudy::engine {

/// A write error does not end the run. It is reported once, on standard error.
class SideFile {
 public:
  /// What becomes of the text that the file already has.
  enum class Earlier : bool { kDiscard, kKeep };

  /// `path` may be a URL. Throws InputError.
  static std::unique_ptr<SideFile> open(const std::filesystem::path& path, Earlier earlier);
  /// Drops what is still waiting.
  virtual ~SideFile() = default;

  /// Whether it is an object, or a regular file that nothing else writes to.
  virtual bool rewritable() const = 0;

  /// Returns at once. After a failure, a regular file ends with its last whole line.
  virtual void append(std::string_view line) = 0;

  /// Appends if the file cannot be rewritten. After a failure, a regular file is removed.
  virtual void rewrite(std::string_view text) = 0;

  /// As `BackgroundWriter::drain`.
  virtual bool drain(const std::function<bool()>& in_a_hurry) = 0;
  virtual const std::string& name() const = 0;
};

}  // namespace understudy::engine
