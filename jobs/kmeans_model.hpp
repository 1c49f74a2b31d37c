// The file of a `kmeans` model: an array with one row for each centre, in the units of the table.
// After --standardize, each row also has the scale of each feature.
#pragma once
#include <string>
#include <vector>

#include "saved_model.hpp"

struct KMeansModel {
  static std::string name_of_scale(const std::string& feature) { return "scale(" + feature + ")"; }

  /// `centres` are in the units of `points`, whose columns have been divided by any `scale`.
  static void write(understudy::Output& output, const Features& points,
                    const std::vector<double>& centres, const std::vector<double>& scale) {
    const std::size_t width = points.shape->columns;
    if (!output.wanted()) return;
    if (points.names->empty()) return output.write_array(centres, width);  // A run of release 1.0.
    std::vector<std::string> names;
    std::vector<double> scales;
    if (points.source->has_header != 0 || points.source->first_index == 0 || !scale.empty()) {
      points.for_each_column([&](const std::string& name, std::optional<std::size_t> j) {
        names.push_back(name);
        if (!scale.empty()) scales.push_back(j ? scale[*j] : 1);
      });
    }
    for (std::size_t at = 0; at < scales.size(); ++at) names.push_back(name_of_scale(names[at]));
    for (std::size_t first = 0; first < centres.size(); first += width) {
      std::vector<double> row;
      points.for_each_column([&](const std::string& /*name*/, std::optional<std::size_t> j) {
        row.push_back(j ? centres[first + *j] * (scale.empty() ? 1 : scale[*j]) : 0);
      });
      row.insert(row.end(), scales.begin(), scales.end());
      names.empty() ? output.write_array(row, row.size()) : output.write_array(row, names);
    }
  }

  static void copy(const understudy::Input& file, understudy::Output& output) {
    if (!output.wanted()) return;
    const understudy::SavedTable table = file.saved_table();
    std::vector<double> numbers;
    for (const std::string& cell : table.cells) numbers.push_back(number_in<double>(cell).value());
    table.names.empty() ? output.write_array(numbers, table.columns)
                        : output.write_array(numbers, table.names);
  }

  explicit KMeansModel(const understudy::Input& file) {
    const understudy::SavedTable table = file.saved_table();
    const auto number = [&](std::size_t at) {
      if (const auto value = number_in<double>(table.cells[at])) return *value;
      throw understudy::InputError(
          file.shown_name() + ": this is not a kmeans model, which holds only numbers, and not '" +
          table.cells[at].substr(0, 40) + "'");
    };
    names = table.names;
    features = table.columns;
    if (names.size() % 2 == 0 && !names.empty() && names[features / 2] == name_of_scale(names[0])) {
      names.resize(features /= 2);
      for (std::size_t j = 0; j < features; ++j) scale.push_back(number(features + j));
      if (std::ranges::min(scale) <= 0)
        throw understudy::InputError(file.shown_name() + ": a scale is not above 0");
    }
    for (std::size_t row = 0; row < table.rows(); ++row) {
      for (std::size_t j = 0; j < features; ++j) {
        centres.push_back(number(row * table.columns + j) / (scale.empty() ? 1 : scale[j]));
      }
    }
  }

  std::vector<std::string> names;
  std::size_t features = 0;
  std::vector<double> scale;    ///< Empty unless it was standardised.
  std::vector<double> centres;  ///< Divided by that.
};
