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
  /// Of recoveries, failures and warnings, the newest this many each are listed and the others
  /// counted under "omitted".
  static constexpr std::size_t kMaxListed = 1000;

  RunReport();
  ~RunReport();

  /// Takes one line of the event stream.
  void add(std::string_view line);

  /// The report so far. Its status is "running" until the run's last event.
  std::string text() const;

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

}  // namespace understudy::engine
