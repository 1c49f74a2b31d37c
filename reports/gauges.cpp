#include "reports/gauges.hpp"

#include <fmt/format.h>

namespace understudy::engine {

double number_of(const nlohmann::ordered_json& figure) {
  return figure.is_string() ? std::stod(figure.get<std::string>()) : figure.get<double>();
}

std::map<std::string, double> gauges_in(const nlohmann::ordered_json& pulse) {
  using Json = nlohmann::ordered_json;
  std::map<std::string, double> gauges;
  for (const Json& worker : pulse.at("workers")) {
    const Json own = worker.value(Json::json_pointer("/figures/gauges"), Json::object());
    for (const auto& [name, figure] : own.items()) gauges.emplace(name, number_of(figure));
  }
  return gauges;
}

std::string gauges_text(const nlohmann::ordered_json& pulse) {
  constexpr int kMostShown = 3;
  std::string text;
  for (int shown = 0; const auto& [name, value] : gauges_in(pulse)) {
    if (++shown <= kMostShown) text += fmt::format(", {} {}", name, gauge_text(value));
  }
  return text;
}

std::string gauge_text(double value) { return fmt::format("{:.4g}", value); }

}  // namespace understudy::engine
