#include "benchmarks/results_table.hpp"

#include <fmt/core.h>

#include <span>

#include "formats/writers/aligned.hpp"
#include "reports/text.hpp"

namespace understudy::harness {
namespace {

using Row = std::vector<std::string>;

// Each unit is a thousand times the one before.
std::string scaled(double number, std::span<const char* const> units) {
  std::size_t unit = 0;
  for (; number >= 999.5 && unit + 1 < units.size(); ++unit) number /= 1000;
  return fmt::format("{:.{}f}{}", number, number < 9.995 ? 2 : number < 99.95 ? 1 : 0, units[unit]);
}

std::string with_spread(const Samples& samples) {
  const double median = samples.median();
  if (samples.sorted().size() == 1 || median == 0) return seconds_text(median);
  return fmt::format("{} ±{:.0f}%", seconds_text(median),
                     50 * (samples.most() - samples.least()) / median);
}

Row figures_of(const std::string& label, const Measurement& measured) {
  const Layout& layout = measured.layout;
  Row row{label, fmt::format("{}/{}/{} {}", layout.workers, layout.processes, layout.threads,
                             layout.device)};
  for (const Samples& samples : measured.seconds) row.push_back(with_spread(samples));
  const auto bytes = measured.peak_bytes;
  row.push_back(bytes ? engine::bytes_text(static_cast<double>(*bytes)) : "-");
  const auto rate = measured.throughput();
  constexpr std::array kPrefixes{"", " k", " M", " G"};
  row.push_back(rate ? fmt::format("{} {}/s", scaled(*rate, kPrefixes), measured.work.unit) : "-");
  return row;
}

Row changes_of(const std::string& label, const std::optional<Comparison>& comparison) {
  if (!comparison) return {label, "not in the baseline"};
  Row row{label};
  for (const Change& change : comparison->seconds) {
    row.push_back(fmt::format("{:+.1f}% {}", 100 * change.share,
                              kVerdictNames.at(static_cast<std::size_t>(change.verdict))));
  }
  const auto memory = comparison->memory_share;
  row.push_back(memory ? fmt::format("{:+.1f}%", 100 * *memory) : "-");
  return row;
}

Row heading(Row before, const Row& after) {
  before.insert(before.end(), kFigureNames.begin(), kFigureNames.end());
  before.insert(before.end(), after.begin(), after.end());
  return before;
}

}  // namespace

std::string seconds_text(double seconds) {
  constexpr std::array kUnits{" us", " ms", " s"};
  return scaled(seconds * 1e6, kUnits);
}

std::string title_of(const Results& results) {
  const Subject& subject = results.subject;
  return subject.options.empty() ? subject.job : subject.job + " " + subject.options;
}

std::vector<TextTable> tables_of(const Results& results) {
  TextTable figures{
      fmt::format("Medians of {} ± half their range, on {}. W/P/T is workers/processes/threads.",
                  engine::count_text(results.repeats, "checked run", "checked runs"),
                  results.subject.machine),
      {heading({"setting", "W/P/T"}, {"memory", "throughput"})}};
  TextTable changes{fmt::format("Against {}:", results.baseline),
                    {heading({"setting"}, {"memory"})}};
  const std::vector<std::string> labels = results.labels();
  for (std::size_t i = 0; i < labels.size(); ++i) {
    figures.rows.push_back(figures_of(labels[i], results.measurements[i]));
    changes.rows.push_back(changes_of(labels[i], results.measurements[i].comparison));
  }
  if (results.baseline.empty()) return {figures};
  return {figures, changes};
}

std::string text_of(const Results& results) {
  std::string text = title_of(results) + '\n';
  for (const TextTable& table : tables_of(results)) {
    text += fmt::format("\n{}\n{}", table.caption, engine::aligned(table.rows));
  }
  if (!results.notes.empty()) text += '\n';
  for (const std::string& note : results.notes) text += note + '\n';
  return engine::harmless(text);
}

}  // namespace understudy::harness
