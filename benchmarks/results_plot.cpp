#include "benchmarks/results_plot.hpp"

#include <fmt/core.h>

#include "benchmarks/results_table.hpp"
#include "reports/html.hpp"
#include "reports/plots.hpp"
#include "reports/text.hpp"

namespace understudy::harness {
namespace {

using engine::Bar;
using engine::escaped;
using engine::Panel;

Bar time_bar(const Measurement& measured, std::size_t figure) {
  const Samples& samples = measured.seconds[figure];
  Bar bar{
      .value = samples.median(), .ticks = samples.sorted(), .text = seconds_text(samples.median())};
  if (measured.comparison) {
    bar.before = samples.median() / (1 + measured.comparison->seconds[figure].share);
  }
  return bar;
}

Bar memory_bar(const Measurement& measured) {
  if (!measured.peak_bytes) return {.text = "not measured"};
  const auto bytes = static_cast<double>(*measured.peak_bytes);
  Bar bar{.value = bytes, .ticks = {bytes}, .text = engine::bytes_text(bytes)};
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

std::string drawing_of(const Results& results, const std::string& title) {
  return engine::bar_chart(
      title, results.labels(), panels_of(results),
      fmt::format("A bar is the median, and a tick is one run.{}",
                  results.baseline.empty() ? "" : " The tall mark is the baseline."));
}

}  // namespace

std::string svg_of(const Results& results) { return drawing_of(results, title_of(results)); }

std::string page_of(const Results& results) {
  std::string html = fmt::format("<h1>{}</h1>\n<div class=\"scroll\">{}</div>\n",
                                 escaped(title_of(results)), drawing_of(results, ""));
  for (const TextTable& table : tables_of(results)) {
    html += "<p>" + escaped(table.caption) + "</p>" + engine::html_table(table.rows);
  }
  for (const std::string& note : results.notes) html += fmt::format("<p>{}</p>\n", escaped(note));
  return engine::html_page(title_of(results), html);
}

}  // namespace understudy::harness
