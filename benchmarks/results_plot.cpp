#include "benchmarks/results_plot.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "benchmarks/results_table.hpp"
#include "reports/text.hpp"

namespace understudy::harness {
namespace {

using engine::escaped;

// In pixels.
constexpr double kLetterWidth = 7.3;
constexpr double kBarWidth = 200;
constexpr double kPanelWidth = 290;
constexpr double kRowHeight = 22;
constexpr double kMargin = 12;
constexpr std::size_t kPanelsAcross = 3;

constexpr const char* kDrawingStyle = R"(
svg { font: 12px ui-monospace, monospace; }
.paper { fill: #fff; } text { fill: #1c2430; } .head { font-weight: 700; } .key { fill: #5d6878; }
.bar { fill: #56b4e9; } .turn { fill: #1c2430; } .before { fill: #d55e00; }
@media (prefers-color-scheme: dark) {
  .paper { fill: #14181f; } text, .turn { fill: #e4e8ee; } .key { fill: #9aa5b5; }
  .bar { fill: #0072b2; }
}
)";

constexpr const char* kPageStyle = R"(
:root { color-scheme: light dark; }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 1300px; margin: 0 auto; padding: 16px 24px; }
@media (prefers-color-scheme: dark) { body { background: #14181f; } }
h1 { font-size: 22px; } h1, p { overflow-wrap: anywhere; } .scroll { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; margin-bottom: 20px; }
th, td { padding: 3px 18px 3px 0; border-bottom: 1px solid #8884; text-align: left; white-space: nowrap; }
)";

struct Bar {
  Samples samples;               ///< None if the figure was not measured.
  std::optional<double> before;  ///< The baseline's median.
  std::string text;
};

struct Panel {
  std::string name;
  std::vector<Bar> bars;
};

Bar time_bar(const Measurement& measured, std::size_t figure) {
  const Samples& samples = measured.seconds[figure];
  Bar bar{.samples = samples, .text = seconds_text(samples.median())};
  if (measured.comparison) {
    bar.before = samples.median() / (1 + measured.comparison->seconds[figure].share);
  }
  return bar;
}

Bar memory_bar(const Measurement& measured) {
  if (!measured.peak_bytes) return {.text = "not measured"};
  const auto bytes = static_cast<double>(*measured.peak_bytes);
  Bar bar{.text = engine::bytes_text(bytes)};
  bar.samples.add(bytes);
  if (measured.comparison && measured.comparison->memory_share > -1.0) {
    bar.before = bytes / (1 + *measured.comparison->memory_share);
  }
  return bar;
}

std::vector<Panel> panels_of(const Results& results) {
  std::vector<Panel> panels;
  for (std::size_t figure = 0; figure <= kFigureNames.size(); ++figure) {
    const bool is_time = figure < kFigureNames.size();
    panels.push_back({is_time ? kFigureNames[figure] : "memory"});
    for (const Measurement& measured : results.measurements) {
      panels.back().bars.push_back(is_time ? time_bar(measured, figure) : memory_bar(measured));
    }
  }
  return panels;
}

std::string text_at(double x, double y, const char* kind, const std::string& text) {
  return fmt::format("<text x=\"{:.0f}\" y=\"{:.0f}\" class=\"{}\">{}</text>\n", x, y + 15, kind,
                     escaped(text));
}

std::string box_at(double x, double y, double width, double height, const char* kind) {
  return fmt::format(R"(<rect x="{:.1f}" y="{:.0f}" width="{:.1f}" height="{:.0f}" class="{}"/>)",
                     x, y, width, height, kind);
}

// Bars start at zero, and each panel has a scale of its own.
std::string draw(const Panel& panel, double x, double y) {
  double most = 1e-9;
  for (const Bar& bar : panel.bars) {
    if (!bar.samples.empty()) most = std::max({most, bar.samples.most(), bar.before.value_or(0)});
  }
  const double scale = kBarWidth / most;
  std::string svg = text_at(x, y, "head", panel.name);
  for (const Bar& bar : panel.bars) {
    y += kRowHeight;
    double end = 0;
    if (!bar.samples.empty()) {
      svg += box_at(x, y + 4, bar.samples.median() * scale, 14, "bar");
      end = std::max(bar.samples.most(), bar.before.value_or(0)) * scale + 6;
    }
    for (const double sample : bar.samples.sorted()) {
      svg += box_at(x + sample * scale - 0.5, y + 8, 1, 6, "turn");
    }
    if (bar.before) svg += box_at(x + *bar.before * scale - 1, y + 1, 2, 20, "before");
    svg += text_at(x + end, y, "", bar.text);
  }
  return svg;
}

std::string drawing_of(const Results& results, const std::string& title) {
  const std::vector<std::string> labels = results.labels();
  const std::size_t letters = std::ranges::max(labels, {}, &std::string::size).size();
  const double left = 2 * kMargin + kLetterWidth * static_cast<double>(letters);
  const double band_height = kRowHeight * static_cast<double>(labels.size() + 1) + kMargin;
  std::string body = title.empty() ? "" : text_at(kMargin, kMargin, "head", title);
  double y = title.empty() ? 0 : 2 * kMargin + kRowHeight;
  const std::vector<Panel> panels = panels_of(results);
  for (std::size_t first = 0; first < panels.size(); first += kPanelsAcross, y += band_height) {
    for (std::size_t row = 0; row < labels.size(); ++row) {
      body += text_at(kMargin, y + kRowHeight * static_cast<double>(row + 1), "", labels[row]);
    }
    for (std::size_t i = 0; i < kPanelsAcross && first + i < panels.size(); ++i) {
      body += draw(panels[first + i], left + kPanelWidth * static_cast<double>(i), y);
    }
  }
  body += text_at(kMargin, y, "key",
                  fmt::format("A bar is the median, and a tick is one run.{}",
                              results.baseline.empty() ? "" : " The tall mark is the baseline."));
  const double width = left + kPanelWidth * kPanelsAcross;
  const double height = y + kRowHeight + kMargin;
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{:.0f}" height="{:.0f}"><style>{}</style>{}
{}</svg>
)",
      width, height, kDrawingStyle, box_at(0, 0, width, height, "paper"), body);
}

std::string html_of(const TextTable& table) {
  std::string html =
      fmt::format("<p>{}</p><div class=\"scroll\"><table>\n", escaped(table.caption));
  for (const std::vector<std::string>& row : table.rows) {
    const char* tag = &row == &table.rows.front() ? "th" : "td";
    html += "<tr>";
    for (const std::string& cell : row) html += fmt::format("<{0}>{1}</{0}>", tag, escaped(cell));
    html += "</tr>\n";
  }
  return html + "</table></div>\n";
}

}  // namespace

std::string svg_of(const Results& results) { return drawing_of(results, title_of(results)); }

std::string page_of(const Results& results) {
  std::string html = fmt::format("<h1>{}</h1>\n<div class=\"scroll\">{}</div>\n",
                                 escaped(title_of(results)), drawing_of(results, ""));
  for (const TextTable& table : tables_of(results)) html += html_of(table);
  for (const std::string& note : results.notes) html += fmt::format("<p>{}</p>\n", escaped(note));
  return engine::html_page(title_of(results), kPageStyle, html);
}

}  // namespace understudy::harness
