#include "benchmarks/suite/plain_checks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <numeric>
#include <stdexcept>

#include "benchmarks/suite/plain_numbers.hpp"

namespace understudy::benchmarks {
namespace {

constexpr std::size_t kRowsToASample = 97;

double squared_distance(std::span<const double> row, const double* centre) {
  double sum = 0;
  for (const double value : row) sum += std::pow(value - *centre++, 2);
  return sum;
}

}  // namespace

PlainTable::PlainTable(const std::string& path) {
  PlainNumbers file(path);
  columns = std::ranges::count(file.line(), ',');
  for (file.skip_past('\n'); !file.ended(); classes.push_back(file.next<double>())) {
    for (std::size_t column = 0; column < columns; ++column) values.push_back(file.next<double>());
  }
}

void check_clusters(const PlainTable& table, const std::string& clusters_path,
                    const std::string& centres_path, double inertia) {
  std::vector<double> centres;
  PlainNumbers model(centres_path);
  for (model.skip_past('\n'); !model.ended();) centres.push_back(model.next<double>());
  PlainNumbers file(clusters_path);
  double sum = 0;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const auto number = file.next<std::size_t>();
    const double* centre = &centres.at(file.next<std::size_t>() * table.columns);
    const double own = squared_distance(table.row(row), centre);
    sum += own;
    bool right = number == row + 1;
    for (std::size_t at = 0; row % kRowsToASample == 0 && at < centres.size();
         at += table.columns) {
      right = right && squared_distance(table.row(row), &centres[at]) >= own * (1 - 1e-9);
    }
    if (!right) throw std::runtime_error(fmt::format("k-means is wrong in row {}", row + 1));
  }
  if (!(std::abs(sum / inertia - 1) < 1e-9)) {
    throw std::runtime_error(fmt::format("the inertia is {}, not {}", sum, inertia));
  }
}

void check_coefficients(const PlainTable& table, const std::string& path, double l2) {
  std::vector<double> weights;  // The intercept is the first.
  for (PlainNumbers file(path); weights.size() <= table.columns;) {
    file.skip_past('\t');
    weights.push_back(file.next<double>());
  }
  std::vector<double> gradient(weights.size());
  for (std::size_t index = 0; index < table.rows(); ++index) {
    const std::span<const double> row = table.row(index);
    const double score = std::inner_product(row.begin(), row.end(), &weights[1], weights[0]);
    const double error = 1 / (1 + std::exp(-score)) - table.classes[index];
    gradient[0] += error;
    for (std::size_t column = 0; column < row.size(); ++column) {
      gradient[column + 1] += error * row[column];
    }
  }
  for (std::size_t at = 0; at < weights.size(); ++at) {
    const double penalty = at == 0 ? 0 : l2 * weights[at];
    if (!(std::abs(gradient[at] / static_cast<double>(table.rows()) + penalty) < 1e-6)) {
      throw std::runtime_error(fmt::format("coefficient {} is not at the optimum", at));
    }
  }
}

void check_field(const std::string& path, std::size_t size, std::size_t sweeps) {
  std::vector<double> line(size + 2);
  line[0] = 1;
  for (std::size_t sweep = 0; sweep < sweeps; ++sweep) {
    const std::vector<double> old = line;
    for (std::size_t at = 1; at <= size; ++at) {
      line[at] = 0.25 * ((old[at - 1] + old[at + 1]) + (old[at] + old[at]));
    }
  }
  std::ifstream file(path, std::ios::binary);
  for (std::size_t row = 0; row < size; ++row) {
    double cell = -1;
    file.seekg(-static_cast<std::streamoff>(((size - row) * size - size / 2) * sizeof cell),
               std::ios::end);
    file.read(reinterpret_cast<char*>(&cell), sizeof cell);
    if (cell != line[row + 1])
      throw std::runtime_error(fmt::format("heat is wrong in row {}", row));
  }
}

}  // namespace understudy::benchmarks
