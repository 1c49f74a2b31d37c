#include "formats/table_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "formats/table_rows.hpp"
#include "understudy/detail/parallel.hpp"
#include "understudy/errors.hpp"

namespace understudy::engine {
namespace {

constexpr std::size_t kPieceBytes = std::size_t{256} << 10;

// A LIBSVM table is held with its zeros, so a small file could ask for any amount of memory.
constexpr std::int64_t kMostIndex = 1'000'000;
constexpr double kMostCellsOfAnyFile = 0x1p28;
constexpr double kMostCellsPerByte = 16;

/// Lines that one thread takes at a time.
struct Piece {
  std::string_view text;
  std::size_t rows = 0;
  std::size_t first_row = 0;
  IndexRange indices;
  std::string_view bad_row;
  std::optional<std::string> cause;
};

class TableReader {
 public:
  TableReader(const std::string& path, std::string_view label)
      : file_(path), dialect_(find_dialect(file_, label)) {}

  Table read(std::size_t part, std::size_t parts) {
    const std::string_view own = share_of_lines(dialect_.body, part, parts);
    std::vector<Piece> before = skim({dialect_.body.begin(), own.begin()});
    table_.shape.first_row = table_.shape.total_rows;
    std::vector<Piece> pieces = skim(own);
    table_.shape.rows = table_.shape.total_rows - table_.shape.first_row;
    skim({own.end(), dialect_.body.end()});
    name_columns();

    table_.values.resize(table_.shape.rows * table_.shape.columns);
    if (dialect_.libsvm || dialect_.label) table_.labels.resize(table_.shape.rows);
    const Piece* bad = parse(pieces, true);
    if (bad == nullptr) return std::move(table_);
    // An earlier bad row is another worker's, and both must name the same one.
    if (const Piece* earlier = parse(before, false)) bad = earlier;
    throw InputError(file_.path(), line_number(file_.text(), bad->bad_row.data()), *bad->cause);
  }

 private:
  std::vector<Piece> skim(std::string_view text) {
    std::vector<Piece> pieces(detail::chunk_count(text.size(), kPieceBytes));
    detail::parallel_for(pieces.size(), [&](std::size_t index) {
      Piece& piece = pieces[index];
      piece.text = share_of_lines(text, index, pieces.size());
      for (std::string_view rest = piece.text; !rest.empty();) {
        const std::string_view line = take_line(rest);
        if (!dialect_.is_row(line)) continue;
        ++piece.rows;
        if (dialect_.libsvm) piece.indices.include(line);
      }
    });
    for (Piece& piece : pieces) {
      piece.first_row = table_.shape.total_rows;
      table_.shape.total_rows += piece.rows;
      indices_.include(piece.indices);
    }
    return pieces;
  }

  void name_columns() {
    if (table_.shape.total_rows == 0)
      throw InputError(file_.path() + ": the table has no rows of numbers");
    if (dialect_.libsvm) {
      refuse_too_sparse();
      for (std::int64_t index = indices_.first; index <= indices_.last; ++index) {
        table_.names.push_back(std::to_string(index));
      }
    }
    for (std::size_t field = 0; field < dialect_.fields; ++field) {
      if (!dialect_.holds_numbers(field)) continue;
      const bool named = !dialect_.header.empty() && !dialect_.header[field].empty();
      table_.names.push_back(named ? dialect_.header[field] : std::to_string(field + 1));
    }
    table_.shape.columns = table_.names.size();
    if (table_.names.empty())
      throw InputError(file_.path() + ": the table has no column of numbers");
  }

  void refuse_too_sparse() const {
    const double cells =
        static_cast<double>(table_.shape.total_rows) * static_cast<double>(indices_.last);
    const double most =
        std::max(kMostCellsOfAnyFile, kMostCellsPerByte * static_cast<double>(file_.text().size()));
    if (indices_.last <= kMostIndex && cells <= most) return;
    throw InputError(
        fmt::format("{}: {} rows with indices up to {} are too sparse for a table, which is held "
                    "with its zeros; "
                    "renumber the features, or keep fewer",
                    file_.path(), table_.shape.total_rows, indices_.last));
  }

  /// Returns the first piece with a bad row, or null.
  const Piece* parse(std::vector<Piece>& pieces, bool keep) {
    detail::parallel_for(pieces.size(), [&](std::size_t index) { parse(pieces[index], keep); });
    const auto bad =
        std::ranges::find_if(pieces, [](const Piece& piece) { return piece.cause.has_value(); });
    return bad == pieces.end() ? nullptr : &*bad;
  }

  void parse(Piece& piece, bool keep) {
    const std::size_t columns = table_.shape.columns;
    RowParser parser(dialect_, indices_);
    std::vector<double> spare_values(keep ? 0 : columns);
    std::string spare_label;
    std::size_t row = piece.first_row - table_.shape.first_row;
    for (std::string_view rest = piece.text; !rest.empty() && !piece.cause;) {
      const std::string_view line = take_line(rest);
      if (!dialect_.is_row(line)) continue;
      double* values = keep ? &table_.values[row * columns] : spare_values.data();
      std::string& label = keep && !table_.labels.empty() ? table_.labels[row] : spare_label;
      piece.cause = parser.parse(line, {values, columns}, label);
      piece.bad_row = line;
      ++row;
    }
  }

  MappedFile file_;
  TableDialect dialect_;
  IndexRange indices_;
  Table table_;
};

}  // namespace

Table read_table(const std::string& path, std::string_view label, std::size_t part,
                 std::size_t parts) {
  return TableReader(path, label).read(part, parts);
}

}  // namespace understudy::engine
