// Checks of the numeric jobs' results by textbook loops. Each throws if the result is wrong.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace understudy::benchmarks {

/// The benchmarks' own copy of a CSV table, whose last column is a class, 0 or 1.
struct PlainTable {
  explicit PlainTable(const std::string& path);

  std::size_t rows() const { return classes.size(); }
  std::span<const double> row(std::size_t index) const {
    return std::span(values).subspan(index * columns, columns);
  }

  std::size_t columns = 0;  ///< Without the class.
  std::vector<double> values;
  std::vector<double> classes;
};

/// The rows' distances to their centres add up to `inertia`, and in a sample none has a nearer one.
void check_clusters(const PlainTable& table, const std::string& clusters_path,
                    const std::string& centres_path, double inertia);

/// The gradient of the penalised log-loss vanishes at these coefficients.
void check_coefficients(const PlainTable& table, const std::string& path, double l2);

/// The middle column of a .npy field is that of a line. `sweeps` must be under half of `size`, so
/// that the sides are further away than heat travels.
void check_field(const std::string& path, std::size_t size, std::size_t sweeps);

}  // namespace understudy::benchmarks
