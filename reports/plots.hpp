// Line plots and bar charts in SVG. They have no script and load nothing.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace understudy::engine {

struct Point {
  double along = 0;
  double value = 0;
};

/// A horizontal axis from 0.
struct Axis {
  double end = 0;
  std::string start_text;
  std::string end_text;
};

/// A figure for an HTML page. `points` is not empty, and is in the order of the axis.
std::string line_plot(const std::string& title, const std::vector<Point>& points, const Axis& axis,
                      const std::function<std::string(double)>& text_of, bool logarithmic = false);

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
