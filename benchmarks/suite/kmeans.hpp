// A round of k-means, against scikit-learn's.
#pragma once

#include <cstddef>
#include <string>

#include "benchmarks/suite/suite.hpp"

namespace understudy::benchmarks {

struct KMeansSettings {
  std::string folder;  ///< For the table and the runs' files.
  std::string python = "/usr/bin/python3";
  std::string algorithm = "lloyd";  ///< scikit-learn's.
  std::size_t rows = 1'000'000;
  std::size_t columns = 32;
  std::size_t clusters = 64;
};

void compare_kmeans(const Settings& settings, const KMeansSettings& table);

}  // namespace understudy::benchmarks
