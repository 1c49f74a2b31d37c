#include "cli/read_options.hpp"

namespace understudy::engine {

std::vector<Option> reading_options() {
  constexpr const char* kOfReading = "Reading the input (each is told from the content by default)";
  return {
      {"--format", "FORMAT", "edges, csv, tsv, mtx, metis, dimacs, libsvm or npy", kOfReading},
      {"--delimiter", "MARK", "tab, blanks, or one mark such as ';'", kOfReading},
      {"--header", "", "A line above the rows names the columns", kOfReading},
      {"--no-header", "", "The first line is a row", kOfReading},
      {"--columns", "A,B[,C...]",
       "Source, target and any weight, or a table's numbers; by name or from 1", kOfReading},
      {"--ids", "numbers|text", "What a graph's ids are", kOfReading},
      {"--decimal", "point|comma", "The decimal mark; the other may then mark thousands",
       kOfReading},
      {"--comment", "MARKS|none", "What a comment line starts with", kOfReading},
      {"--quotes", "on|off", "Whether quotes enclose fields", kOfReading},
      {"--encoding", "NAME", "One that iconv knows, such as CP1251", kOfReading},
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
