// What `kmeans` and `logreg` share to predict with a saved model: reading its numbers, and matching
// a table's columns to its features.
#pragma once
#include <algorithm>
#include <charconv>
#include <map>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include "features.hpp"

/// The number that is all of `text`.
template <class Number>
std::optional<Number> number_in(const std::string& text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const bool whole = error == std::errc{} && end == text.data() + text.size();
  return whole && std::isfinite(static_cast<double>(number)) ? std::optional(number) : std::nullopt;
}

/// Reads a table with the features of a model, in their order.
class FeatureMatch {
 public:
  /// `names` is empty if the model has none for its `count` features.
  FeatureMatch(const understudy::Input& table, const understudy::Input& model,
               std::vector<std::string> names, std::size_t count)
      : table_(table), model_(model), names_(std::move(names)), count_(count) {}

  DoubleRows read(const std::string& label, understudy::Loading& loading) {
    understudy::RowOptions options{label, understudy::Layout::kAuto, names_};
    DoubleRows rows = table_.rows(options);
    if (rows.first_index && !rows.is_sparse() && count_ > 3 * rows.shape.columns) {
      options.layout = understudy::Layout::kSparse;
      rows = table_.rows(options);
    }
    rows.first_index ? match_indices(rows) : match_columns(rows);
    if (!note_.empty()) loading.note(note_);
    return rearranged(std::move(rows));
  }

 private:
  static constexpr std::uint32_t kNone = UINT32_MAX;

  [[noreturn]] void refuse(const std::string& cause) const {
    throw understudy::InputError("the model " + model_.shown_name() + " does not fit " +
                                 table_.shown_name() + ": " + cause);
  }

  // A CSV file calls the columns of an array without names c1, c2 and so on.
  bool is_nameless() const {
    for (std::size_t at = 0; at < names_.size(); ++at) {
      if (names_[at] != "c" + std::to_string(at + 1)) return false;
    }
    return true;
  }

  // A table without a header names its columns by their numbers.
  bool has_real_names() const {
    const auto is_number = [](const auto& name) {
      return number_in<std::uint32_t>(name).has_value();
    };
    return !is_nameless() && !std::ranges::all_of(names_, is_number);
  }

  // An index that a LIBSVM file does not list is a zero, and one that the model lacks has no
  // effect.
  void match_indices(const DoubleRows& rows) {
    // A text file has names unless its indices count from 1, but a .npy file never has any.
    const bool is_binary = model_.shown_name().find(".npy") != std::string::npos;
    if (is_nameless() && (is_binary || rows.first_index == 0))
      return match_in_order(rows, "the model has no names");
    const std::size_t first = !is_nameless() && names_[0] == "0" ? 0 : 1;
    for (std::size_t at = 0, named = is_nameless() ? 0 : count_; at < named; ++at) {
      if (names_[at] == std::to_string(first + at)) continue;
      refuse("its feature '" + names_[at] + "' is not a LIBSVM file's index " +
             std::to_string(first + at));
    }
    if (*rows.first_index < first) refuse("its indices start at 1, but the table has the index 0");
    shift_ = *rows.first_index - first;
    if (rows.shape.columns + shift_ <= count_) return;
    note_ = "the model has no feature above index " + std::to_string(first + count_ - 1) +
            ", so those are ignored";
  }

  void match_columns(const DoubleRows& rows) {
    if (rows.names == names_) return;
    if (!rows.has_header)
      return match_in_order(rows, has_real_names() ? "the table has no header" : "");
    std::map<std::string, std::uint32_t> wanted;
    for (std::uint32_t at = 0; at < names_.size(); ++at) wanted[names_[at]] = at;
    std::vector<std::size_t> matches(names_.size());
    for (const std::string& name : rows.names) {
      const auto found = wanted.find(name);
      features_.push_back(found != wanted.end() ? found->second : kNone);
      if (found != wanted.end()) ++matches[found->second];
    }
    if (!has_real_names() && std::reduce(matches.begin(), matches.end()) == 0) {
      return match_in_order(rows, "the model has no names");
    }
    const auto odd = std::ranges::find_if(matches, [](std::size_t count) { return count != 1; });
    if (odd == matches.end()) return;
    const std::string& name = names_[odd - matches.begin()];
    const bool repeats = std::ranges::count(rows.names, name) != 0;
    refuse((repeats ? "several columns are named '" : "the table has no column '") + name + "'");
  }

  void match_in_order(const DoubleRows& rows, const std::string& reason) {
    features_.clear();
    if (!reason.empty()) note_ = reason + ", so the columns are matched in their order";
    if (rows.shape.columns == count_) return;
    refuse("it has " + std::to_string(count_) + " features and the table " +
           std::to_string(rows.shape.columns) +
           ", and one of them has no names to match; choose the columns with --label or --columns, "
           "or save the model as .csv");
  }

  std::uint32_t feature_of(std::size_t column) const {
    if (!features_.empty()) return features_[column];
    return column + shift_ < count_ ? static_cast<std::uint32_t>(column + shift_) : kNone;
  }

  DoubleRows rearranged(DoubleRows rows) const {
    DoubleRows matched{.shape = rows.shape, .labels = std::move(rows.labels), .first_index = 1};
    matched.shape.columns = count_;
    if (features_.empty() && shift_ == 0 && rows.shape.columns == count_ && !rows.is_sparse()) {
      matched.values = std::move(rows.values);
      return matched;
    }
    matched.values.resize(rows.is_sparse() ? rows.values.size() : rows.shape.rows * count_);
    matched.columns.resize(rows.columns.size());
    matched.offsets.resize(rows.offsets.size());
    const auto x = rows.read();
    std::size_t size = 0;
    for (std::size_t row = 0; row < rows.shape.rows; ++row) {
      for (std::size_t at = 0; at < x[row].size(); ++at) {
        const std::uint32_t feature = feature_of(x[row].column(at));
        if (feature == kNone) continue;
        if (x.is_sparse()) matched.columns[size] = feature;
        matched.values[x.is_sparse() ? size++ : row * count_ + feature] = x[row].value(at);
      }
      if (x.is_sparse()) matched.offsets[row + 1] = size;
    }
    if (x.is_sparse()) matched.values.resize(size);
    matched.columns.resize(size);
    return matched;
  }

  const understudy::Input& table_;
  const understudy::Input& model_;
  std::vector<std::string> names_;
  std::size_t count_;
  std::vector<std::uint32_t> features_;  ///< For each column. If empty, they are in order,
  std::size_t shift_ = 0;                ///< and this is the feature of column 0.
  std::string note_;
};
