#include "formats/encodings.hpp"

#include <fmt/core.h>
#include <iconv.h>

#include <array>
#include <cerrno>
#include <utility>

#include "formats/text_lines.hpp"
#include "understudy/errors.hpp"

namespace understudy::engine {
namespace {

class Transcoder final : public Stage {
 public:
  Transcoder(std::string encoding, ByteSink sink)
      : encoding_(std::move(encoding)),
        sink_(std::move(sink)),
        converter_(::iconv_open("UTF-8", encoding_.c_str())) {
    if (converter_ != reinterpret_cast<iconv_t>(-1)) return;
    throw InputError("--encoding needs a name that 'iconv --list' shows, not " +
                     quoted_excerpt(encoding_));
  }
  ~Transcoder() override { ::iconv_close(converter_); }

  void put(std::string_view bytes) override {
    char* in = waiting_.append(bytes).data();
    std::size_t left = waiting_.size();
    while (convert(&in, &left) == E2BIG) {
    }
    waiting_.erase(0, waiting_.size() - left);
  }

  void end() override {
    if (!waiting_.empty()) throw BadBytes("the " + encoding_ + " text is cut off in a character");
    convert(nullptr, nullptr);
  }

 private:
  int convert(char** in, std::size_t* left) {
    char* out = buffer_.data();
    std::size_t room = buffer_.size();
    const int error = ::iconv(converter_, in, left, &out, &room) == kNowhere ? errno : 0;
    const std::string_view made(buffer_.data(), out);
    line_ += std::ranges::count(made, '\n');
    if (error == EILSEQ) {
      throw BadBytes(fmt::format("line {} is not {} text; name its encoding with --encoding", line_,
                                 encoding_));
    }
    sink_(made);
    return error;
  }

  std::string encoding_;
  ByteSink sink_;
  iconv_t converter_;
  std::string waiting_;  ///< The start of a character, between two pieces.
  std::string buffer_ = std::string(std::size_t{64} << 10, '\0');
  std::uint64_t line_ = 1;
};

std::array<std::string, 256> windows_1252_characters() {
  std::array<std::string, 256> characters;
  for (std::size_t code = 0; code < characters.size(); ++code) {
    const char byte = static_cast<char>(code);
    try {
      Transcoder("WINDOWS-1252", [&](auto made) { characters[code] += made; }).put({&byte, 1});
    } catch (const BadBytes&) {
      characters[code] = {'\xc2', byte};
    }
  }
  return characters;
}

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

std::string from_windows_1252(std::string_view text) {
  static const std::array<std::string, 256> characters = windows_1252_characters();
  std::string converted;
  for (const char byte : text) converted += characters[static_cast<unsigned char>(byte)];
  return converted;
}

const char* wide_encoding_of(std::string_view start) {
  using namespace std::string_view_literals;
  if (start.starts_with("\xff\xfe\0\0"sv)) return "UTF-32LE";
  if (start.starts_with("\0\0\xfe\xff"sv)) return "UTF-32BE";
  if (start.starts_with("\xff\xfe")) return "UTF-16LE";
  if (start.starts_with("\xfe\xff")) return "UTF-16BE";
  // With no mark, most characters must be ASCII, which has a zero on one side.
  std::array<std::size_t, 2> ascii{};
  for (std::size_t at = 0; at < start.size() / 2 * 2; ++at) {
    const char byte = start[at];
    const bool text = (byte >= ' ' && byte <= '~') || byte == '\t' || byte == '\n' || byte == '\r';
    ascii[at % 2] += text && start[at ^ 1] == '\0' ? 1 : 0;
  }
  if (ascii[0] * 4 > start.size()) return "UTF-16LE";
  return ascii[1] * 4 > start.size() ? "UTF-16BE" : nullptr;
}

std::unique_ptr<Stage> make_transcoder(const std::string& encoding, ByteSink sink) {
  return std::make_unique<Transcoder>(encoding, std::move(sink));
}

}  // namespace understudy::engine
