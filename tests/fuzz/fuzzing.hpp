// What the libFuzzer targets share. Each defines `fuzz`, and main.cpp calls it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace understudy::testing {

void fuzz(std::string_view input);

inline void require(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "it does not hold that %s\n", what);
  std::abort();
}

/// Takes the first byte off `input`, or gives 0.
inline unsigned take_byte(std::string_view& input) {
  if (input.empty()) return 0;
  const auto byte = static_cast<unsigned char>(input.front());
  input.remove_prefix(1);
  return byte;
}

/// Damages valid `bytes` as `script` says, which reaches further than bytes made from nothing. Each
/// four bytes of it are a place, a deed and a value.
template <class Bytes>
void damage(Bytes& bytes, std::string_view script) {
  using Byte = typename Bytes::value_type;
  while (!script.empty() && !bytes.empty()) {
    const unsigned high = take_byte(script);
    const std::size_t place = (high << 8U | take_byte(script)) % bytes.size();
    const unsigned deed = take_byte(script);
    const auto value = static_cast<Byte>(take_byte(script));
    if (deed == 0) {
      bytes.resize(place);
    } else if (deed == 1) {
      bytes.insert(bytes.begin() + place, sizeof(std::uint64_t), value);
    } else {
      bytes[place] = value;
    }
  }
}

}  // namespace understudy::testing
