#include "formats/bytes/encodings.hpp"

#include <fmt/core.h>
#include <iconv.h>

#include <cerrno>
#include <memory>
#include <utility>

#include "formats/text/text_lines.hpp"
#include "understudy/errors.hpp"

namespace understudy::engine {
namespace {

class Transcoder {
 public:
  Transcoder(std::string encoding, ByteSource text)
      : encoding_(std::move(encoding)),
        text_(std::move(text)),
        converter_(::iconv_open("UTF-8", encoding_.c_str())) {
    if (converter_ != reinterpret_cast<iconv_t>(-1)) return;
    throw InputError("--encoding needs a name that 'iconv --list' shows, not " +
                     quoted_excerpt(encoding_));
  }
  Transcoder(const Transcoder&) = delete;
  Transcoder& operator=(const Transcoder&) = delete;
  ~Transcoder() { ::iconv_close(converter_); }

  std::string_view next() {
    for (bool ended = false; !ended;) {
      const std::string_view more = text_();
      ended = more.empty();
      if (ended && !waiting_.empty())
        throw BadBytes("the " + encoding_ + " text is cut off in a character");
      char* in = waiting_.append(more).data();
      std::size_t left = waiting_.size();
      constexpr std::size_t kMostGrowth = 16;  // One byte of TSCII can be four characters.
      made_.resize(std::max(made_.size(), kMostGrowth * (left + 1)));
      char* out = made_.data();
      std::size_t room = made_.size();
      const bool failed =
          ::iconv(converter_, ended ? nullptr : &in, &left, &out, &room) == kNowhere;
      const bool invalid = failed && errno != EINVAL;
      line_ += std::count(made_.data(), out, '\n');
      if (invalid) {
        throw BadBytes(fmt::format("line {} is not {} text; name its encoding with --encoding",
                                   line_, encoding_));
      }
      waiting_.erase(0, waiting_.size() - left);
      if (out != made_.data()) return {made_.data(), out};
    }
    return {};
  }

 private:
  std::string encoding_;
  ByteSource text_;
  iconv_t converter_;
  std::string waiting_;  ///< The start of a character, between two blocks.
  std::string made_;
  std::uint64_t line_ = 1;
};

}  // namespace

// Table 3-7 of Unicode.
std::size_t character_bytes(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return 1;
  const std::size_t bytes = 2U + (lead >= 0xe0 ? 1 : 0) + (lead >= 0xf0 ? 1 : 0);
  if (lead < 0xc2 || lead > 0xf4 || text.size() < bytes) return 0;
  for (const char follower : text.substr(1, bytes - 1)) {
    if ((static_cast<unsigned char>(follower) & 0xc0U) != 0x80) return 0;
  }
  const auto second = static_cast<unsigned char>(text[1]);
  const bool overlong = (lead == 0xe0 && second < 0xa0) || (lead == 0xf0 && second < 0x90);
  const bool no_character = (lead == 0xed && second > 0x9f) || (lead == 0xf4 && second > 0x8f);
  return overlong || no_character ? 0 : bytes;
}

bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    const std::size_t bytes = character_bytes(text);
    if (bytes == 0) return false;
    text.remove_prefix(bytes);
  }
  return true;
}

const char* encoding_of_mark(std::string_view start) {
  using namespace std::string_view_literals;
  if (start.starts_with("\xff\xfe\0\0"sv)) return "UTF-32LE";
  if (start.starts_with("\0\0\xfe\xff"sv)) return "UTF-32BE";
  if (start.starts_with("\xff\xfe")) return "UTF-16LE";
  return start.starts_with("\xfe\xff") ? "UTF-16BE" : nullptr;
}

ByteSource to_utf8(const std::string& encoding, ByteSource text) {
  return [from = std::make_shared<Transcoder>(encoding, std::move(text))] { return from->next(); };
}

}  // namespace understudy::engine
