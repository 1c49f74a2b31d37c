#include "reports/html.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "reports/text.hpp"

namespace understudy::engine {
namespace {

// The colours are Okabe and Ito's, which people with any common colour blindness can tell apart.
constexpr const char* kStyleSheet = R"(
:root { color-scheme: light dark; --ink: #1c2430; --soft: #5d6878; --paper: #fff; --rule: #dde2e9; }
@media (prefers-color-scheme: dark) {
  :root { --ink: #e4e8ee; --soft: #9aa5b5; --paper: #14181f; --rule: #333c49; }
}
body { font: 15px/1.45 system-ui, sans-serif; color: var(--ink); background: var(--paper);
       max-width: 1300px; margin: 0 auto; padding: 16px 24px 48px; }
h1 { font-size: 24px; margin: 8px 0; overflow-wrap: anywhere; }
h2 { font-size: 17px; margin: 28px 0 8px; }
pre { font-size: 13px; white-space: pre-wrap; overflow-wrap: anywhere; margin: 0; }
.error { border-left: 4px solid #d55e00; padding: 6px 12px; }
.succeeded { color: #00875f; } .failed, .interrupted { color: #d55e00; }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 3px 18px 3px 0; border-bottom: 1px solid var(--rule); vertical-align: top; }
th { font-weight: 400; color: var(--soft); text-align: left; white-space: nowrap; }
td, p { overflow-wrap: anywhere; }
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
.chart { font: 12px ui-monospace, monospace; } .chart text, .turn { fill: var(--ink); }
.paper { fill: var(--paper); } .head { font-weight: 700; } .chart .key { fill: var(--soft); }
.bar { fill: #56b4e9; } .before { fill: #d55e00; }
)";

}  // namespace

std::string escaped(std::string_view text) {
  using nlohmann::ordered_json;
  const ordered_json valid = ordered_json::parse(
      ordered_json(text).dump(-1, ' ', false, ordered_json::error_handler_t::replace));
  std::string result;
  for (const char byte : harmless(valid.get<std::string>())) {
    const bool special = std::string_view("&<>\"'").find(byte) != std::string_view::npos;
    result += special ? fmt::format("&#{};", static_cast<int>(byte)) : std::string(1, byte);
  }
  return result;
}

std::string html_page(std::string_view title, std::string_view body) {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{}</title><style>{}</style></head><body>
{}</body></html>
)",
                     escaped(title), kStyleSheet, body);
}

std::string html_table(const std::vector<std::vector<std::string>>& rows) {
  std::string html = R"(<div class="scroll"><table class="shares">)";
  for (const std::vector<std::string>& row : rows) {
    const char* tag = &row == &rows.front() ? "th" : "td";
    html += "<tr>";
    for (const std::string& cell : row) html += fmt::format("<{0}>{1}</{0}>", tag, escaped(cell));
    html += "</tr>\n";
  }
  return html + "</table></div>\n";
}

std::string svg_image(double width, double height, std::string_view body) {
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" class="chart" width="{:.0f}" height="{:.0f}">)"
      R"(<style>{}</style><rect width="100%" height="100%" class="paper"/>{}</svg>)"
      "\n",
      width, height, kStyleSheet, body);
}

}  // namespace understudy::engine
