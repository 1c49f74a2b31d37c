// `Counter`: a figure for the run's report.
#pragma once

#include <cstdint>

#include "understudy/state.hpp"

namespace understudy {

/// Counts events. The sum over all supersteps and workers is under "counters" in the report, and is
/// the same after any crash. For a number that the job itself reads, use a `Sum`.
///
///     Counter visited{this, "visited"};   // visited.add(1), outside kernels
class Counter final : public detail::ValueState<std::int64_t> {
 public:
  using ValueState::ValueState;

  void add(std::int64_t amount) { value() += amount; }

 private:
  detail::TypeTag stored_type() const override { return detail::tagged<>("counter"); }
  void before_finish(Output& output) override {
    detail::OutputAccess::count(output, name(), value());
  }
};

}  // namespace understudy
