// Serves a run's statistics to Prometheus, for --metrics.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace understudy::engine {

/// It answers at /metrics, on threads of its own, until the process ends: the server would take
/// two seconds to stop.
class Metrics {
 public:
  /// `address` is numeric, such as "127.0.0.1:9464" or "[::1]:0". Throws InputError.
  explicit Metrics(const std::string& address);

  std::uint16_t port() const;

  void add(std::string_view event_line);

 private:
  class Implementation;
  Implementation* implementation_ = nullptr;
};

}  // namespace understudy::engine
