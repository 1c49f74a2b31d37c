// Line plots and bar charts in SVG. They have no script and load nothing.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace understudy::engine {

struct Point {
  double seconds = 0;
  double value = 0;
};

/// A figure for an HTML page. `points` is not empty, and is in the order of time.
std::string line_plot(const std::string& title, const std::vector<Point>& points,
                      double end_seconds, const std::function<std::string(double)>& text_of);

struct Bar {
  double value = 0;
  std::vector<double> ticks;     ///< Single measurements, ascending. Without any there is no bar.
  std::optional<double> before;  ///< A value to compare with.
  std::string text;
};

struct Panel {
  std::string name;
  std::vector<Bar> bars;  ///< One for each label.
};

std::string bar_chart(const std::string& title, const std::vector<std::string>& labels,
                      const std::vector<Panel>& panels, const std::string& legend);

}  // namespace understudy::engine
