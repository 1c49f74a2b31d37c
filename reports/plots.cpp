#include "reports/plots.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "reports/html.hpp"
#include "reports/text.hpp"

namespace understudy::engine {
namespace {

// In pixels.
constexpr double kCharacterWidth = 7.3;
constexpr double kBarWidth = 200;
constexpr double kPanelWidth = 290;
constexpr double kRowHeight = 22;
constexpr double kMargin = 12;
constexpr std::size_t kPanelsAcross = 3;

std::string svg_text(double x, double y, const char* kind, const std::string& text) {
  return fmt::format("<text x=\"{:.0f}\" y=\"{:.0f}\" class=\"{}\">{}</text>\n", x, y + 15, kind,
                     escaped(text));
}

std::string svg_box(double x, double y, double width, double height, const char* kind) {
  return fmt::format(R"(<rect x="{:.1f}" y="{:.0f}" width="{:.1f}" height="{:.0f}" class="{}"/>)",
                     x, y, width, height, kind);
}

double extent_of(const Bar& bar) {
  return bar.ticks.empty() ? 0 : std::max(bar.ticks.back(), bar.before.value_or(0));
}

// Bars start at zero, and each panel has a scale of its own.
std::string draw_panel(const Panel& panel, double x, double y) {
  double most = 1e-9;
  for (const Bar& bar : panel.bars) {
    most = std::max(most, extent_of(bar));
  }
  const double scale = kBarWidth / most;
  std::string svg = svg_text(x, y, "head", panel.name);
  for (const Bar& bar : panel.bars) {
    y += kRowHeight;
    if (!bar.ticks.empty()) svg += svg_box(x, y + 4, bar.value * scale, 14, "bar");
    for (const double sample : bar.ticks) {
      svg += svg_box(x + sample * scale - 0.5, y + 8, 1, 6, "turn");
    }
    if (bar.before) svg += svg_box(x + *bar.before * scale - 1, y + 1, 2, 20, "before");
    svg += svg_text(x + (bar.ticks.empty() ? 0 : extent_of(bar) * scale + 6), y, "", bar.text);
  }
  return svg;
}

}  // namespace

std::string line_plot(const std::string& title, const std::vector<Point>& points, const Axis& axis,
                      const std::function<std::string(double)>& text_of, bool logarithmic) {
  constexpr double kPlotWidth = 10000;  // The page stretches it to fit.
  constexpr std::size_t kMostPoints = 500;
  const auto height_of = [&](double value) { return logarithmic ? std::log(value) : value; };
  double least = logarithmic ? points.front().value : 0;
  double most = least;
  for (const Point& point : points) {
    least = std::min(least, point.value);
    most = std::max(most, point.value);
  }
  std::string line;
  double last = -kPlotWidth;
  for (const Point& point : points) {
    const double x = point.along / axis.end * kPlotWidth;
    if (x - last < kPlotWidth / kMostPoints && &point != &points.back()) continue;
    last = x;
    const double range = most > least ? height_of(most) - height_of(least) : 1;
    line += fmt::format("{:.0f},{:.1f} ", x,
                        98 - 96 * (height_of(point.value) - height_of(least)) / range);
  }
  return fmt::format(
      R"(<figure class="plot"><figcaption>{0} <b>{1}</b></figcaption><div class="range"><span>{2}</span><span>{3}</span></div>)"
      R"(<svg role="img" aria-label="{0}" viewBox="0 0 {4} 100" preserveAspectRatio="none"><polyline points="{5}"/></svg>)"
      R"(<div class="ends"><span>{6}</span><span>{7}</span></div></figure>)"
      "\n",
      escaped(title), text_of(points.back().value), text_of(most), text_of(least), kPlotWidth, line,
      axis.start_text, axis.end_text);
}

std::string bar_chart(const std::string& title, const std::vector<std::string>& labels,
                      const std::vector<Panel>& panels, const std::string& legend) {
  const std::size_t characters = std::ranges::max(labels, {}, &std::string::size).size();
  const double left = 2 * kMargin + kCharacterWidth * static_cast<double>(characters);
  const double band_height = kRowHeight * static_cast<double>(labels.size() + 1) + kMargin;
  std::string body = title.empty() ? "" : svg_text(kMargin, kMargin, "head", title);
  double y = title.empty() ? 0 : 2 * kMargin + kRowHeight;
  for (std::size_t first = 0; first < panels.size(); first += kPanelsAcross, y += band_height) {
    for (std::size_t row = 0; row < labels.size(); ++row) {
      body += svg_text(kMargin, y + kRowHeight * static_cast<double>(row + 1), "", labels[row]);
    }
    for (std::size_t i = 0; i < kPanelsAcross && first + i < panels.size(); ++i) {
      body += draw_panel(panels[first + i], left + kPanelWidth * static_cast<double>(i), y);
    }
  }
  body += svg_text(kMargin, y, "key", legend);
  return svg_image(left + kPanelWidth * kPanelsAcross, y + kRowHeight + kMargin, body);
}

}  // namespace understudy::engine
