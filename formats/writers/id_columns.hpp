// Replaces the vertex ids in output columns with their text from the graph's file.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "understudy/detail/column.hpp"

namespace understudy::engine {

/// The text of an id, or nothing if no vertex has that number.
using TextOfId = std::function<std::optional<std::string_view>(std::int64_t id)>;

/// The same columns, but with text in those that are `chosen` by their places. A number that is not
/// an id, such as -1 for none, is written in digits.
class IdColumns {
 public:
  IdColumns(std::span<const Column> columns, const std::function<bool(std::size_t)>& chosen,
            const TextOfId& text_of);
  IdColumns(const IdColumns&) = delete;
  IdColumns& operator=(const IdColumns&) = delete;
  ~IdColumns() = default;

  std::span<const Column> columns() const { return columns_; }

 private:
  std::vector<Column> columns_;
  std::deque<std::vector<std::optional<std::string_view>>> texts_;
  std::deque<std::string> digits_;
};

}  // namespace understudy::engine
