#include "reports/page.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "reports/page_figures.hpp"
#include "reports/text.hpp"

namespace understudy::engine {
namespace {

constexpr std::size_t kMostRows = 64;

// The colours are Okabe and Ito's, which people with any common colour blindness can tell apart.
constexpr const char* kStyle = R"(
:root { color-scheme: light dark; --ink: #1c2430; --soft: #5d6878; --paper: #fff; --rule: #dde2e9; }
@media (prefers-color-scheme: dark) {
  :root { --ink: #e4e8ee; --soft: #9aa5b5; --paper: #14181f; --rule: #333c49; }
}
body { font: 15px/1.45 system-ui, sans-serif; color: var(--ink); background: var(--paper);
       max-width: 1200px; margin: 0 auto; padding: 16px 24px 48px; }
h1 { font-size: 24px; margin: 8px 0; overflow-wrap: anywhere; }
h2 { font-size: 17px; margin: 28px 0 8px; }
pre { font-size: 13px; white-space: pre-wrap; overflow-wrap: anywhere; margin: 0; }
.error { border-left: 4px solid #d55e00; padding: 6px 12px; }
.succeeded { color: #00875f; } .failed, .interrupted { color: #d55e00; }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 3px 18px 3px 0; border-bottom: 1px solid var(--rule); vertical-align: top; }
th { font-weight: 400; color: var(--soft); text-align: left; white-space: nowrap; }
td { overflow-wrap: anywhere; }
.shares th, .shares td { text-align: right; white-space: nowrap; }
.load { --hue: #8a94a6; } .compute { --hue: #0072b2; } .exchange { --hue: #56b4e9; }
.wait { --hue: var(--rule); } .checkpoint { --hue: #cc79a7; } .failure { --hue: #d55e00; }
.replay { --hue: #f0c442; } .write { --hue: #009e73; }
path { fill: var(--hue); }
.legend { margin: 0 0 6px; font-size: 13px; } .legend span { margin-right: 14px; white-space: nowrap; }
.legend i { display: inline-block; width: 11px; height: 11px; margin-right: 4px; background: var(--hue); }
label { font-size: 13px; margin-right: 8px; }
.timeline { display: flex; font-size: 12px; color: var(--soft); margin-top: 8px; }
.names { flex: none; padding-right: 10px; text-align: right; }
.view { flex: 1; overflow-x: auto; }
.sheet svg { display: block; width: 100%; } .sheet { overflow: hidden; }
#zoom5:checked ~ .timeline .sheet { width: 500%; } #zoom25:checked ~ .timeline .sheet { width: 2500%; }
#zoom1:checked ~ .timeline .fine { display: none; }
.axis { position: relative; height: 19px; } .axis span { position: absolute; white-space: nowrap; }
.tick { border-left: 1px solid var(--rule); padding-left: 3px; }
.mark { transform: translateX(-50%); cursor: help; font-weight: 700; }
.plots { display: grid; grid-template-columns: repeat(auto-fill, minmax(260px, 1fr)); gap: 20px; }
.plot { margin: 0; display: grid; grid-template-columns: auto 1fr; gap: 2px 6px; font-size: 12px; }
.plot figcaption { grid-column: 1 / 3; font-size: 14px; overflow-wrap: anywhere; }
.plot b { white-space: nowrap; }
.plot svg { width: 100%; height: 100px; border: solid var(--rule); border-width: 0 0 1px 1px; }
polyline { fill: none; stroke: #0072b2; stroke-width: 2; vector-effect: non-scaling-stroke; }
.range, .ends { display: flex; justify-content: space-between; color: var(--soft); }
.range { flex-direction: column; text-align: right; } .ends { grid-column: 2; }
)";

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

  html += R"(<div class="scroll"><table class="shares"><tr><th>worker</th>)";
  for (const char* name : kActivityNames) html += fmt::format("<th>{}</th>", name);
  html += "</tr>\n";
  for (const std::size_t worker : shown) {
    html += fmt::format("<tr><td>{}</td>", worker);
    for (const double seconds : all[worker])
      html += fmt::format("<td>{}</td>", seconds == 0 ? "" : duration_text(seconds));
    html += "</tr>\n";
  }
  return html + "</table></div>\n";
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
  return html_page(head.title, kStyle, html);
}

}  // namespace understudy::engine
