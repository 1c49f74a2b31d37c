// A file that appears whole or not at all.
#pragma once

#include <cstdio>
#include <string>
#include <string_view>

namespace understudy::engine {

/// Only one at a time may be writing `path`. Every call throws FatalError if it fails, with
/// `advice` after the cause.
class DraftFile {
 public:
  DraftFile(std::string path, const char* advice);
  DraftFile(const DraftFile&) = delete;
  DraftFile& operator=(const DraftFile&) = delete;
  /// Removes the draft, unless it was published.
  ~DraftFile();

  /// The name that a file has until it is published.
  static std::string draft_of(const std::string& path) { return path + ".understudy-draft"; }

  void append(std::string_view bytes);
  void publish();

 private:
  [[noreturn]] void fail() const;

  std::string path_;
  std::string draft_;
  const char* advice_;
  std::FILE* file_;
};

}  // namespace understudy::engine
