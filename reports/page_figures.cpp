#include "reports/page_figures.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>
#include <utility>

#include "reports/gauges.hpp"
#include "reports/html.hpp"
#include "reports/plots.hpp"
#include "reports/text.hpp"

namespace understudy::engine {
namespace {

using Span = Timeline::Span;
using Sample = Timeline::Sample;
using Mark = Timeline::Mark;

// Drawings are this many units wide, and are stretched to fit.
constexpr double kWidth = 10000;
constexpr std::size_t kColumnsOfAllLanes = 16000;
constexpr std::size_t kMostMarks = 500;
constexpr std::size_t kMostPlots = 40;

// Spans that are too short to see are merged into columns, in which each activity keeps its share.
std::vector<Span> merged(const std::vector<Span>& spans, double column_seconds) {
  std::vector<Span> result;
  for (auto first = spans.begin(); first != spans.end();) {
    const auto last = std::find_if(first + 1, spans.end(), [&](const Span& span) {
      return span.end - first->start > column_seconds;
    });
    Shares shares{};
    for (const Span& span : std::span(first, last)) {
      shares.at(static_cast<std::size_t>(span.activity)) += span.end - span.start;
    }
    double at = first->start;
    for (; first != last; ++first) {
      const double seconds = std::exchange(shares.at(static_cast<std::size_t>(first->activity)), 0);
      if (seconds > 0) result.push_back({first->activity, at, at + seconds});
      at += seconds;
    }
  }
  return result;
}

std::string bars_of(const Timeline& timeline) {
  const auto columns = static_cast<double>(
      std::clamp<std::size_t>(kColumnsOfAllLanes / timeline.workers(), 32, 4000));
  const double scale = kWidth / timeline.end();
  std::array<std::string, kActivityNames.size()> paths;
  for (std::size_t worker = 0; worker < timeline.workers(); ++worker) {
    for (const Span& span : merged(timeline.spans_of(worker), timeline.end() / columns)) {
      paths.at(static_cast<std::size_t>(span.activity)) += fmt::format(
          "M{0:.2f} {1}H{2:.2f}v8H{0:.2f}z", span.start * scale, worker * 10 + 1, span.end * scale);
    }
  }
  std::string bars;
  for (std::size_t activity = 0; activity < paths.size(); ++activity) {
    if (paths.at(activity).empty()) continue;
    bars += fmt::format("<path class=\"{0}\" d=\"{1}\"><title>{0}</title></path>\n",
                        kActivityNames.at(activity), paths.at(activity));
  }
  return bars;
}

std::string label_at(double share, const char* kind, const std::string& text,
                     const std::string& title = "") {
  return fmt::format(R"(<span class="{}" style="left:{:.3f}%" title="{}">{}</span>)", kind,
                     share * 100, escaped(title), text);
}

// Labels of class "fine" show only when the figure is zoomed.
std::string time_axis(double end) {
  const double power = std::pow(10, std::floor(std::log10(end / 4)));
  const double step = power * (end / power > 20 ? 5 : end / power > 9 ? 2 : 1) / 5;
  std::string labels;
  for (int tick = 0; tick * step < end * 0.97; ++tick) {
    labels += label_at(tick * step / end, tick % 5 == 0 ? "tick" : "tick fine",
                       fmt::format("{:.6g} s", tick * step));
  }
  return labels;
}

std::string superstep_axis(const Timeline& timeline) {
  std::string labels;
  double last = -1;
  double last_coarse = -1;
  for (const Sample& sample : timeline.samples()) {
    const double share = sample.time / timeline.end();
    if (share - last < 0.015 || share > 0.97) continue;
    const bool coarse = share - last_coarse >= 0.07;
    labels += label_at(share, coarse ? "tick" : "tick fine", std::to_string(sample.superstep));
    last = share;
    if (coarse) last_coarse = share;
  }
  return labels;
}

std::string marks_of(const Timeline& timeline) {
  constexpr std::array kSigns{"&#10005;", "&#10003;", "&#9670;", "&#9654;"};
  constexpr std::array kClasses{"mark failed", "mark succeeded", "mark", "mark"};
  const std::vector<Mark>& marks = timeline.marks();
  std::string labels;
  for (const Mark& mark : std::span(marks).last(std::min(marks.size(), kMostMarks))) {
    const auto kind = static_cast<std::size_t>(mark.kind);
    labels += label_at(mark.time / timeline.end(), kClasses.at(kind), kSigns.at(kind), mark.text);
  }
  return labels;
}

std::string plot(const Timeline& timeline, const std::string& title,
                 const std::function<double(const Sample&)>& value_of,
                 const std::function<std::string(double)>& text_of) {
  std::vector<Point> points;
  for (const Sample& sample : timeline.samples()) points.push_back({sample.time, value_of(sample)});
  return line_plot(title, points, {timeline.end(), "0 s", duration_text(timeline.end())}, text_of);
}

// A residual falls by many orders of magnitude.
std::string gauge_plot(const std::string& name, const Timeline::GaugeHistory& history) {
  constexpr double kLeastLogarithmicRange = 1000;
  std::vector<Point> points;
  for (const auto& [earlier, value] : history) {
    if (std::isfinite(value)) points.push_back({static_cast<double>(earlier), value});
  }
  if (points.empty()) return "";
  const auto [least, most] = std::ranges::minmax(points, {}, &Point::value);
  const bool logarithmic = least.value > 0 && most.value > kLeastLogarithmicRange * least.value;
  const std::uint64_t last = history.back().first;
  return line_plot(
      "Gauge " + name + (logarithmic ? " (log scale)" : ""), points,
      {std::max(1.0, static_cast<double>(last)), "value 1", fmt::format("value {}", last + 1)},
      gauge_text, logarithmic);
}

}  // namespace

std::string lanes_figure(const Timeline& timeline) {
  const std::size_t workers = timeline.workers();
  const std::size_t lane_pixels = std::clamp<std::size_t>(640 / workers, 2, 30);
  const std::size_t every = (16 + lane_pixels - 1) / lane_pixels;
  std::string names;
  for (std::size_t worker = 0; worker < workers; worker += every) {
    names += fmt::format(R"(<div style="height:{0}px;line-height:{0}px">worker {1}</div>)",
                         lane_pixels * std::min(every, workers - worker), worker);
  }
  return fmt::format(
      R"(<div class="timeline"><div class="names"><div class="axis">superstep</div><div class="axis"></div>{}</div>)"
      R"(<div class="view"><div class="sheet"><div class="axis">{}</div><div class="axis">{}</div>)"
      R"(<svg role="img" aria-label="What each worker did when" style="height:{}px" viewBox="0 0 {} {}" preserveAspectRatio="none">)"
      "\n"
      R"({}</svg><div class="axis">{}</div></div></div></div>)"
      "\n",
      names, superstep_axis(timeline), marks_of(timeline), lane_pixels * workers, kWidth,
      workers * 10, bars_of(timeline), time_axis(timeline.end()));
}

std::string plot_figures(const Timeline& timeline) {
  if (timeline.samples().empty()) return "";
  const auto whole = [](double value) { return fmt::format("{:.0f}", value); };
  std::string plots;
  for (std::size_t count = 0; const auto& [name, history] : timeline.gauges()) {
    if (++count <= kMostPlots) plots += gauge_plot(name, history);
  }
  plots += plot(
      timeline, "Superstep", [](const Sample& one) { return static_cast<double>(one.superstep); },
      whole);
  plots += plot(timeline, "Bytes sent", &Sample::sent_bytes, bytes_text);
  plots += plot(timeline, "Bytes logged", &Sample::logged_bytes, bytes_text);
  plots += plot(timeline, "Largest process's memory", &Sample::memory_bytes, bytes_text);
  for (std::size_t count = 0; const auto& counter : timeline.samples().back().counters) {
    if (++count > kMostPlots) break;
    const std::string& name = counter.first;
    plots += plot(
        timeline, "Counter " + name,
        [&](const Sample& one) { return one.counters.contains(name) ? one.counters.at(name) : 0; },
        whole);
  }
  return plots;
}

}  // namespace understudy::engine
