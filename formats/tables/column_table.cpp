// Reads a table from typed columns. A column of vectors counts as one column for each element.
#include <fmt/core.h>

#include <cmath>
#include <map>
#include <set>

#include "formats/bad_records.hpp"
#include "formats/tables/row_store.hpp"
#include "formats/tables/table_dialect.hpp"
#include "formats/tables/table_reader.hpp"

namespace understudy::engine {
namespace {

constexpr std::size_t kRowsSearchedForIds = 1000;

/// Where a column of the table is.
struct ColumnPlace {
  std::size_t index(std::size_t row) const { return row * stride + element; }

  std::size_t field = 0;
  std::size_t stride = 1;
  std::size_t element = 0;
};

template <class T>
class ColumnTable {
 public:
  ColumnTable(const Content& content, const RowOptions& options)
      : content_(content),
        source_(*content.columns()),
        schema_(source_.schema()),
        layout_(options.layout) {
    if (content.rows() == 0 || schema_.fields.empty()) content.refuse("the table is empty");
    schema_.fields[0].type == ColumnType::kSparse ? choose_sparse(options) : choose_dense(options);
    for (const auto& place : {label_, id_}) {
      if (place) use(*place, true);
    }
    fields_.assign(used_.begin(), used_.end());
  }

  Described<TableRows<T>> read(std::size_t part, std::size_t parts, std::vector<std::string>* ids) {
    if (layout_ != Layout::kSparse && !table_.first_index) {
      require_memory_for_table(
          content_, static_cast<double>(content_.rows() * table_.shape.columns * sizeof(T)), parts);
    }
    const std::size_t begin = share_start(content_.rows(), part, parts);
    const std::size_t end = share_start(content_.rows(), part + 1, parts);
    if (content_.options().bad_records) find_bad(content_.rows());
    const auto good_before = [&](std::size_t row) {
      return row - (std::ranges::lower_bound(bad_, row) - bad_.begin());
    };
    table_.shape.first_row = good_before(begin);
    table_.shape.rows = good_before(end) - good_before(begin);
    table_.shape.total_rows = good_before(content_.rows());
    RowStore<T> store(table_, is_stored_sparse(), 1);
    std::size_t stored = 0;
    std::optional<std::size_t> first_bad;
    for_each_row(source_, fields_, begin, end, [&](const ColumnBlock& block, std::size_t at) {
      if (first_bad || std::ranges::binary_search(bad_, block.first_row + at)) return;
      if (parse(block, at)) return static_cast<void>(first_bad = block.first_row + at);
      store.put(0, stored++, values_, indices_);
      if (label_) table_.labels.push_back(label_at(block, at));
      if (ids != nullptr) ids->push_back(block.columns[id_->field].text(id_->index(at)));
    });
    // An earlier share may have a bad row too, and all workers must name the same one.
    if (first_bad) find_bad(*first_bad + 1);
    if (first_bad) content_.refuse(kFileChanged);
    store.finish();
    return {std::move(table_), source_.kind()};
  }

 private:
  void use(const ColumnPlace& place, bool may_be_text) {
    const ColumnField& field = schema_.fields[place.field];
    used_.insert(place.field);
    if (field.is_number() || (may_be_text && field.type == ColumnType::kText)) return;
    content_.refuse(fmt::format(
        "{} has the type {}, but must hold {}", schema_.column_words(place.field),
        excerpt(field.type_name),
        may_be_text ? "numbers or text"
                    : "numbers; name it with --label or --id, or choose others with --columns"));
  }

  // As in a LIBSVM file, the indices count from 1, and the label needs no option.
  void choose_sparse(const RowOptions& options) {
    const ReadOptions& reading = content_.options();
    if (!options.label.empty() || !reading.columns.empty() || !reading.id.value_or("").empty())
      content_.refuse("sparse rows have no --label, --columns or --id to choose");
    if (schema_.fields[0].width > most_declared_vertices(content_.bytes().size()))
      content_.refuse("the sparse rows have too many columns for their size; drop the empty ones");
    if (schema_.fields.size() > 1) label_ = {1};
    if (label_ && schema_.fields[1].width != 0) content_.refuse("a label cannot be a vector");
    used_.insert(0);
    table_.first_index = 1;
    table_.shape.columns = schema_.fields[0].width;
  }

  void choose_dense(const RowOptions& options) {
    std::vector<ColumnPlace> places;
    std::vector<std::string> header;
    for (std::size_t field = 0; field < schema_.fields.size(); ++field) {
      const std::size_t stride = std::max<std::size_t>(schema_.fields[field].width, 1);
      if (places.size() + stride > kMostFields)
        content_.refuse("the table has more columns than the limit of 1,000,000");
      for (std::size_t at = 0; at < stride; ++at) places.push_back({field, stride, at});
      header.resize(places.size(), schema_.fields[field].name);
    }
    if (schema_.names().empty()) header.clear();
    const TableColumns columns(content_, header, places.size(), options);
    for (std::size_t at = 0; at < places.size(); ++at) {
      if (columns.holds_numbers(at)) use(features_.emplace_back(places[at]), false);
    }
    if (columns.label) label_ = places[*columns.label];
    if (columns.id) id_ = places[*columns.id];
    table_.has_header = !header.empty();
    table_.names = columns.names;
    table_.shape.columns = features_.size();
    if (table_.has_header && features_.size() > 1 && !columns.are_chosen && !content_.options().id)
      refuse_row_ids();
  }

  void refuse_row_ids() {
    std::vector<ColumnPlace> suspects;
    std::vector<std::size_t> fields;
    for (const ColumnPlace& place : features_) {
      if (!schema_.fields[place.field].is_integer() || place.stride != 1) continue;
      suspects.push_back(place);
      fields.push_back(place.field);
    }
    const std::size_t rows = std::min(content_.rows(), kRowsSearchedForIds);
    if (suspects.empty() || rows < 2) return;
    std::vector<std::vector<double>> values(suspects.size());
    for_each_row(source_, fields, 0, rows, [&](const ColumnBlock& block, std::size_t at) {
      for (std::size_t one = 0; one < fields.size(); ++one)
        values[one].push_back(block.columns[fields[one]].number(at));
    });
    for (std::size_t one = 0; one < fields.size(); ++one) {
      const std::string& name = schema_.fields[fields[one]].name;
      if (!may_be_row_ids(name, values[one])) continue;
      content_.refuse(fmt::format(
          "{} may only number the rows; name it with --id if so, give --id none if it is a "
          "feature, or choose the features with --columns",
          schema_.column_words(fields[one])));
    }
  }

  bool is_stored_sparse() const {
    if (!table_.first_index) return layout_ == Layout::kSparse;
    if (layout_ != Layout::kDense) return true;
    if (fits_with_zeros(content_, table_.shape.total_rows, table_.shape.columns)) return false;
    content_.refuse("the rows are too sparse for this job, which stores their zeros");
  }

  // Returns what is wrong with the row, or nothing.
  std::optional<std::string> parse(const ColumnBlock& block, std::size_t at) {
    for (const std::size_t field : fields_) {
      if (block.columns[field].is_null(at)) return schema_.column_words(field) + " is null";
    }
    values_.resize(features_.size());
    for (std::size_t column = 0; column < features_.size(); ++column)
      values_[column] = block.columns[features_[column].field].number(features_[column].index(at));
    if (table_.first_index && !parse_entries(block.columns[0].bytes(at)))
      return "the indices of a sparse row must ascend, and be within its width";
    for (std::size_t cell = 0; cell < values_.size(); ++cell) {
      const double value = values_[cell];
      if (std::isfinite(value) && (std::is_same_v<T, double> || fits_a_float(value))) continue;
      if (std::isfinite(value)) return kTooLargeForFloat;
      return fmt::format("{} in column {} is not a finite number", value,
                         quoted_excerpt(table_.name(indices_.empty() ? cell : indices_[cell] - 1)));
    }
    if (!label_ || !schema_.fields[label_->field].is_number()) return std::nullopt;
    if (std::isfinite(block.columns[label_->field].number(label_->index(at)))) return std::nullopt;
    return "the label is not a finite number";
  }

  bool parse_entries(std::string_view bytes) {
    indices_.clear();
    for (std::size_t at = 0; at < bytes.size() / sizeof(SparseEntry); ++at) {
      const auto [index, value] = ColumnValues::get<SparseEntry>(bytes, at);
      if (index < (indices_.empty() ? 0 : indices_.back())) return false;
      if (static_cast<std::size_t>(index) >= table_.shape.columns) return false;
      indices_.push_back(index + 1);
      values_.push_back(value);
    }
    return true;
  }

  std::string label_at(const ColumnBlock& block, std::size_t at) const {
    const ColumnValues& column = block.columns[label_->field];
    std::string text = column.text(label_->index(at));
    return column.type == ColumnType::kText ? text : label_text(std::move(text), '.');
  }

  // Throws unless the bad rows before `end` may be skipped.
  void find_bad(std::size_t end) {
    std::map<std::size_t, std::string> causes;
    for_each_row(source_, fields_, 0, end, [&](const ColumnBlock& block, std::size_t at) {
      if (!causes.empty() && !content_.options().bad_records) return;
      if (auto fault = parse(block, at)) causes[block.first_row + at] = std::move(*fault);
    });
    if (causes.empty()) return;
    for (const auto& [row, cause] : causes) bad_.push_back(row);
    const CauseAt cause_at = [&](std::size_t row) { return causes.at(row); };
    check_bad_records(content_, bad_.size(), content_.rows(), bad_.front(), cause_at);
    list_bad_records(content_, bad_, cause_at);
  }

  const Content& content_;
  ColumnSource& source_;
  const ColumnSchema& schema_;
  Layout layout_;
  std::vector<ColumnPlace> features_;
  std::optional<ColumnPlace> label_;
  std::optional<ColumnPlace> id_;
  std::set<std::size_t> used_;
  std::vector<std::size_t> fields_;  ///< The same, as a list.
  std::vector<std::uint64_t> bad_;
  std::vector<double> values_;
  std::vector<std::int64_t> indices_;
  TableRows<T> table_;
};

}  // namespace

template <class T>
Described<TableRows<T>> read_column_table(const Content& content, const RowOptions& options,
                                          std::size_t part, std::size_t parts,
                                          std::vector<std::string>* ids) {
  return ColumnTable<T>(content, options).read(part, parts, ids);
}

template Described<TableRows<double>> read_column_table(const Content&, const RowOptions&,
                                                        std::size_t, std::size_t,
                                                        std::vector<std::string>*);
template Described<TableRows<float>> read_column_table(const Content&, const RowOptions&,
                                                       std::size_t, std::size_t,
                                                       std::vector<std::string>*);

}  // namespace understudy::engine
