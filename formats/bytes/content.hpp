// The content of an input, as plain bytes that can be split anywhere and read again.
//
// A plain file is mapped in place. An archive, UTF-16 or a folder of parts is unpacked into the run
// directory by the first worker that needs it, while the others wait on a lock. The lock is
// released if its holder dies, so a crash loses only the unpacking.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/files/mapped_file.hpp"
#include "formats/bytes/byte_stream.hpp"
#include "formats/columns/column_source.hpp"
#include "formats/source.hpp"

namespace understudy::engine {

/// The cause when two readings of the same bytes disagree.
inline constexpr const char* kFileChanged = "the file changed as it was read";

class Content {
 public:
  /// Throws InputError unless the input is text, a NumPy array, typed columns or Parquet. If `own`
  /// is given, it is read instead of the source's path, and must outlive this object.
  explicit Content(Source source, std::optional<std::string_view> own = std::nullopt);

  const Source& source() const { return source_; }
  const ReadOptions& options() const { return source_.options; }
  const std::string& name() const { return source_.name; }

  /// Without a byte order mark.
  std::string_view bytes() const { return bytes_; }
  std::size_t offset_of(std::string_view piece) const { return piece.data() - bytes_.data(); }
  /// Null unless the input is typed columns or Parquet. `bytes` then mean nothing to a reader.
  ColumnSource* columns() const { return columns_.get(); }
  /// How many rows of `columns` are to be read.
  std::size_t rows() const { return rows_; }
  /// If not, offsets count rows.
  bool is_text() const;
  /// False if `Source::head_bytes` cut it short.
  bool is_whole() const { return whole_; }
  /// The layers that were unpacked, such as "gzip" or "3 part files".
  const std::set<std::string>& packings() const { return packings_; }

  /// The line that tells the user `what` was read, and `how`.
  std::string note(const std::string& what, const std::string& how) const;

  struct Part {
    std::size_t offset = 0;
    std::string name;
  };
  /// The files of a folder, or else the one file.
  const std::vector<Part>& parts() const { return parts_; }

  /// A position for messages. Unless the input is text, both `offset` and `line` count rows.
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
  bool open_columns(std::optional<std::string_view> own);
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
  std::unique_ptr<ColumnSource> columns_;
  std::size_t rows_ = 0;
};

}  // namespace understudy::engine
