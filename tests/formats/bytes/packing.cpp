#include "tests/formats/bytes/packing.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <iconv.h>
#include <lz4frame.h>
#define ZLIB_CONST
#include <zlib.h>

#include <stdexcept>

namespace understudy::testing {
namespace {

std::string archived(const char* format, const char* filter, const Members& members) {
  std::size_t room = 1 << 16;
  for (const auto& [name, bytes] : members) room += 2 * bytes.size() + 2048;
  std::string packed(room, '\0');
  std::size_t used = 0;
  archive* writer = ::archive_write_new();
  ::archive_write_set_format_by_name(writer, format);
  if (filter != nullptr) ::archive_write_add_filter_by_name(writer, filter);
  ::archive_write_set_bytes_per_block(writer, 0);
  ::archive_write_open_memory(writer, packed.data(), packed.size(), &used);
  for (const auto& [name, bytes] : members) {
    archive_entry* entry = ::archive_entry_new();
    ::archive_entry_set_pathname(entry, name.c_str());
    ::archive_entry_set_filetype(entry, name.ends_with('/') ? AE_IFDIR : AE_IFREG);
    ::archive_entry_set_size(entry, std::ssize(bytes));
    ::archive_write_header(writer, entry);
    ::archive_write_data(writer, bytes.data(), bytes.size());
    ::archive_entry_free(entry);
  }
  if (::archive_write_free(writer) != ARCHIVE_OK)
    throw std::runtime_error("cannot make an archive");
  return packed.substr(0, used);
}

}  // namespace

std::string gzip(std::string_view bytes) {
  z_stream stream{};
  deflateInit2(&stream, 1, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY);
  std::string packed(::deflateBound(&stream, bytes.size()), '\0');
  stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
  stream.avail_in = static_cast<uInt>(bytes.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  ::deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  ::deflateEnd(&stream);
  return packed;
}

std::string zstd(std::string_view bytes) { return archived("raw", "zstd", {{"f", bytes}}); }
std::string bzip2(std::string_view bytes) { return archived("raw", "bzip2", {{"f", bytes}}); }
std::string xz(std::string_view bytes) { return archived("raw", "xz", {{"f", bytes}}); }
std::string tar(const Members& members) { return archived("ustar", nullptr, members); }
std::string zip(const Members& members) { return archived("zip", nullptr, members); }

std::string lz4(std::string_view bytes) {
  std::string packed(::LZ4F_compressFrameBound(bytes.size(), nullptr), '\0');
  packed.resize(
      ::LZ4F_compressFrame(packed.data(), packed.size(), bytes.data(), bytes.size(), nullptr));
  return packed;
}

std::string encoded(std::string text, const char* encoding) {
  std::string bytes(4 * text.size() + 4, '\0');
  char* in = text.data();
  char* out = bytes.data();
  std::size_t left = text.size();
  std::size_t room = bytes.size();
  iconv_t converter = ::iconv_open(encoding, "UTF-8");
  ::iconv(converter, &in, &left, &out, &room);
  ::iconv_close(converter);
  if (left != 0) throw std::invalid_argument(std::string("the text does not fit ") + encoding);
  return {bytes.data(), out};
}

}  // namespace understudy::testing
