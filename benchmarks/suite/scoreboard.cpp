#include "benchmarks/suite/scoreboard.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <utility>

#include "formats/writers/aligned.hpp"

namespace understudy::benchmarks {
namespace {

using Json = nlohmann::ordered_json;

const std::string& first_missing(const Figure& left, const Figure& right) {
  return left.missing.empty() ? right.missing : left.missing;
}

// Three digits, with no exponent.
std::string brief(double value) {
  const double magnitude = std::isnormal(value) ? std::floor(std::log10(std::abs(value))) : 2;
  return fmt::format("{:.{}f}", value, std::clamp(2 - static_cast<int>(magnitude), 0, 6));
}

std::string spread(const Samples& samples) {
  if (samples.sorted().size() == 1) return brief(samples.median());
  return fmt::format("{} ({} to {})", brief(samples.median()), brief(samples.least()),
                     brief(samples.most()));
}

void print_table(const std::vector<Words>& rows) {
  fmt::print("{}", engine::aligned(rows, "  "));
  std::fflush(stdout);
}

}  // namespace

Figure operator/(const Figure& over, const Figure& under) {
  return {over.value / under.value, first_missing(over, under)};
}

Figure geometric_mean(std::span<const Figure> figures) {
  Figure mean{1};
  for (const Figure& figure : figures) {
    mean = {mean.value * std::pow(figure.value, 1 / static_cast<double>(figures.size())),
            first_missing(mean, figure)};
  }
  return mean;
}

Figure Comparison::operator()(const std::string& contender, const std::string& figure) const {
  const auto entry = std::ranges::find(entries_, contender, &Entry::name);
  if (entry == entries_.end()) throw std::logic_error(contender + " has no part in " + title_);
  if (!entry->missing.empty()) return {.missing = entry->missing};
  return {entry->figures.at(figure).median()};
}

void Comparison::print(const Words& columns) const {
  std::vector<Words> rows{{""}};
  rows[0].insert(rows[0].end(), columns.begin(), columns.end());
  for (const Entry& entry : entries_) {
    Words& row = rows.emplace_back(Words{entry.name});
    if (!entry.missing.empty()) {
      row.push_back("not measured: " + entry.missing);
      continue;
    }
    for (const std::string& column : columns) {
      row.push_back(entry.figures.contains(column) ? spread(entry.figures.at(column)) : "");
    }
  }
  print_table(rows);
}

Comparison Scoreboard::compare(const std::string& title, const Words& columns,
                               const std::vector<Contender>& contenders, int turns) {
  fmt::print("\n{}\n", title);
  std::fflush(stdout);
  Comparison comparison;
  comparison.title_ = title;
  std::vector<std::size_t> order;
  for (const Contender& contender : contenders) {
    if (contender.missing.empty()) order.push_back(comparison.entries_.size());
    comparison.entries_.push_back({contender.name, contender.missing});
  }
  for (int turn = 0; turn < turns; ++turn) {
    for (const std::size_t at : order) {
      std::map<std::string, Samples>& figures = comparison.entries_[at].figures;
      const auto compute = figures.find("compute");
      if (compute != figures.end() && compute->second.least() >= contenders[at].enough_seconds) {
        continue;
      }
      const Reading reading = contenders[at].run();
      for (const std::string& column : columns) {
        if (reading.contains(column)) figures[column].add(reading.at(column));
      }
    }
    // Memory that was freed a moment ago is the cheapest to get, so none always follows the same.
    std::ranges::reverse(order);
  }
  comparison.print(columns);
  return comparisons_.emplace_back(std::move(comparison));
}

void Scoreboard::score(std::string what, Figure figure, Target target) {
  if (figure.missing.empty() && !(std::isfinite(figure.value) && figure.value > 0)) {
    figure = {.missing = "too short to time"};
  }
  scores_.push_back({std::move(what), std::move(figure), target});
}

std::string Scoreboard::Score::target_text() const {
  if (target.kind == Target::kNone) return "";
  const char* relation = target.kind == Target::kAbove     ? "above"
                         : target.kind == Target::kAtLeast ? "at least"
                                                           : "at most";
  return fmt::format("{} {:.3g}", relation, target.bound);
}

std::string Scoreboard::Score::verdict() const {
  if (!figure.missing.empty()) return "not measured";
  if (target.kind == Target::kNone) return "reported";
  if (figure.value == target.bound) return target.kind == Target::kAbove ? "not met" : "met";
  return (figure.value < target.bound) == (target.kind == Target::kAtMost) ? "met" : "not met";
}

void Scoreboard::print_scores() const {
  std::vector<Words> rows{{"what", "measured", "target", ""}};
  std::map<std::string, int> counts;
  for (const Score& score : scores_) {
    const std::string& missing = score.figure.missing;
    rows.push_back({score.what, missing.empty() ? brief(score.figure.value) : "",
                    score.target_text(),
                    score.verdict() + (missing.empty() ? "" : ": " + missing)});
    ++counts[score.verdict()];
  }
  fmt::print("\nTargets, from the medians. A / B is a ratio of times, unless a unit is given.\n");
  print_table(rows);
  fmt::print("\n{} met, {} not met, {} not measured\n", counts["met"], counts["not met"],
             counts["not measured"]);
}

void Scoreboard::write_json(const std::string& path) const {
  Json all{{"comparisons", Json::array()}, {"targets", Json::array()}};
  for (const Comparison& comparison : comparisons_) {
    Json contenders;
    for (const Comparison::Entry& entry : comparison.entries_) {
      if (!entry.missing.empty()) contenders[entry.name]["missing"] = entry.missing;
      for (const auto& [name, samples] : entry.figures) {
        contenders[entry.name][name] = {{"median", samples.median()},
                                        {"least", samples.least()},
                                        {"most", samples.most()},
                                        {"turns", samples.sorted().size()}};
      }
    }
    all["comparisons"].push_back({{"title", comparison.title_}, {"contenders", contenders}});
  }
  for (const Score& score : scores_) {
    all["targets"].push_back({{"what", score.what},
                              {"measured", score.figure.value},
                              {"target", score.target_text()},
                              {"verdict", score.verdict()},
                              {"missing", score.figure.missing}});
  }
  std::ofstream file(path);
  if (!(file << all.dump(2) << std::endl)) throw std::runtime_error("cannot write " + path);
}

}  // namespace understudy::benchmarks
