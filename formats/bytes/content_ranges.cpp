// The part of `Content` that decides which bytes of an object in a bucket are fetched.
#include <cctype>

#include "formats/bytes/content.hpp"
#include "formats/bytes/foreign_formats.hpp"
#include "formats/bytes/object_cache.hpp"
#include "formats/text/text_lines.hpp"

namespace understudy::engine {
namespace {

// How many lines of `text` every reader takes for records, whatever the format and the options. A
// comment in DIMACS starts with 'c', and a byte order mark with 0xef.
std::size_t count_certain_records(std::string_view text) {
  std::size_t records = 0;
  while (!text.empty()) {
    std::string_view line = trim(take_line(text));
    if (line.starts_with('"')) line.remove_prefix(1);
    const unsigned char first = line.empty() ? ' ' : line.front();
    const bool is_ascii_word = first < 0x80 && std::isalnum(first) != 0 && first != 'c';
    records += is_ascii_word || (first > 0xc2 && first < 0xef) ? 1 : 0;
  }
  return records;
}

}  // namespace

// Only the signature of the first object is readable afterwards.
std::optional<std::string_view> Content::open_objects() {
  const ObjectListing listing = objects_of(source_);
  objects_ = std::make_shared<const ObjectCache>(listing, source_.unpacked);
  const std::string_view first = objects_->bytes(0);
  objects_->fetch(first.substr(0, kSignatureBytes));
  if (first.starts_with("PAR1")) objects_->fetch(first.substr(first.size() - 4));
  return listing.is_prefix() ? std::nullopt : std::optional(first);
}

// Detection reads on until it has seen enough records, so the sample must hold that many.
void Content::fetch_plain_object() {
  constexpr std::size_t kLeastRecords = 1100;
  constexpr std::size_t kMarginBytes = kSampleBytes / 4;
  in_ranges_ = true;
  if (source_.head_bytes != 0) {
    if (!is_numpy(bytes_)) fetch_lines(0, std::max(source_.head_bytes, kSampleBytes));
    return;
  }
  if (source_.by_range && !is_numpy(bytes_) && bytes_.size() > kSampleBytes + kMarginBytes) {
    fetch_lines(0, kSampleBytes + kMarginBytes);
    const std::string_view sample = bytes_.substr(0, kSampleBytes + kMarginBytes);
    const std::size_t margin = next_line_start(sample, kSampleBytes);
    if (count_certain_records(sample.substr(0, margin)) >= kLeastRecords &&
        count_certain_records(sample.substr(margin)) != 0) {
      return;
    }
  }
  fetch_all();
  in_ranges_ = false;
}

void Content::fetch(std::string_view piece) const {
  if (in_ranges_) objects_->fetch(piece);
}

void Content::fetch_all() const {
  if (source_.head_bytes == 0) fetch(bytes_);
}

// The search for the end of a line looks a little beyond it.
void Content::fetch_lines(std::size_t begin, std::size_t end) const {
  constexpr std::size_t kLookAheadBytes = 4096;
  if (!in_ranges_ || is_numpy(bytes_)) return;
  end = std::min(end, bytes_.size());
  begin = std::min(begin, end);
  for (std::size_t more = kLookAheadBytes;; more *= 4) {
    fetch(bytes_.substr(begin, end - begin + more + kLookAheadBytes));
    const std::string_view after = bytes_.substr(end, more);
    if (after.size() < more || after.find_first_of("\r\n") != kNowhere) return;
  }
}

}  // namespace understudy::engine
