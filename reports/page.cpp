#include "reports/page.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "reports/html.hpp"
#include "reports/page_figures.hpp"
#include "reports/text.hpp"

namespace understudy::engine {
namespace {

constexpr std::size_t kMostRows = 64;

double computed(const Shares& shares) {
  return shares[static_cast<std::size_t>(Activity::kCompute)];
}

std::string timeline_section(const Timeline& timeline) {
  std::string html = R"(<h2>Timeline</h2><p class="legend">)";
  for (const char* name : kActivityNames)
    html += fmt::format(R"(<span><i class="{0}"></i>{0}</span> )", name);
  html +=
      "<span>&#10005; failed</span> <span>&#10003; recovered</span> <span>&#9670; checkpoint "
      "committed</span></p>";
  for (const int zoom : {1, 5, 25}) {
    html += fmt::format(
        R"(<input type="radio" name="zoom" id="zoom{0}"{1}><label for="zoom{0}">{0}&#215;</label>)",
        zoom, zoom == 1 ? " checked" : "");
  }
  return html + lanes_figure(timeline);
}

std::string slowest_of(const std::vector<Shares>& all, const std::vector<std::size_t>& by_compute) {
  const double most = computed(all[by_compute.front()]);
  const double median = computed(all[by_compute[all.size() / 2]]);
  if (most == 0 || all.size() == 1) return "";
  return fmt::format(
      R"(<p id="slowest">The slowest is worker {}: it computed for {}, and the median worker for {}.</p>)",
      by_compute.front(), duration_text(most), duration_text(median));
}

std::string workers_section(const Timeline& timeline) {
  std::vector<Shares> all;
  while (all.size() < timeline.workers()) all.push_back(timeline.shares_of(all.size()));
  std::vector<std::size_t> shown(all.size());
  std::iota(shown.begin(), shown.end(), 0);
  std::ranges::stable_sort(shown, std::greater(),
                           [&](std::size_t worker) { return computed(all[worker]); });
  std::string html = "<h2>Workers</h2>" + slowest_of(all, shown);
  if (shown.size() > kMostRows) html += fmt::format("<p>These are the {} slowest.</p>", kMostRows);
  shown.resize(std::min(shown.size(), kMostRows));
  std::ranges::sort(shown);

  std::vector<std::vector<std::string>> rows{{"worker"}};
  rows[0].insert(rows[0].end(), kActivityNames.begin(), kActivityNames.end());
  for (const std::size_t worker : shown) {
    rows.push_back({std::to_string(worker)});
    for (const double seconds : all[worker])
      rows.back().push_back(seconds == 0 ? "" : duration_text(seconds));
  }
  return html + html_table(rows);
}

}  // namespace

std::string page_of(const PageHead& head, const Timeline& timeline) {
  std::string html = fmt::format("<h1>{0}: <span class=\"{1}\">{1}</span></h1>\n",
                                 escaped(head.title), escaped(head.state));
  if (!head.message.empty())
    html += fmt::format("<pre class=\"error\">{}</pre>\n", escaped(head.message));
  if (timeline.workers() != 0 && timeline.end() > 0) {
    html += timeline_section(timeline) + workers_section(timeline);
    html += R"(<h2>Over time</h2><div class="plots">)" + plot_figures(timeline) + "</div>\n";
  }
  html += "<h2>The run</h2><table>\n";
  for (const auto& [name, value] : head.facts) {
    html += fmt::format("<tr><th>{}</th><td>{}</td></tr>\n", escaped(name), escaped(value));
  }
  html += fmt::format("</table>\n<h2>Log</h2><pre>{}</pre>\n", escaped(head.log));
  return html_page(head.title, html);
}

}  // namespace understudy::engine
