// The JSON object of --report, built from a run's events.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

namespace understudy::engine {

/// Its memory does not grow with the length of the run.
class RunReport {
 public:
  /// The limit on each list of recoveries, failures and warnings. Older ones count as "omitted".
  static constexpr std::size_t kMaxListed = 1000;

  RunReport();
  ~RunReport();

  void add(std::string_view event_line);

  /// The report so far. Its status is "running" until the run's last event.
  std::string text() const;

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

}  // namespace understudy::engine
