// Writes benchmark results as JSON and reads them as a baseline. See docs/benchmarking.md.
#pragma once

#include <string>

#include "benchmarks/results.hpp"

namespace understudy::harness {

std::string json_of(const Results& results);

/// Reads as much as a comparison needs. Throws an InputError that names the file.
Results read_baseline(const std::string& path);

}  // namespace understudy::harness
