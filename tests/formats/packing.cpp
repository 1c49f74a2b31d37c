#include "tests/formats/packing.hpp"

#include <iconv.h>
#include <lz4frame.h>
#include <zstd.h>
#define ZLIB_CONST
#include <zlib.h>

#include <stdexcept>

namespace understudy::testing {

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

std::string zstd(std::string_view bytes) {
  std::string packed(::ZSTD_compressBound(bytes.size()), '\0');
  packed.resize(::ZSTD_compress(packed.data(), packed.size(), bytes.data(), bytes.size(), 1));
  return packed;
}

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
