// Reads a stored file, and hands out only bytes that have passed their checks.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "messages/protocol/batch.hpp"
#include "persistence/frame.hpp"
#include "persistence/stored_records.hpp"

namespace understudy::engine {

/// Every call throws DamagedFile if the bytes are wrong, or std::system_error if they cannot be
/// read. Its calls mirror those of FrameWriter.
class FrameReader {
 public:
  /// Checks the header, so it may also throw NewerFormat, and opens the first section.
  FrameReader(FileSystem& files, const std::filesystem::path& folder, RunId run,
              const StoredName& name);

  std::uint64_t size() const { return size_; }
  std::uint64_t offset() const { return offset_; }

  void open_section(std::uint64_t offset);
  /// The bytes are aligned for Cap'n Proto and last until the next call.
  std::span<const std::byte> get_record();
  void get_blocks(std::span<std::byte> bytes);
  /// Skips the blocks that hold `size` bytes, without reading them.
  void skip_blocks(std::uint64_t size);
  Mailbox get_batches(std::span<const BatchRecord> batches);
  std::uint64_t get_trailer();

 private:
  void check_header();
  FrameHeader get_frame_header();
  void get_body(const FrameHeader& header, std::span<std::byte> body);
  std::span<const std::byte> get_body(const FrameHeader& header);
  void get_block(std::span<std::byte> block);
  void get(std::span<std::byte> bytes);
  template <class Plain>
  Plain get_plain();
  [[noreturn]] void fail(const std::string& how) const;

  std::filesystem::path path_;
  std::unique_ptr<File> file_;
  std::uint64_t size_;
  std::uint64_t identity_;
  std::uint64_t offset_ = 0;
  std::uint64_t seed_ = 0;
  std::vector<std::byte> window_;  ///< Saves a system call for each small frame.
  std::uint64_t window_offset_ = 0;
  std::vector<std::byte> body_;
};

}  // namespace understudy::engine
