// What an input holds, as plain bytes that can be split anywhere and read again.
//
// A plain file is mapped where it lies. An archive, UTF-16 or a folder of parts is unpacked into
// the run directory by the first worker that needs it, while the others wait at a lock that ends
// with its holder. So a crash in the middle of it costs only that work.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "formats/mapped_file.hpp"
#include "formats/source.hpp"
#include "formats/stage.hpp"

namespace understudy::engine {

/// The cause when two readings of the same bytes disagree.
inline constexpr const char* kFileChanged = "the file changed as it was read";

class Content {
 public:
  /// Throws InputError unless there is text or a NumPy array to be had. `own` bytes stand in for
  /// those of the source's path, and outlive this object.
  explicit Content(Source source, std::optional<std::string_view> own = std::nullopt);

  const Source& source() const { return source_; }
  const ReadOptions& options() const { return source_.options; }
  const std::string& name() const { return source_.name; }

  /// Without a byte order mark.
  std::string_view bytes() const { return bytes_; }
  std::size_t offset_of(std::string_view piece) const { return piece.data() - bytes_.data(); }
  /// False if `Source::head_bytes` cut it short.
  bool is_whole() const { return whole_; }
  /// What was undone, such as "gzip" or "3 part files".
  const std::set<std::string>& packings() const { return packings_; }

  /// The line that tells the user `what` was read, and `how`.
  std::string note(const std::string& what, const std::string& how) const;

  struct Part {
    std::size_t offset = 0;
    std::string name;
  };
  /// The files of a folder, or else the one file.
  const std::vector<Part>& parts() const { return parts_; }

  /// Where a byte is for the user. In a NumPy array an offset counts rows, and so does the line.
  struct Place {
    std::size_t offset = 0;
    std::size_t part = 0;
    std::uint64_t line = 1;
  };
  Place locate(std::size_t offset) const { return locate(offset, Place{}); }
  /// Counts on from an `earlier` place.
  Place locate(std::size_t offset, Place earlier) const;

  [[noreturn]] void refuse(const std::string& cause) const;
  [[noreturn]] void refuse(std::size_t offset, const std::string& cause) const;
  [[noreturn]] void refuse(std::string_view line, const std::string& cause) const {
    refuse(offset_of(line), cause);
  }

 private:
  void unpack_all(std::optional<std::string_view> own, const ByteSink& sink);
  void unpack_in_memory(std::optional<std::string_view> own);
  void unpack_once(std::optional<std::string_view> own);
  void check_first_lines() const;

  Source source_;
  std::optional<MappedFile> original_;
  std::optional<MappedFile> unpacked_;
  std::string held_;
  std::string_view bytes_;
  bool whole_ = true;
  std::set<std::string> packings_;
  std::vector<Part> parts_;
};

}  // namespace understudy::engine
