#include "formats/matrix_market.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <tuple>

#include "formats/cells.hpp"
#include "formats/foreign_formats.hpp"
#include "formats/mapped_file.hpp"
#include "formats/text_lines.hpp"
#include "understudy/errors.hpp"

namespace understudy::engine {
namespace {

class MatrixReader {
 public:
  explicit MatrixReader(const std::string& path)
      : file_(path), rest_(without_byte_order_mark(file_.text())) {
    refuse_binary_formats(path, rest_);
    read_banner();
  }

  SparseMatrix read(std::size_t part, std::size_t parts) {
    const std::size_t declared = read_sizes();
    Shape& shape = matrix_.shape;
    const auto bound = [&](std::size_t index) {
      return shape.total_rows / parts * index + shape.total_rows % parts * index / parts;
    };
    shape.first_row = bound(part);
    shape.rows = bound(part + 1) - shape.first_row;
    std::size_t found = 0;
    for (; next_fields(); ++found) {
      if (found == declared)
        refuse(fmt::format("the file declares {} entries, but has more", declared));
      read_entry();
    }
    if (found < declared)
      refuse(fmt::format("the file ends after {} of its {} entries", found, declared));
    std::ranges::stable_sort(matrix_.entries, [](const auto& a, const auto& b) {
      return std::tie(a.row, a.column) < std::tie(b.row, b.column);
    });
    return std::move(matrix_);
  }

 private:
  void read_banner() {
    std::string banner;
    while (banner.empty() && !rest_.empty()) {
      banner = trim(take_line(rest_));
      ++line_;
    }
    if (banner.empty()) throw InputError(file_.path() + ": the file is empty");
    for (char& letter : banner)
      letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    banner.erase(0, banner.find_first_not_of("% "));
    std::vector<std::string_view> words;
    split_fields(banner, Delimiter::kBlanks, words);
    if (words.size() < 5 || words[0] != "matrixmarket") {
      refuse("a Matrix Market file starts like '%%MatrixMarket matrix coordinate real general'");
    }
    require(words[1], {"matrix"}, "a matrix");
    require(words[2], {"coordinate"}, "the coordinate form");
    require(words[3], {"real", "double", "integer", "pattern"},
            "a real, integer or pattern matrix");
    require(words[4], {"general", "symmetric", "skew-symmetric"},
            "a general, symmetric or skew-symmetric matrix");
    pattern_ = words[3] == "pattern";
    if (words[4] != "general") mirror_ = words[4] == "symmetric" ? 1 : -1;
  }

  void require(std::string_view word, std::initializer_list<std::string_view> known,
               const char* wanted) const {
    if (std::ranges::find(known, word) != known.end()) return;
    refuse(fmt::format("the file says {}, and only {} is read", quoted_excerpt(word), wanted));
  }

  std::size_t read_sizes() {
    if (!next_fields() || fields_.size() != 3)
      refuse("the numbers of rows, columns and entries are missing");
    matrix_.shape.total_rows = whole_number(0);
    matrix_.shape.columns = whole_number(1);
    if (mirror_ != 0 && matrix_.shape.total_rows != matrix_.shape.columns) {
      refuse("a symmetric or skew-symmetric matrix must be square");
    }
    return whole_number(2);
  }

  void read_entry() {
    if (fields_.size() != (pattern_ ? 2 : 3)) {
      refuse(pattern_ ? "an entry of a pattern is a row and a column"
                      : "an entry is a row, a column and a value");
    }
    const std::size_t row = whole_number(0);
    const std::size_t column = whole_number(1);
    if (row == 0 || row > matrix_.shape.total_rows || column == 0 ||
        column > matrix_.shape.columns) {
      refuse(fmt::format("row {}, column {} is outside a matrix of {} by {}, which counts from 1",
                         row, column, matrix_.shape.total_rows, matrix_.shape.columns));
    }
    const std::optional<double> value = pattern_ ? 1 : parse_number(fields_[2]);
    if (!value) refuse(quoted_excerpt(fields_[2]) + " is not a finite number");
    if (mirror_ < 0 && row == column && *value != 0)
      refuse("a skew-symmetric matrix has only zeros on its diagonal");
    keep({row - 1, column - 1, *value});
    if (mirror_ != 0 && row != column) keep({column - 1, row - 1, mirror_ * *value});
  }

  void keep(const SparseMatrix::Entry& entry) {
    const Shape& shape = matrix_.shape;
    if (entry.row >= shape.first_row && entry.row - shape.first_row < shape.rows)
      matrix_.entries.push_back(entry);
  }

  bool next_fields() {
    while (!rest_.empty()) {
      const std::string_view line = trim(take_line(rest_));
      ++line_;
      if (line.empty() || line.starts_with('%')) continue;
      split_fields(line, Delimiter::kBlanks, fields_);
      return true;
    }
    return false;
  }

  std::size_t whole_number(std::size_t field) const {
    const std::string_view text = fields_[field];
    std::size_t number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    if (error != std::errc{} || end != text.end())
      refuse(quoted_excerpt(text) + " is not a whole number from 0 up");
    return number;
  }

  [[noreturn]] void refuse(const std::string& cause) const {
    throw InputError(file_.path(), line_, cause);
  }

  MappedFile file_;
  std::string_view rest_;
  std::uint64_t line_ = 0;
  std::vector<std::string_view> fields_;
  bool pattern_ = false;
  double mirror_ = 0;  ///< What an entry is multiplied by across the diagonal; 0 if it has no twin.
  SparseMatrix matrix_;
};

}  // namespace

SparseMatrix read_matrix_market(const std::string& path, std::size_t part, std::size_t parts) {
  return MatrixReader(path).read(part, parts);
}

}  // namespace understudy::engine
