// An output that keeps its rows of ids and values in memory, for tests with no engine.
#pragma once

#include <bit>
#include <map>
#include <string>
#include <vector>

#include "understudy/output.hpp"

namespace understudy::testing {

struct Rows final : Output {
  void result(std::string_view name, double value) override { results.emplace(name, value); }
  Output& to(const NamedOutput& /*declared*/) override { return *this; }
  bool wanted() const override { return true; }

  std::vector<std::int64_t> ids;
  std::vector<double> values;  ///< Of the last column, or of an array.
  std::map<std::string, double> results;
  std::map<std::string, std::int64_t> counts;

 private:
  void count(std::string_view name, std::int64_t amount) override {
    counts[std::string(name)] += amount;
  }

  void append(std::span<const detail::Column> columns, std::size_t width) override {
    const bool doubles = columns.back().type() == detail::CellType::kDouble;
    detail::Cell cell{};
    for (std::size_t row = 0; row < columns.front().size(); ++row) {
      columns.front().read(row, 1, &cell);
      if (width == 0) ids.push_back(static_cast<std::int64_t>(cell.word));
      columns.back().read(row, 1, &cell);
      values.push_back(doubles ? std::bit_cast<double>(cell.word)
                               : static_cast<double>(static_cast<std::int64_t>(cell.word)));
    }
  }
};

}  // namespace understudy::testing
