// The content of an input, as plain bytes that can be split anywhere and read again.
//
// A plain file is mapped in place. An archive, UTF-16 or a folder of parts is unpacked into the run
// directory by the first worker that needs it, while the others wait on a lock. The lock is
// released if its holder dies, so a crash loses only the unpacking.
//
// An object in a bucket is mapped from an `ObjectCache`. All of it is fetched before any reader
// sees it, unless `Source::by_range` or `Source::head_bytes` is set.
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

/// The start of a text that is always readable, up to the first record that begins after it.
inline constexpr std::size_t kSampleBytes = std::size_t{1} << 20;

class ObjectCache;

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

  // With `Source::by_range`, a reader must call one of these before it touches bytes beyond the
  // sample. So must a reader of a NumPy array with `Source::head_bytes`. Thread-safe.
  void fetch(std::string_view piece) const;
  /// From the offset `begin` to the end of the line in which `end` lies.
  void fetch_lines(std::size_t begin, std::size_t end) const;
  void fetch_all() const;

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
  std::optional<std::string_view> open_objects();
  void fetch_plain_object();
  std::vector<std::string> part_names() const;
  bool open_columns(std::optional<std::string_view> own);
  void unpack_all(std::optional<std::string_view> own, const ByteSink& sink);
  void unpack_in_memory(std::optional<std::string_view> own);
  void unpack_once(std::optional<std::string_view> own);
  void check_first_lines() const;

  Source source_;
  std::optional<MappedFile> original_;
  std::shared_ptr<const ObjectCache> objects_;
  bool in_ranges_ = false;  ///< Whether `bytes_` lie in `objects_`, and may not all be fetched.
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
