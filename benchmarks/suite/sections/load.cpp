// How long the Kronecker graph takes to load: with numbers and with text for ids, whole and as the
// first tenth of its lines. Loads of one graph must count the same vertices and edges.
#include "base/files/mapped_file.hpp"
#include "benchmarks/suite/suite.hpp"
#include "formats/text/text_lines.hpp"

namespace understudy::benchmarks {
namespace {

// The first of so many `parts` of the edges, with `prefix` before each id.
Path rewritten(const Path& original, std::size_t parts, std::string_view prefix,
               const char* extension) {
  return made_once(Path(original).replace_extension(extension), [&](std::ostream& file) {
    const engine::MappedFile input(original);
    std::string_view lines = input.text();
    if (parts > 1) lines = lines.substr(0, engine::next_line_start(lines, lines.size() / parts));
    while (!lines.empty()) {
      std::string_view line = engine::take_line(lines);
      const std::string_view source = engine::take_word(line);
      file << prefix << source << ' ' << prefix << engine::trim(line) << '\n';
    }
  });
}

}  // namespace

void measure_load(Suite& suite) {
  using Counts = std::optional<std::pair<double, double>>;
  Counts whole;
  Counts tenth;
  Counts of_baseline;  // Release 1.0 drops the self-loops.
  const auto load = [&](const char* name, const Path& path, Counts& counts,
                        const std::string& program = "") {
    const Run run{{"pagerank", path, "--iterations=0"}, {"--top=1"}, program};
    return Contender{name, [&suite, &counts, run] {
                       Reading reading = suite.runner.understudy(run);
                       const std::pair found(reading.at("/result/vertices"),
                                             reading.at("/result/edges"));
                       if (counts.value_or(found) != found)
                         throw std::runtime_error("two loads of a graph differ");
                       counts = found;
                       return reading;
                     }};
  };
  const Path kron = suite.inputs.kron().files().edges;
  const std::string& baseline = suite.settings.baseline;
  std::vector<Contender> loads{
      load("numbers", kron, whole),
      load("text ids", rewritten(kron, 1, "user_", ".text.el"), whole),
      load("numbers, a tenth", rewritten(kron, 10, "", ".tenth.el"), tenth),
      load("text ids, a tenth", rewritten(kron, 10, "user_", ".text-tenth.el"), tenth)};
  if (!baseline.empty()) loads.push_back(load("baseline", kron, of_baseline, baseline));

  const Comparison times = suite.compare("kron: seconds to load", {"load"}, loads);
  const auto score = [&](const std::string& over, const std::string& under) {
    suite.scores.score("load: " + over + " / " + under, times.ratio(over, under, "load"));
  };
  score("text ids", "numbers");
  score("numbers", "numbers, a tenth");
  score("text ids", "text ids, a tenth");
  if (!baseline.empty()) score("numbers", "baseline");
}

}  // namespace understudy::benchmarks
