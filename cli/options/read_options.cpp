#include "cli/options/read_options.hpp"

namespace understudy::engine {

std::vector<Option> reading_options() {
  std::vector<Option> options{
      {"--format", "FORMAT",
       "edges, csv, tsv, tuples, adjacency, mtx, metis, dimacs, libsvm or npy"},
      {"--delimiter", "MARK", "Field separator: tab, blanks (whitespace), or a character like ';'"},
      {"--header", "", "A line above the rows names the columns"},
      {"--no-header", "", "The first line is data"},
      {"--columns", "A,B[,C...]",
       "Source, target and weight columns, or a table's features; by name or number from 1"},
      {"--id", "COLUMN|none", "The table's column of row ids, which is not a feature"},
      {"--ids", "numbers|text", "The type of a graph's vertex ids"},
      {"--bipartite", "", "Treat sources and targets as different vertices, even with equal ids"},
      {"--directed", "", "Treat edges as directed, even if the edge list declares otherwise"},
      {"--ignore-edge-count", "", "Accept an edge list that has fewer edges than it declares"},
      {"--repeats", "sum|min|max|keep", "Merge or keep repeated edges (default: the job's rule)"},
      {"--self-loops", "keep|drop", "Keep or drop self-loops (default: the job's rule)"},
      {"--decimal", "point|comma", "The decimal mark; the other one may then separate thousands"},
      {"--comment", "MARKS|none", "The characters that start a comment line"},
      {"--quotes", "on|off", "Whether quotes enclose fields"},
      {"--encoding", "NAME", "Any encoding that iconv knows, such as CP1252 (default: UTF-8)"},
      {"--from-result", "csv|tsv", "The file is the result of an earlier run (implied by @NAME)"},
      {"--max-bad-records", "N|P%",
       "Skip up to this many bad lines, and list them (default: none)"},
  };
  for (Option& option : options) option.group = "Reading the input (detected by default)";
  return options;
}

std::map<std::string, std::string> given_reading_options(const Arguments& arguments) {
  std::map<std::string, std::string> texts;
  for (const Option& option : reading_options()) {
    if (const auto text = arguments.last(option.name)) texts[option.name] = *text;
  }
  return texts;
}

}  // namespace understudy::engine
