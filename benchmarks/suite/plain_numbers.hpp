// Reads the numbers of a text file, one after another, whatever single character separates them.
#pragma once

#include <algorithm>
#include <charconv>
#include <stdexcept>
#include <string>
#include <string_view>

#include "base/files/mapped_file.hpp"

namespace understudy::benchmarks {

class PlainNumbers {
 public:
  explicit PlainNumbers(const std::string& path) : file_(path), rest_(file_.text()) {}

  bool ended() const { return rest_.empty(); }
  std::string_view line() const { return rest_.substr(0, rest_.find('\n')); }
  void skip_past(char mark) { advance(std::min(rest_.find(mark), rest_.size())); }

  template <class Number>
  Number next() {
    Number number{};
    const auto parsed = std::from_chars(rest_.data(), rest_.data() + rest_.size(), number);
    if (parsed.ec != std::errc{}) {
      throw std::runtime_error(file_.path() + ": a number is missing at byte " +
                               std::to_string(file_.text().size() - rest_.size()));
    }
    advance(parsed.ptr - rest_.data());
    return number;
  }

 private:
  void advance(std::size_t length) { rest_.remove_prefix(std::min(length + 1, rest_.size())); }

  engine::MappedFile file_;
  std::string_view rest_;
};

}  // namespace understudy::benchmarks
