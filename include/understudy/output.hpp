// Where a job writes its result.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace understudy {

/// One worker's part of the result: rows of an id and a value. The run joins the parts in the
/// order of the workers, in the format that the output's name asks for.
class Output {
 public:
  virtual ~Output() = default;

  /// Appends one row for each id. `column` names the values in formats that have a header. Every
  /// call, on every worker, must give the same column and the same type of value.
  virtual void write(std::string_view column, std::span<const std::int64_t> ids,
                     std::span<const double> values) = 0;
  virtual void write(std::string_view column, std::span<const std::int64_t> ids,
                     std::span<const std::int64_t> values) = 0;

  /// Appends the rows of something that knows its own, such as a `VertexState`.
  template <class Rows>
  void write(const Rows& rows) {
    rows.write_to(*this);
  }

  /// Puts a figure under "result" in the run's report. Of several workers that give one name, the
  /// lowest counts.
  virtual void result(std::string_view name, double value) = 0;
};

}  // namespace understudy
