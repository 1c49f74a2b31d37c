// A rotating text log of bounded size.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "base/files/descriptor.hpp"

namespace understudy::engine {

/// A full file is renamed: the first to NAME.first, and each later one to NAME.older. So the start
/// and the end of the text are kept. It has one writer at a time, and each starts on a new line.
class RollingText {
 public:
  /// Touches no file.
  RollingText(std::filesystem::path path, std::uint64_t full_bytes)
      : path_(std::move(path)), full_bytes_(full_bytes) {}

  /// Returns false on failure. `text` is never split between files.
  bool append(std::string_view text);

 private:
  std::filesystem::path path_;
  std::uint64_t full_bytes_;
  Descriptor file_;
};

/// Passes each retained line to `take`, oldest first.
void read_rolling_text(const std::filesystem::path& path,
                       const std::function<void(const std::string&)>& take);

}  // namespace understudy::engine
