// Writes a stored file, with few system calls and without copying large incompressible data.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "messages/protocol/batch.hpp"
#include "persistence/frame.hpp"

namespace understudy::engine {

/// The bytes passed in must stay unchanged until `flush`. Any call may write, and so throw
/// std::system_error; after that, no call may follow.
class FrameWriter {
 public:
  FrameWriter(std::unique_ptr<File> file, std::uint64_t identity);

  /// Where the next byte will go.
  std::uint64_t offset() const { return written_ + pending_; }

  /// Returns the section's offset.
  std::uint64_t begin_section();
  void put_record(std::span<const std::byte> record);
  void put_blocks(std::span<const std::byte> bytes);
  /// Ends the file with the offset of a section.
  void put_trailer(std::uint64_t section);

  void flush();
  void sync();
  /// Flushes, and closes the file. No call may follow.
  void close();

 private:
  void put_block(std::span<const std::byte> block);
  void put_frame(std::span<const std::byte> body);
  std::span<std::byte> room() { return staging_.writable_bytes().subspan(staged_); }
  void stage(std::span<const std::byte> bytes);
  void add_piece(std::span<const std::byte> piece);

  std::unique_ptr<File> file_;
  std::uint64_t identity_;
  std::uint64_t seed_ = 0;
  std::uint64_t written_ = 0;
  std::size_t pending_ = 0;  ///< The bytes in `pieces_`.
  std::vector<std::span<const std::byte>> pieces_;
  Payload staging_;  ///< Holds the pieces that are headers, small or compressed.
  std::size_t staged_ = 0;
};

}  // namespace understudy::engine
