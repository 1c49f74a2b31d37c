#include "formats/bytes/unpack.hpp"

#include <memory>
#include <utility>

#include "formats/bytes/archives.hpp"
#include "formats/bytes/encodings.hpp"
#include "formats/bytes/foreign_formats.hpp"
#include "formats/text/text_lines.hpp"

namespace understudy::engine {
namespace {

constexpr std::size_t kPieceBytes = std::size_t{256} << 10;

// A server may compress an archive once more. The limit stops an archive that contains itself.
constexpr int kMostLayers = 3;

// Returns the start of `source` without consuming it.
std::string peek(ByteSource& source) {
  const auto start = std::make_shared<std::string>();
  for (std::string_view block; start->size() < kSignatureBytes && !(block = source()).empty();)
    *start += block;
  source = [start, rest = std::move(source), given = false]() mutable {
    return std::exchange(given, true) ? rest() : std::string_view(*start);
  };
  return start->substr(0, kSignatureBytes);
}

}  // namespace

bool is_packed(std::string_view bytes) {
  return !archive_kind(bytes).empty() || encoding_of_mark(bytes) != nullptr;
}

void check_plain(std::string_view bytes) {
  const std::string_view start = bytes.substr(0, kSignatureBytes);
  if (is_numpy(start)) return;
  if (const auto what = foreign_signature(start)) throw BadBytes(*what);
  if (const auto what = binary_data(start)) throw BadBytes(*what);
}

void unpack(std::string_view bytes, std::string encoding, std::set<std::string>& packings,
            const ByteSink& prepare, const ByteSink& sink) {
  ByteSource source = [&] {
    const std::string_view piece = bytes.substr(0, kPieceBytes);
    bytes.remove_prefix(piece.size());
    prepare(piece);
    return piece;
  };
  std::string start = peek(source);
  for (int layers = 0; !is_numpy(start); ++layers, start = peek(source)) {
    if (const auto what = foreign_signature(start)) throw BadBytes(*what);
    const std::string_view kind = archive_kind(start);
    if (kind.empty()) break;
    if (layers == kMostLayers)
      throw BadBytes("this is compressed again and again, in too many layers; unpack it first");
    packings.emplace(kind);
    source = open_archive(kind, std::move(source));
  }
  if (encoding.empty() && encoding_of_mark(start) != nullptr) encoding = encoding_of_mark(start);
  const bool is_text = !is_numpy(start);
  if (is_text && !encoding.empty()) {
    packings.insert(encoding);
    source = to_utf8(encoding, std::move(source));
    start = peek(source);
  }
  check_plain(start);

  std::size_t line_bytes = 0;
  bool first = true;
  for (std::string_view block; !(block = source()).empty(); first = false) {
    // A small archive must not fill the disk with one line.
    const std::size_t end = is_text ? block.find_last_of("\r\n") : 0;
    line_bytes = end == kNowhere ? line_bytes + block.size() : block.size() - end;
    if (line_bytes > kMostLineBytes + 1)
      throw BadBytes("a line is longer than the limit of 64 MiB");
    if (first) block = without_byte_order_mark(block);
    if (!block.empty()) sink(block);
  }
}

}  // namespace understudy::engine
