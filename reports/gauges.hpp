// The job's gauges, as the events hold them.
#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <string>

namespace understudy::engine {

/// The events spell infinity and NaN as text.
double number_of(const nlohmann::ordered_json& figure);

/// Each gauge's value in a "pulse", from the first worker that has set it.
std::map<std::string, double> gauges_in(const nlohmann::ordered_json& pulse);

/// Such as ", loss 0.0312", for a progress line. It names only the first few.
std::string gauges_text(const nlohmann::ordered_json& pulse);

std::string gauge_text(double value);

}  // namespace understudy::engine
