#include "benchmarks/suite/suite.hpp"

#include <fmt/core.h>

#include <cmath>
#include <stdexcept>

#include "benchmarks/measure.hpp"
#include "benchmarks/suite/contenders.hpp"

namespace understudy::benchmarks {
namespace {

struct Figures {
  void add(const Timing& timing) {
    load.add(timing.load);
    compute.add(timing.compute);
    whole.add(timing.whole);
  }

  Samples load;
  Samples compute;
  Samples whole;
};

void print_row(const char* name, const std::string& compute, const std::string& load = "",
               const std::string& whole = "") {
  fmt::print("{:28}{:26}{:26}{}\n", name, compute, load, whole);
}

void print_row(const char* name, const Figures& figures) {
  print_row(name, figures.compute.describe(), figures.load.describe(), figures.whole.describe());
}

void print_ratio(const char* name, const Samples& over, const Samples& under) {
  fmt::print("{:54}{:.2f}\n", name, over.median() / under.median());
}

}  // namespace

void compare_pagerank(const Settings& settings) {
  Contenders contenders(settings);
  const bool with_gapbs = !settings.pr_spmv.empty();
  const bool with_grape = !settings.grape.empty();
  Figures tolerant;
  Figures bare;
  Figures gapbs;
  Figures grape;
  Samples plain;
  for (int turn = 0; turn < settings.turns; ++turn) {
    plain.add(contenders.plain_loop("pagerank"));
    // Memory that was freed a moment ago is the cheapest to get, so each goes first by turns.
    if (turn % 2 == 1) bare.add(contenders.understudy({"--recovery", "off"}));
    tolerant.add(contenders.understudy({}));
    if (turn % 2 == 0) bare.add(contenders.understudy({"--recovery", "off"}));
    if (with_gapbs) gapbs.add(contenders.gapbs());
    if (with_grape) grape.add(contenders.grape());
  }
  print_row("", "compute", "load", "whole program");
  print_row("understudy", tolerant);
  print_row("understudy --recovery off", bare);
  if (with_gapbs) print_row("GAPBS pr_spmv", gapbs);
  if (with_grape) print_row("libgrape-lite", grape);
  print_row("plain loop", plain.describe());
  print_ratio("compute: plain loop / understudy", plain, tolerant.compute);
  if (with_gapbs) {
    print_ratio("compute: pr_spmv / understudy", gapbs.compute, tolerant.compute);
    print_ratio("whole program: pr_spmv / understudy", gapbs.whole, tolerant.whole);
  }
  if (with_grape)
    print_ratio("compute: libgrape-lite / understudy", grape.compute, tolerant.compute);
  print_ratio("compute: understudy / --recovery off", tolerant.compute, bare.compute);
  print_ratio("whole program: understudy / --recovery off", tolerant.whole, bare.whole);
}

void compare_jobs(const Settings& settings) {
  Contenders contenders(settings);
  const bool with_grape = !settings.grape.empty();
  fmt::print("{:10}{:28}{:8}{:28}{}\n", "compute", "understudy", "plain", "libgrape-lite", "ratio");
  double product = 1;
  for (const std::string& job : settings.jobs) {
    const double plain = contenders.plain_loop(job);
    Samples own;
    Samples grape;
    for (int turn = 0; turn < settings.turns; ++turn) {
      own.add(contenders.understudy({}).compute);
      if (with_grape) grape.add(contenders.grape().compute);
    }
    fmt::print("{:10}{:28}{:<8.3f}", job, own.describe(), plain);
    if (with_grape) {
      fmt::print("{:28}{:.2f}", grape.describe(), grape.median() / own.median());
      product *= grape.median() / own.median();
    }
    fmt::print("\n");
    std::fflush(stdout);
  }
  if (with_grape) {
    fmt::print("{:74}{:.2f}\n", "geometric mean",
               std::pow(product, 1.0 / static_cast<double>(settings.jobs.size())));
  }
}

void measure_recovery(const Settings& settings) {
  Contenders contenders(settings);
  contenders.plain_loop("pagerank");
  const std::string fault = fmt::format("kill:{}@{}", settings.cores - 1, settings.rounds / 2);
  Samples calm;
  Samples killed;
  Samples recovering;
  Samples beyond;
  for (int turn = 0; turn < settings.turns; ++turn) {
    const Timing without = contenders.understudy({});
    const Timing with = contenders.understudy({"--fault", fault});
    if (with.recoveries != 1) throw std::runtime_error("the kill did not lead to one recovery");
    // Loading comes before the kill, and would only add its noise to the difference.
    calm.add(without.whole - without.load);
    killed.add(with.whole - with.load);
    recovering.add(with.recovering);
    beyond.add(with.whole - with.load - (without.whole - without.load) - with.recovering);
  }
  fmt::print("{:44}{}\n", "from superstep 0 to the exit", calm.describe());
  fmt::print("{:44}{}\n", "the same with --fault " + fault, killed.describe());
  fmt::print("{:44}{}\n", "the killed worker's restore and replay", recovering.describe());
  fmt::print("{:44}{}\n", "delay beyond those", beyond.describe());
}

void measure_watching(const Settings& settings) {
  struct Way {
    const char* name;
    std::vector<std::string> options;
    std::string program;
    Samples whole;
    Samples ratio;
    Samples milliseconds;
  };
  std::vector<Way> ways{
      {"--no-registry", {"--no-registry"}},
      {"by default", {}},
      {"--name, --cache, --trace, --metrics",
       {"--name", "benchmark", "--cache", "--trace", "/dev/null", "--metrics", "0"}}};
  if (!settings.baseline.empty()) ways.insert(ways.begin(), Way{"baseline", {}, settings.baseline});
  Contenders contenders(settings);
  contenders.plain_loop("pagerank");
  for (std::size_t turn = 0; turn < static_cast<std::size_t>(settings.turns); ++turn) {
    std::vector<double> seconds(ways.size());
    for (std::size_t step = 0; step < ways.size(); ++step) {
      const std::size_t at = (turn + step) % ways.size();
      seconds[at] = contenders.understudy(ways[at].options, ways[at].program).whole;
    }
    for (std::size_t at = 0; at < ways.size(); ++at) {
      ways[at].whole.add(seconds[at]);
      ways[at].ratio.add(seconds[at] / seconds[0]);
      ways[at].milliseconds.add(1000 * (seconds[at] - seconds[0]));
    }
  }
  fmt::print("{:38}{:28}{:>18}{:>10}\n", "", "whole program", "against the first", "ms more");
  for (const Way& way : ways) {
    fmt::print("{:38}{:28}{:18.3f}{:10.1f}\n", way.name, way.whole.describe(), way.ratio.median(),
               way.milliseconds.median());
  }
}

}  // namespace understudy::benchmarks
