// Any bytes are unpacked and inspected, or are refused as bad input.

#include <array>
#include <string>

#include "formats/inspection.hpp"
#include "tests/fuzz/fuzzing.hpp"
#include "understudy/errors.hpp"

void understudy::testing::fuzz(std::string_view input) {
  using namespace std::string_view_literals;
  // Nothing, the starts of gzip, zstd, LZ4, bzip2 and zip files, and the marks of UTF-16 and
  // UTF-32.
  constexpr std::array kStarts{""sv,
                               "\x1f\x8b\x08\0\0\0\0\0\0\3"sv,
                               "\x28\xb5\x2f\xfd\0\0"sv,
                               "\x04\x22\x4d\x18\x60\x40\x82"sv,
                               "BZh91AY&SY"sv,
                               "PK\3\4"sv,
                               "\xff\xfe"sv,
                               "\0\0\xfe\xff"sv};
  const std::string_view start = kStarts[take_byte(input) % kStarts.size()];
  try {
    const engine::Inspection inspection =
        engine::inspect({"input"}, std::string(start).append(input), "");
    require(inspection.text.find('\x1b') == std::string::npos, "a file cannot steer the terminal");
  } catch (const InputError&) {
    // A refusal is a right answer.
  }
}
