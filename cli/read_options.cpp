#include "cli/read_options.hpp"

namespace understudy::engine {

std::vector<Option> reading_options() {
  constexpr const char* kOfReading = "Reading the input (each is told from the content by default)";
  return {
      {"--format", "FORMAT",
       "edges, csv, tsv, tuples, adjacency, mtx, metis, dimacs, libsvm or npy", kOfReading},
      {"--delimiter", "MARK", "tab, blanks, or one mark such as ';'", kOfReading},
      {"--header", "", "A line above the rows names the columns", kOfReading},
      {"--no-header", "", "The first line is a row", kOfReading},
      {"--columns", "A,B[,C...]",
       "Source, target and any weight, or a table's numbers; by name or from 1", kOfReading},
      {"--id", "COLUMN|none", "A table's column that names its rows, and is no feature",
       kOfReading},
      {"--ids", "numbers|text", "What a graph's ids are", kOfReading},
      {"--bipartite", "", "Sources and targets are different vertices, even with one id",
       kOfReading},
      {"--directed", "", "Edges lead one way, though the edge list says otherwise", kOfReading},
      {"--ignore-edge-count", "", "Read an edge list that has fewer edges than it declares",
       kOfReading},
      {"--repeats", "sum|min|max|keep", "What becomes of repeated edges (default: the job's rule)",
       kOfReading},
      {"--self-loops", "keep|drop", "What becomes of self-loops (default: the job's rule)",
       kOfReading},
      {"--decimal", "point|comma", "The decimal mark; the other may then mark thousands",
       kOfReading},
      {"--comment", "MARKS|none", "What a comment line starts with", kOfReading},
      {"--quotes", "on|off", "Whether quotes enclose fields", kOfReading},
      {"--encoding", "NAME", "One that iconv knows, such as CP1252 (default: UTF-8)", kOfReading},
      {"--from-result", "csv|tsv", "A run wrote the file, as is known of @NAME", kOfReading},
      {"--max-bad-records", "N|P%", "Skip up to this many bad lines, and list them (default: none)",
       kOfReading},
  };
}

std::map<std::string, std::string> given_texts(const std::vector<Option>& options,
                                               const Arguments& arguments) {
  std::map<std::string, std::string> texts;
  for (const Option& option : options) {
    if (const auto text = arguments.last(option.name)) texts[option.name] = *text;
  }
  return texts;
}

}  // namespace understudy::engine
