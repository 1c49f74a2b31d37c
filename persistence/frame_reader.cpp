#include "persistence/frame_reader.hpp"

#include <lz4.h>

#include <algorithm>
#include <utility>

#include "base/files/retrying_file.hpp"

namespace understudy::engine {
namespace {

constexpr std::size_t kWindowBytes = std::size_t{16} << 10U;
constexpr const char* kCutShort = "it is cut short";
constexpr const char* kWrongChecksum = "a checksum does not match";

}  // namespace

FrameReader::FrameReader(FileSystem& files, const std::filesystem::path& folder, RunId run,
                         const StoredName& name)
    : path_(folder / name.text()),
      file_(open_with_retries(files, path_)),
      size_(file_->size()),
      identity_(file_identity(run, name)) {
  check_header();
  open_section(offset_);
}

template <class Plain>
Plain FrameReader::get_plain() {
  Plain value{};
  get(std::as_writable_bytes(std::span(&value, 1)));
  return value;
}

void FrameReader::open_section(std::uint64_t offset) {
  offset_ = offset;
  seed_ = section_seed(identity_, offset);
}

std::span<const std::byte> FrameReader::get_record() {
  seed_ = record_seed(seed_);
  return get_body(get_frame_header());
}

void FrameReader::get_blocks(std::span<std::byte> bytes) {
  for (std::size_t done = 0; done < bytes.size(); done += kBlockBytes) {
    get_block(bytes.subspan(done, std::min(kBlockBytes, bytes.size() - done)));
  }
}

void FrameReader::skip_blocks(std::uint64_t size) {
  for (std::uint64_t done = 0; done < size; done += kBlockBytes) {
    const FrameHeader header = get_frame_header();
    offset_ += header.size;
    seed_ = header.check;
  }
}

Mailbox FrameReader::get_batches(std::span<const BatchRecord> batches) {
  Mailbox mailbox;
  for (const BatchRecord& batch : batches) {
    Payload payload = Payload::allocate(batch.size);
    get_blocks(payload.writable_bytes());
    mailbox[batch.sender].push_back({batch.channel, std::move(payload)});
  }
  return mailbox;
}

std::uint64_t FrameReader::get_trailer() {
  offset_ = size_ - sizeof(std::uint64_t);
  return get_plain<std::uint64_t>();
}

void FrameReader::check_header() {
  const auto header = get_plain<FileHeader>();
  if (header.magic != FileHeader::kMagic) fail("it does not start with the magic number");
  if (header.check != header.expected_check() || header.version == 0) fail(kWrongChecksum);
  if (header.version > kFormatVersion) {
    throw NewerFormat(path_.string() + " has format version " + std::to_string(header.version) +
                      ", and this build reads only up to version " +
                      std::to_string(kFormatVersion) + "; use the newer build that wrote it");
  }
  if (header.identity != identity_) fail("it was written for another run, or under another name");
}

FrameHeader FrameReader::get_frame_header() {
  const auto header = get_plain<FrameHeader>();
  if (header.size_check != header.expected_size_check(seed_)) fail(kWrongChecksum);
  if (header.size > size_ - offset_) fail(kCutShort);
  return header;
}

void FrameReader::get_body(const FrameHeader& header, std::span<std::byte> body) {
  get(body);
  seed_ = checksum(body, seed_);
  if (seed_ != header.check) fail(kWrongChecksum);
}

std::span<const std::byte> FrameReader::get_body(const FrameHeader& header) {
  if (body_.size() < header.size) body_.resize(header.size);
  const std::span body = std::span(body_).first(header.size);
  get_body(header, body);
  return body;
}

void FrameReader::get_block(std::span<std::byte> block) {
  const FrameHeader header = get_frame_header();
  if (header.size == block.size()) return get_body(header, block);
  const std::span<const std::byte> packed = get_body(header);
  const int size = static_cast<int>(block.size());
  if (LZ4_decompress_safe(reinterpret_cast<const char*>(packed.data()),
                          reinterpret_cast<char*>(block.data()), static_cast<int>(packed.size()),
                          size) != size) {
    fail("a block has the wrong size");
  }
}

void FrameReader::get(std::span<std::byte> bytes) {
  if (offset_ > size_ || bytes.size() > size_ - offset_) fail(kCutShort);
  if (bytes.size() >= kWindowBytes) {
    if (file_->read(offset_, bytes) < bytes.size()) fail(kCutShort);
  } else {
    if (offset_ < window_offset_ || offset_ + bytes.size() > window_offset_ + window_.size()) {
      // The window stays empty if the read throws.
      std::vector<std::byte> window = std::exchange(window_, {});
      window.resize(std::min<std::uint64_t>(kWindowBytes, size_ - offset_));
      if (file_->read(offset_, window) < window.size()) fail(kCutShort);
      window_ = std::move(window);
      window_offset_ = offset_;
    }
    std::ranges::copy(std::span(window_).subspan(offset_ - window_offset_, bytes.size()),
                      bytes.begin());
  }
  offset_ += bytes.size();
}

void FrameReader::fail(const std::string& how) const {
  throw DamagedFile(path_.string() + " is damaged: " + how);
}

}  // namespace understudy::engine
