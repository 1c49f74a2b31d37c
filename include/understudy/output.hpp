// Where a job writes its results.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "understudy/detail/column.hpp"
#include "understudy/errors.hpp"

namespace understudy {

class NamedOutput;
namespace detail {
struct OutputAccess;

/// The ids of a graph whose file has text for them. The job knows them as numbers that count up
/// from `kFirst`, in the order of the texts, and so are far from any that a user would type.
struct IdTexts {
  static constexpr std::int64_t kFirst = 1'000'000'000'000'000;

  bool empty() const { return offsets.size() < 2; }
  std::size_t size() const { return empty() ? 0 : offsets.size() - 1; }
  bool has(std::int64_t id) const {
    return id >= kFirst && static_cast<std::size_t>(id - kFirst) < size();
  }
  std::string_view of(std::int64_t id) const {
    return {bytes + offsets[id - kFirst], bytes + offsets[id - kFirst + 1]};
  }

  std::span<const std::uint64_t> offsets;
  const char* bytes = nullptr;
};

}  // namespace detail

/// A name and the values of one column, for a table whose columns are known only at run time. It
/// refers to both, and copies neither.
using OutputColumn = detail::Column;

/// One worker's part of an output. The run joins the parts in the order of the workers, in the
/// format that the file's name asks for. An output is one table or one array: every call, on every
/// worker, must give the same columns, or the same width, with the same types.
class Output {
 public:
  virtual ~Output() = default;

  /// Appends whole columns, all of one length. Each is a name, and anything with `size()` and `[]`
  /// that holds numbers or strings. An empty `std::optional` of one gives an empty cell.
  ///
  ///     output.write({{"feature", names}, {"weight", weights}});
  void write(std::initializer_list<detail::Column> columns) {
    append({columns.begin(), columns.end()}, 0);
  }

  void write(const std::vector<OutputColumn>& columns) { append(columns, 0); }

  /// Appends rows of an id and a value, which is what `--top` can choose among.
  void write(std::string_view column, std::span<const std::int64_t> ids,
             std::span<const double> values) {
    write({{"id", ids}, {value_name(column), values}});
  }
  void write(std::string_view column, std::span<const std::int64_t> ids,
             std::span<const std::int64_t> values) {
    write({{"id", ids}, {value_name(column), values}});
  }

  /// Appends the rows of anything with a `write_to(Output&) const`, such as a `VertexState`.
  template <class Rows>
  void write(const Rows& rows) {
    rows.write_to(*this);
  }

  /// Appends one row of numbers and text.
  ///
  ///     output.write_row({"word", "count"}, word, count);
  template <std::size_t Count, class... Cells>
  // NOLINTNEXTLINE(*-avoid-c-arrays): only this form learns the length of a list in braces.
  void write_row(const std::string_view (&names)[Count], const Cells&... cells) {
    static_assert(Count == sizeof...(Cells), "write_row needs one name for each cell");
    const std::string_view* name = names;
    write({detail::Column(*name++, std::span<const Cells, 1>(&cells, 1))...});
  }

  /// Appends rows to a 2-D array: `numbers` holds any count of them, each `width` long.
  template <class Numbers>
  void write_array(const Numbers& numbers, std::size_t width) {
    static_assert(detail::cell_type<decltype(numbers[0])>() != detail::CellType::kText,
                  "an array holds numbers; write text as a column");
    if (width == 0) throw FatalError("write_array was given a width of 0");
    const detail::Column all("", numbers);
    append({&all, 1}, width);
  }

  /// The same with a name for each column. A CSV file has them as its header, and a TSV file in a
  /// first line that starts with "# ".
  template <class Numbers>
  void write_array(const Numbers& numbers, const std::vector<std::string>& names) {
    static_assert(detail::cell_type<decltype(numbers[0])>() != detail::CellType::kText,
                  "an array holds numbers; write text as a column");
    if (names.empty()) throw FatalError("write_array was given no names");
    const std::span<const double> no_values;
    std::vector<OutputColumn> columns{{"", numbers}};
    for (const std::string& name : names) columns.emplace_back(name, no_values);
    append(columns, names.size());
  }

  /// In a graph job, says before the first row that a column of integers holds vertex ids, as the
  /// column "id" always does. If the graph's ids are text, they are then written as that text.
  ///
  ///     output.holds_ids("parent");
  virtual void holds_ids(std::string_view /*column*/) {}

  /// Puts a figure under "result" in the run's report. Of several workers that give one name, the
  /// lowest counts. In a snapshot it does nothing.
  virtual void result(std::string_view name, double value) = 0;

  /// This worker's part of a further output that the job declares; in a snapshot, of its snapshot.
  ///
  ///     if (worker() == 0) output.to(model).write_array(*centres, features);
  virtual Output& to(const NamedOutput& declared) = 0;

  /// False where all that is written is dropped: in an output that the user did not ask for, and in
  /// a snapshot that is being replayed. Ask only to save work, and let no state depend on it.
  virtual bool wanted() const = 0;

 private:
  friend struct detail::OutputAccess;

  static std::string_view value_name(std::string_view column) {
    return column.empty() || column == "id" ? "value" : column;
  }

  /// With a `width`, the first column holds the rows of an array, and any others only give names.
  virtual void append(std::span<const detail::Column> columns, std::size_t width) = 0;
  virtual void count(std::string_view name, std::int64_t amount) = 0;
  virtual void set_id_texts(detail::IdTexts /*texts*/) {}
};

namespace detail {

struct OutputAccess {
  /// Adds to a number under "counters" in the run's report, which is the sum over the workers.
  static void count(Output& output, std::string_view name, std::int64_t amount) {
    output.count(name, amount);
  }
  /// They hold for the job's further outputs too, and outlive them all.
  static void set_id_texts(Output& output, IdTexts texts) { output.set_id_texts(texts); }
};

}  // namespace detail
}  // namespace understudy
