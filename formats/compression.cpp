#include "formats/compression.hpp"

#include <fmt/core.h>
#include <lz4frame.h>
#include <zstd.h>
#define ZLIB_CONST
#include <zlib.h>

#include <cstdint>
#include <new>
#include <span>
#include <string>
#include <utility>

#include "formats/text_lines.hpp"

namespace understudy::engine {
namespace {

constexpr std::size_t kBufferBytes = std::size_t{256} << 10;

class Decompressor : public Stage {
 public:
  Decompressor(const char* name, ByteSink sink) : name_(name), sink_(std::move(sink)) {}

  void put(std::string_view bytes) final {
    for (bool full = false; !bytes.empty() || (full && !between_frames_);) {
      // Tapes and some file systems fill the last block with zeros.
      if (between_frames_)
        bytes.remove_prefix(std::min(bytes.find_first_not_of('\0'), bytes.size()));
      if (between_frames_ && bytes.empty()) return;
      const Step done = step(bytes.substr(0, kBufferBytes), buffer_);
      bytes.remove_prefix(done.taken);
      between_frames_ = done.ends_frame;
      full = done.made == buffer_.size();
      sink_({buffer_.data(), done.made});
    }
  }

  void end() final {
    if (between_frames_) return;
    throw BadBytes(
        fmt::format("the {} archive is cut off (truncated); copy or fetch it again", name_));
  }

 protected:
  struct Step {
    std::size_t taken = 0;
    std::size_t made = 0;
    bool ends_frame = false;
  };

  [[noreturn]] void refuse(const char* cause) const {
    throw BadBytes(fmt::format("the {} archive is damaged, or cannot be unpacked here: {}", name_,
                               cause != nullptr ? cause : "it needs a dictionary"));
  }

 private:
  virtual Step step(std::string_view in, std::span<char> out) = 0;

  const char* name_;
  ByteSink sink_;
  std::string buffer_ = std::string(kBufferBytes, '\0');
  bool between_frames_ = false;
};

class Gzip final : public Decompressor {
 public:
  explicit Gzip(ByteSink sink) : Decompressor("gzip", std::move(sink)) {
    constexpr int kWithGzipHeader = 16;
    if (inflateInit2(&stream_, MAX_WBITS + kWithGzipHeader) != Z_OK) throw std::bad_alloc();
  }
  ~Gzip() override { ::inflateEnd(&stream_); }

 private:
  Step step(std::string_view in, std::span<char> out) override {
    stream_.next_in = reinterpret_cast<const Bytef*>(in.data());
    stream_.avail_in = static_cast<uInt>(in.size());
    stream_.next_out = reinterpret_cast<Bytef*>(out.data());
    stream_.avail_out = static_cast<uInt>(out.size());
    const int status = ::inflate(&stream_, Z_NO_FLUSH);
    if (status == Z_MEM_ERROR) throw std::bad_alloc();
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) refuse(stream_.msg);
    if (status == Z_STREAM_END) ::inflateReset(&stream_);
    return {in.size() - stream_.avail_in, out.size() - stream_.avail_out, status == Z_STREAM_END};
  }

  z_stream stream_{};
};

class Zstd final : public Decompressor {
 public:
  explicit Zstd(ByteSink sink) : Decompressor("zstd", std::move(sink)) {
    if (context_ == nullptr) throw std::bad_alloc();
  }
  ~Zstd() override { ::ZSTD_freeDCtx(context_); }

 private:
  Step step(std::string_view in, std::span<char> out) override {
    ZSTD_inBuffer from{in.data(), in.size(), 0};
    ZSTD_outBuffer to{out.data(), out.size(), 0};
    const std::size_t wanted = ::ZSTD_decompressStream(context_, &to, &from);
    if (::ZSTD_isError(wanted) != 0) refuse(::ZSTD_getErrorName(wanted));
    return {from.pos, to.pos, wanted == 0};
  }

  ZSTD_DCtx* context_ = ::ZSTD_createDCtx();
};

class Lz4 final : public Decompressor {
 public:
  explicit Lz4(ByteSink sink) : Decompressor("LZ4", std::move(sink)) {
    if (::LZ4F_createDecompressionContext(&context_, LZ4F_VERSION) != 0) throw std::bad_alloc();
  }
  ~Lz4() override { ::LZ4F_freeDecompressionContext(context_); }

 private:
  Step step(std::string_view in, std::span<char> out) override {
    Step done{in.size(), out.size()};
    const std::size_t wanted =
        ::LZ4F_decompress(context_, out.data(), &done.made, in.data(), &done.taken, nullptr);
    if (::LZ4F_isError(wanted) != 0) refuse(::LZ4F_getErrorName(wanted));
    done.ends_frame = wanted == 0;
    return done;
  }

  LZ4F_dctx* context_ = nullptr;
};

// zstd and LZ4 share 16 kinds of them, and pzstd starts with one.
std::string_view without_skippable_frames(std::string_view bytes) {
  while (!bytes.empty() && (bytes[0] & 0xf0) == 0x50 && bytes.substr(1, 3) == "\x2a\x4d\x18") {
    std::uint32_t size = 0;
    bytes.copy(reinterpret_cast<char*>(&size), sizeof size, 4);
    bytes.remove_prefix(std::min(std::size_t{8} + size, bytes.size()));
  }
  return bytes;
}

}  // namespace

const char* compression_of(std::string_view start) {
  if (start.starts_with("\x1f\x8b")) return "gzip";
  const std::string_view frame = without_skippable_frames(start);
  if (frame.starts_with("\x04\x22\x4d\x18")) return "LZ4";
  return frame.starts_with("\x28\xb5\x2f\xfd") || frame.size() != start.size() ? "zstd" : nullptr;
}

std::unique_ptr<Stage> make_decompressor(std::string_view compression, ByteSink sink) {
  if (compression == "gzip") return std::make_unique<Gzip>(std::move(sink));
  if (compression == "zstd") return std::make_unique<Zstd>(std::move(sink));
  return std::make_unique<Lz4>(std::move(sink));
}

std::string_view without_compression_suffix(std::string_view path) {
  const std::size_t dot = path.rfind('.');
  const bool packed =
      dot != kNowhere && is_among(lower_case(path.substr(dot)), {".gz", ".zst", ".zstd", ".lz4"});
  return packed ? path.substr(0, dot) : path;
}

}  // namespace understudy::engine
