// A worker's rows of a table as declared constants, for `kmeans` and `logreg`. A sparse table keeps
// only the columns that some row uses, so that no array is longer than its number of values.
#pragma once
#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "understudy/actor.hpp"
#include "understudy/row_ids.hpp"

/// What the workers work out together while they load. A worker that has to load again on its own
/// takes the same results from its load notes.
class Agreement {
 public:
  explicit Agreement(understudy::Loading& loading) : loading_(&loading) {}
  explicit Agreement(std::vector<std::byte> notes) : notes_(std::move(notes)) {}

  /// Every worker's `own`, folded by `merge(total, next)`.
  template <class T, class Merge>
  T agree(const T& own, const Merge& merge) {
    T total{};
    if (loading_ == nullptr) {
      in_(total);
      return total;
    }
    for (const T& next : loading_->all_gather(own)) merge(total, next);
    out_(total);
    return total;
  }

  void keep() {
    const std::string notes = out_.take();
    if (!notes.empty()) loading_->keep(std::as_bytes(std::span(notes)));
  }

 private:
  understudy::Loading* loading_ = nullptr;
  understudy::Writer out_;
  std::vector<std::byte> notes_;
  understudy::Reader in_{notes_};
};

using DoubleRows = understudy::TableRows<double>;

/// Renumbers the columns of sparse rows. Returns the number that each has had.
inline std::vector<std::uint32_t> drop_unused_columns(DoubleRows& rows, Agreement& agreement) {
  using Columns = std::vector<std::uint32_t>;
  if (!rows.is_sparse()) return {};
  understudy::Array<std::uint32_t> table(rows.shape.columns);  // Only pages in use take memory.
  const std::span<std::uint32_t> number(table);
  Columns own;
  for (const std::uint32_t column : rows.columns) {
    if (std::exchange(number[column], 1) == 0) own.push_back(column);
  }
  std::ranges::sort(own);
  Columns used = agreement.agree(own, [](Columns& total, const Columns& next) {
    Columns both;
    std::ranges::set_union(total, next, std::back_inserter(both));
    total = std::move(both);
  });
  if (used.empty()) used.push_back(0);
  for (std::uint32_t at = 0; at < used.size(); ++at) number[used[at]] = at;
  for (std::uint32_t& column : rows.columns) column = number[column];
  return used;
}

struct Features {
  /// How the file names its columns.
  struct Source {
    std::uint64_t has_header = 0;
    std::uint64_t first_index = 1;  ///< Of a LIBSVM file.
    std::uint64_t columns = 0;      ///< Before the unused ones were dropped.
  };

  Features(understudy::Job* job, const std::string& name)
      : shape(job, "shape"),
        values(job, name),
        offsets(job, "offsets", understudy::kMayBeNew),
        columns(job, "columns", understudy::kMayBeNew),
        names(job, "names", understudy::kMayBeNew),
        used(job, "used_columns", understudy::kMayBeNew),
        source(job, "source", understudy::kMayBeNew) {}

  /// `kept` is what `drop_unused_columns` has returned, if it was called.
  void set(DoubleRows rows, std::vector<std::uint32_t> kept) {
    source.set({rows.has_header ? 1U : 0U, rows.first_index.value_or(1), rows.shape.columns});
    std::vector<std::string> all(kept.empty() ? rows.shape.columns : kept.size());
    for (std::size_t j = 0; j < all.size(); ++j) all[j] = rows.name(kept.empty() ? j : kept[j]);
    rows.shape.columns = all.size();
    shape.set(rows.shape);
    values.set(std::move(rows.values));
    offsets.set(std::move(rows.offsets));
    columns.set(std::move(rows.columns));
    names.set(std::move(all));
    used.set(std::move(kept));
  }

  bool is_sparse() const { return offsets->size() != 0; }
  understudy::RowsView<double> read() const {
    return {values->read(), offsets->read(), columns->read(), shape->columns};
  }
  understudy::RowsView<double> on_host() const {
    return {{values->data(), values->size()},
            {offsets->data(), offsets->size()},
            {columns->data(), columns->size()},
            shape->columns};
  }

  /// Calls `visit(name, j)` for each column of the file. `j` is empty for one that was dropped.
  template <class Visit>
  void for_each_column(const Visit& visit) const {
    for (std::size_t at = 0, j = 0; at < (used->empty() ? shape->columns : source->columns); ++at) {
      if (used->empty() || (j < used->size() && (*used)[j] == at)) {
        visit((*names)[j], std::optional(j));
        ++j;
      } else {
        visit(std::to_string(source->first_index + at), std::optional<std::size_t>());
      }
    }
  }

  understudy::Constant<understudy::Shape> shape;
  understudy::Constant<understudy::Array<double>> values;
  understudy::Constant<understudy::Array<std::uint64_t>> offsets;
  understudy::Constant<understudy::Array<std::uint32_t>> columns;
  understudy::Constant<std::vector<std::string>> names;
  understudy::Constant<std::vector<std::uint32_t>> used;
  understudy::Constant<Source> source;
};

/// Writes `columns` after one with each row's number from 1, or its id under --id.
inline void write_by_row(understudy::Output& output, const understudy::Job& job,
                         const understudy::Input& input, const understudy::RowOptions& options,
                         const understudy::Shape& shape,
                         std::vector<understudy::OutputColumn> columns) {
  const auto ids = understudy::row_ids(job, input, options);
  std::vector<std::int64_t> numbers(shape.rows);
  for (std::size_t row = 0; row < shape.rows; ++row)
    numbers[row] = static_cast<std::int64_t>(shape.first_row + row + 1);
  columns.insert(columns.begin(), ids ? understudy::OutputColumn("id", *ids)
                                      : understudy::OutputColumn("row", numbers));
  output.write(columns);
}
