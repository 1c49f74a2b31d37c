#include "persistence/frame_writer.hpp"

#include <lz4.h>

#include <algorithm>
#include <limits>
#include <system_error>
#include <utility>

namespace understudy::engine {
namespace {

/// Writes once this many bytes are pending, while checksumming has left them in the CPU cache.
constexpr std::size_t kWriteBytes = std::size_t{512} << 10U;
constexpr std::size_t kStagingBytes = kWriteBytes + kBlockBytes + 2 * sizeof(FrameHeader);
/// Up to this size, copying is cheaper than a separate iovec.
constexpr std::size_t kCopiedBytes = 1024;
constexpr std::size_t kLeastCompressedBytes = 512;
constexpr std::size_t kSampleBytes = 4096;

/// The compressed size, or 0 unless that saves a quarter.
std::size_t compress(std::span<const std::byte> bytes, std::byte* target) {
  const int size = static_cast<int>(bytes.size());
  return LZ4_compress_default(reinterpret_cast<const char*>(bytes.data()),
                              reinterpret_cast<char*>(target), size, size - size / 4);
}

// LZ4 is several times slower than a write, so a sample of a large block must shrink by half.
bool may_shrink(std::span<const std::byte> block, std::byte* scratch) {
  if (block.size() < 4 * kSampleBytes) return block.size() >= kLeastCompressedBytes;
  const std::size_t sample = compress(block.subspan(block.size() / 2, kSampleBytes), scratch);
  return sample > 0 && sample <= kSampleBytes / 2;
}

}  // namespace

FrameWriter::FrameWriter(std::unique_ptr<File> file, std::uint64_t identity)
    : file_(std::move(file)), identity_(identity), staging_(Payload::allocate(kStagingBytes)) {
  FileHeader header{.identity = identity_};
  header.check = header.expected_check();
  stage(bytes_of(header));
}

std::uint64_t FrameWriter::begin_section() {
  seed_ = section_seed(identity_, offset());
  return offset();
}

void FrameWriter::put_record(std::span<const std::byte> record) {
  if (record.size() > std::numeric_limits<std::uint32_t>::max()) {
    throw std::system_error(std::make_error_code(std::errc::file_too_large),
                            "cannot store a record of more than 4 GiB");
  }
  seed_ = record_seed(seed_);
  put_frame(record);
}

void FrameWriter::put_blocks(std::span<const std::byte> bytes) {
  for (std::size_t done = 0; done < bytes.size(); done += kBlockBytes) {
    put_block(bytes.subspan(done, std::min(kBlockBytes, bytes.size() - done)));
  }
}

void FrameWriter::put_trailer(std::uint64_t section) { stage(bytes_of(section)); }

void FrameWriter::sync() {
  flush();
  file_->sync();
}

void FrameWriter::close() {
  flush();
  file_->close();
}

void FrameWriter::put_block(std::span<const std::byte> block) {
  // Compresses directly into the place where `put_frame` would stage the bytes.
  std::byte* target = room().data() + sizeof(FrameHeader);
  const std::size_t size = may_shrink(block, target) ? compress(block, target) : 0;
  put_frame(size > 0 ? std::span<const std::byte>(target, size) : block);
}

void FrameWriter::put_frame(std::span<const std::byte> body) {
  FrameHeader header{.size = static_cast<std::uint32_t>(body.size())};
  header.size_check = header.expected_size_check(seed_);
  header.check = seed_ = checksum(body, seed_);
  stage(bytes_of(header));
  if (body.size() <= kCopiedBytes || body.data() == room().data()) {
    stage(body);
  } else {
    add_piece(body);
  }
  if (pending_ >= kWriteBytes) flush();
}

void FrameWriter::stage(std::span<const std::byte> bytes) {
  const std::span<std::byte> place = room().first(bytes.size());
  if (place.data() != bytes.data()) std::ranges::copy(bytes, place.begin());
  staged_ += place.size();
  add_piece(place);
}

void FrameWriter::add_piece(std::span<const std::byte> piece) {
  pending_ += piece.size();
  if (!pieces_.empty() && std::to_address(pieces_.back().end()) == piece.data()) {
    pieces_.back() = {pieces_.back().data(), pieces_.back().size() + piece.size()};
  } else {
    pieces_.push_back(piece);
  }
}

void FrameWriter::flush() {
  if (pending_ == 0) return;
  file_->write(written_, pieces_);
  written_ += pending_;
  pieces_.clear();
  pending_ = staged_ = 0;
}

}  // namespace understudy::engine
