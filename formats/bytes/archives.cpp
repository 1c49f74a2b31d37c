#include "formats/bytes/archives.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>
#define ZLIB_CONST
#include <zlib.h>

#include <array>
#include <exception>
#include <filesystem>
#include <memory>
#include <new>
#include <string>
#include <utility>

#include "formats/text/text_lines.hpp"

namespace understudy::engine {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t kUnpackedBlockBytes = std::size_t{256} << 10;

struct ArchiveKind {
  std::string_view name;
  std::string_view signature;
  int (*enable)(archive*);
  std::size_t offset = 0;
};

constexpr std::array kArchiveKinds{
    ArchiveKind{"gzip", "\x1f\x8b", nullptr},
    ArchiveKind{"bzip2", "1AY&SY", ::archive_read_support_filter_bzip2, 4},
    ArchiveKind{"bzip2", "\x17rE8P\x90", ::archive_read_support_filter_bzip2, 4},  // Empty file.
    ArchiveKind{"xz", "\xfd\x37zXZ", ::archive_read_support_filter_xz},
    ArchiveKind{"zstd", "\x28\xb5\x2f\xfd", ::archive_read_support_filter_zstd},
    ArchiveKind{"zstd", "\x2a\x4d\x18", ::archive_read_support_filter_zstd, 1},  // As from pzstd.
    ArchiveKind{"LZ4", "\x04\x22\x4d\x18", ::archive_read_support_filter_lz4},
    ArchiveKind{"LZ4", "\x02\x21\x4c\x18", ::archive_read_support_filter_lz4},
    ArchiveKind{"zip", "PK\x03\x04", ::archive_read_support_format_zip_streamable},
    ArchiveKind{"tar", "ustar\0"sv, ::archive_read_support_format_tar, 257},
    ArchiveKind{"tar", "ustar  \0"sv, ::archive_read_support_format_tar, 257},
};

[[noreturn]] void refuse_archive(std::string_view kind, const char* cause) {
  throw BadBytes(fmt::format("the {} archive is cut off or damaged ({}); copy or fetch it again",
                             kind, excerpt(cause != nullptr ? cause : "it ends too soon")));
}

// Tapes and some file systems fill the last block with zeros.
std::string_view without_leading_zeros(std::string_view bytes) {
  return bytes.substr(std::min(bytes.find_first_not_of('\0'), bytes.size()));
}

// libarchive does not verify the checksum of gzip, so a damaged file would give wrong numbers.
class GzipReader {
 public:
  explicit GzipReader(ByteSource packed) : packed_(std::move(packed)) {
    constexpr int kWithGzipHeader = 16;
    if (inflateInit2(&stream_, MAX_WBITS + kWithGzipHeader) != Z_OK) throw std::bad_alloc();
  }
  GzipReader(const GzipReader&) = delete;
  GzipReader& operator=(const GzipReader&) = delete;
  ~GzipReader() { ::inflateEnd(&stream_); }

  std::string_view next() {
    while (!input_.empty() || !(input_ = packed_()).empty() || in_member_) {
      if (!in_member_ && (input_ = without_leading_zeros(input_)).empty()) continue;
      stream_.next_in = reinterpret_cast<const Bytef*>(input_.data());
      stream_.avail_in = static_cast<uInt>(input_.size());
      stream_.next_out = reinterpret_cast<Bytef*>(block_.data());
      stream_.avail_out = static_cast<uInt>(block_.size());
      const int status = ::inflate(&stream_, Z_NO_FLUSH);
      if (status == Z_MEM_ERROR) throw std::bad_alloc();
      if (status != Z_OK && status != Z_STREAM_END) refuse_archive("gzip", stream_.msg);
      input_.remove_prefix(input_.size() - stream_.avail_in);
      in_member_ = status != Z_STREAM_END;
      if (!in_member_) ::inflateReset(&stream_);
      const std::size_t made = block_.size() - stream_.avail_out;
      if (made != 0) return {block_.data(), made};
    }
    return {};
  }

 private:
  ByteSource packed_;
  std::string_view input_;
  std::string block_ = std::string(kUnpackedBlockBytes, '\0');
  z_stream stream_{};
  bool in_member_ = false;
};

// Whether a file of an archive is hidden, or only describes the data. `data` is the data file that
// came before it, if any: SuiteSparse puts NAME/NAME_b.mtx and the like after NAME/NAME.mtx.
bool accompanies_data(const std::filesystem::path& file, const std::filesystem::path& data) {
  const std::string name = lower_case(file.filename().native());
  const std::string folder = lower_case(file.parent_path().filename().native());
  if (name.starts_with(folder + "_") && lower_case(data.filename().native()) == folder + ".mtx") {
    return true;
  }
  return name.starts_with('.') || name.starts_with('_') || name.starts_with("readme") ||
         is_among(name.substr(0, name.find('.')), {"license", "licence", "copying", "meta"}) ||
         is_among(lower_case(file.extension().native()), {".md", ".pdf", ".html"});
}

class ArchiveReader {
 public:
  ArchiveReader(const ArchiveKind& kind, ByteSource packed)
      : kind_(kind.name), has_files_(kind_ == "zip" || kind_ == "tar"), packed_(std::move(packed)) {
    if (!reader_) throw std::bad_alloc();
    check(kind.enable(reader_.get()));
    if (!has_files_) check(::archive_read_support_format_raw(reader_.get()));
    if (!has_files_) check(::archive_read_support_format_empty(reader_.get()));
    check(::archive_read_open(reader_.get(), this, nullptr, read_packed, nullptr));
    if (!has_files_ && ::archive_filter_count(reader_.get()) == 1) refuse_archive(kind_, nullptr);
    in_data_ = find_data_file();
    if (has_files_ && !in_data_)
      throw BadBytes(fmt::format("the {} archive has no data file", kind_));
  }

  std::string_view next() {
    if (in_data_) {
      const la_ssize_t size = ::archive_read_data(reader_.get(), block_.data(), block_.size());
      check(size);
      if (size != 0) return {block_.data(), static_cast<std::size_t>(size)};
      in_data_ = false;
      if (has_files_) find_data_file();
    }
    check_rest();
    return {};
  }

 private:
  // An exception must not pass through libarchive, so it is stored for `check` to rethrow.
  static la_ssize_t read_packed(archive* /*reader*/, void* self, const void** bytes) {
    auto& reader = *static_cast<ArchiveReader*>(self);
    try {
      const std::string_view block = reader.take_packed();
      *bytes = block.data();
      return std::ssize(block);
    } catch (...) {
      reader.thrown_ = std::current_exception();
      return -1;
    }
  }

  std::string_view take_packed() {
    const std::string_view block = packed_();
    const std::size_t last = block.find_last_not_of('\0');
    if (last != kNowhere) filled_bytes_ = taken_bytes_ + static_cast<la_int64_t>(last) + 1;
    taken_bytes_ += std::ssize(block);
    return block;
  }

  // A wrong checksum in a zip file is only a warning to libarchive.
  void check(la_ssize_t status) const {
    if (thrown_) std::rethrow_exception(thrown_);
    if (status < 0) refuse_archive(kind_, ::archive_error_string(reader_.get()));
  }

  bool find_data_file() {
    for (archive_entry* entry = nullptr;;) {
      const int status = ::archive_read_next_header(reader_.get(), &entry);
      // A name that the locale cannot spell gives a warning.
      check(status == ARCHIVE_WARN ? ARCHIVE_OK : status);
      if (status == ARCHIVE_EOF) return false;
      const char* spelled = ::archive_entry_pathname(entry);
      const std::string name = spelled != nullptr ? spelled : "a file";
      if (has_files_ &&
          (::archive_entry_filetype(entry) != AE_IFREG || accompanies_data(name, data_)))
        continue;
      if (::archive_entry_is_encrypted(entry) != 0)
        throw BadBytes(fmt::format("the {} archive needs a password; unpack it first", kind_));
      if (!data_.empty()) {
        throw BadBytes(fmt::format(
            "the {} archive has several data files, such as {} and {}; unpack it, and name one",
            kind_, quoted_excerpt(data_), quoted_excerpt(name)));
      }
      data_ = name;
      return true;
    }
  }

  // Drains the input, since an outer layer verifies its checksum only at its end. Also checks for
  // leftover bytes, since libarchive mistakes a later member's damaged header for the end.
  void check_rest() {
    while (!take_packed().empty()) {
    }
    if (has_files_ || ::archive_filter_bytes(reader_.get(), -1) >= filled_bytes_) return;
    refuse_archive(kind_, "other bytes follow its end");
  }

  std::string_view kind_;
  bool has_files_;
  ByteSource packed_;
  la_int64_t taken_bytes_ = 0;
  la_int64_t filled_bytes_ = 0;  ///< Up to the last nonzero byte.
  std::exception_ptr thrown_;
  std::string data_;
  bool in_data_ = false;
  std::string block_ = std::string(kUnpackedBlockBytes, '\0');
  std::unique_ptr<archive, decltype(&::archive_read_free)> reader_{::archive_read_new(),
                                                                   ::archive_read_free};
};

}  // namespace

std::string_view archive_kind(std::string_view start) {
  for (const ArchiveKind& kind : kArchiveKinds) {
    if (kind.offset < start.size() && start.substr(kind.offset).starts_with(kind.signature))
      return kind.name;
  }
  return "";
}

ByteSource open_archive(std::string_view kind, ByteSource packed) {
  const auto source = [](auto reader) { return ByteSource([reader] { return reader->next(); }); };
  if (kind == "gzip") return source(std::make_shared<GzipReader>(std::move(packed)));
  const ArchiveKind& known = *std::ranges::find(kArchiveKinds, kind, &ArchiveKind::name);
  return source(std::make_shared<ArchiveReader>(known, std::move(packed)));
}

}  // namespace understudy::engine
