#include "formats/source.hpp"

#include <fmt/core.h>

#include <array>
#include <cctype>

#include "formats/bytes/encodings.hpp"
#include "formats/text/cells.hpp"
#include "formats/text/text_lines.hpp"
#include "formats/writers/result_format.hpp"
#include "understudy/errors.hpp"

namespace understudy::engine {
namespace {

struct Given {
  const std::string& option;
  const std::string& text;

  [[noreturn]] void refuse(const char* wanted) const {
    throw InputError(fmt::format("{} needs {}, not {}", option, wanted, quoted_excerpt(text)));
  }

  bool is(std::initializer_list<std::string_view> words) const {
    return is_among(lower_case(text), words);
  }

  bool is_first_of(std::initializer_list<std::string_view> first,
                   std::initializer_list<std::string_view> second, const char* wanted) const {
    if (!is(first) && !is(second)) refuse(wanted);
    return is(first);
  }

  bool is_true() const { return is_first_of({"true"}, {"false"}, "true or false"); }
};

Format format_in(const Given& given) {
  if (given.is({"edges", "edgelist", "edge-list", "el", "wel", "csv", "tsv", "tuples"})) {
    return Format::kDelimited;
  }
  if (given.is({"mtx", "matrix-market", "matrixmarket"})) return Format::kMatrixMarket;
  if (given.is({"adjacency", "adjlist"})) return Format::kAdjacency;
  if (given.is({"metis"})) return Format::kMetis;
  if (given.is({"dimacs"})) return Format::kDimacs;
  if (given.is({"libsvm"})) return Format::kLibsvm;
  if (given.is({"npy"})) return Format::kNumpy;
  given.refuse("edges, csv, tsv, tuples, adjacency, mtx, metis, dimacs, libsvm or npy");
}

bool is_mark(unsigned char letter) { return std::ispunct(letter) != 0 && letter != '"'; }

char delimiter_in(const Given& given) {
  if (given.is({"tab", "\\t", "\t"})) return '\t';
  if (given.is({"blanks", "space", "whitespace", " "})) return kWhitespace;
  if (given.is({"comma"})) return ',';
  if (given.is({"semicolon"})) return ';';
  if (given.text.size() == 1 && is_mark(given.text[0]) && !given.is({".", "-", "+"})) {
    return given.text[0];
  }
  given.refuse("tab, blanks, or one character such as , ; | or :");
}

std::vector<std::string> columns_in(const Given& given) {
  std::vector<std::string> columns;
  for (std::size_t begin = 0, end = 0; end != kNowhere; begin = end + 1) {
    end = given.text.find(',', begin);
    const std::string column(trim(std::string_view(given.text).substr(begin, end - begin)));
    if (column.empty() || parse_id(column).value_or(1) < 1) {
      given.refuse("the names of columns, or their numbers from 1, as in 2,3");
    }
    columns.push_back(column);
  }
  return columns;
}

std::string comment_marks_in(const Given& given) {
  if (given.is({"none"})) return "";
  if (given.text.empty() || !std::ranges::all_of(given.text, is_mark) ||
      given.text.find_first_of("+-.") != kNowhere) {
    given.refuse("none, or the characters that start a comment, such as '#'");
  }
  return given.text;
}

ReadOptions::Allowance allowance_in(const Given& given) {
  if (const auto count = parse_count(given.text)) return {static_cast<double>(*count)};
  const std::string_view text = given.text;
  const double share =
      text.ends_with('%') ? parse_number(text.substr(0, text.size() - 1)).value_or(-1) : -1;
  if (share < 0 || share > 100) given.refuse("a number of records, or a share from 0% to 100%");
  return {share, true};
}

GraphNeeds::Repeats repeats_in(const Given& given) {
  if (given.is({"sum"})) return GraphNeeds::kSumOfWeights;
  if (given.is({"min"})) return GraphNeeds::kLeastWeight;
  if (given.is({"max"})) return GraphNeeds::kGreatestWeight;
  if (given.is({"keep"})) return GraphNeeds::kKeepRepeats;
  given.refuse("sum, min, max or keep");
}

// Nothing is left to infer about a file that a run wrote, but the user's own options still hold.
void set_form_of_result(ReadOptions& options, const Given& given) {
  const bool csv = given.is_first_of({"csv"}, {"tsv"}, "csv or tsv");
  options.from_result = true;
  options.format = options.format.value_or(Format::kDelimited);
  options.delimiter = options.delimiter.value_or(csv ? ',' : '\t');
  options.header = options.header.value_or(csv);
  options.comment_marks = options.comment_marks.value_or("");
  options.quotes = options.quotes.value_or(true);
}

void set_for_graph(ReadOptions& options, const Given& given) {
  const std::string& name = given.option;
  if (name == "--bipartite") options.bipartite = given.is_true();
  if (name == "--directed") options.directed = given.is_true();
  if (name == "--ignore-edge-count") options.ignore_edge_count = given.is_true();
  if (name == "--repeats") options.repeats = repeats_in(given);
  if (name == "--self-loops")
    options.self_loops = given.is_first_of({"keep"}, {"drop"}, "keep or drop");
}

void set(ReadOptions& options, const Given& given) {
  const std::string& name = given.option;
  set_for_graph(options, given);
  if (name == "--format") options.tuples = given.is({"tuples"});
  if (name == "--id") {
    if (given.text.empty()) given.refuse("the name of a column, its number from 1, or none");
    options.id = given.text == "none" ? "" : given.text;
  }
  if (name == "--format") options.format = format_in(given);
  if (name == "--format" && given.is({"tsv"}) && !options.delimiter) options.delimiter = '\t';
  if (name == "--delimiter") options.delimiter = delimiter_in(given);
  if (name == "--columns") options.columns = columns_in(given);
  if (name == "--comment") options.comment_marks = comment_marks_in(given);
  if (name == "--max-bad-records") options.bad_records = allowance_in(given);
  if (name == "--quotes") options.quotes = given.is_first_of({"on"}, {"off"}, "on or off");
  if (name == "--ids")
    options.text_ids = given.is_first_of({"text"}, {"numbers"}, "text or numbers");
  if (name == "--decimal") {
    const bool point = given.is_first_of({"point", "."}, {"comma", ","}, "point or comma");
    options.decimal_mark = point ? '.' : ',';
  }
  if (name == "--header" || name == "--no-header") {
    if (options.header) throw InputError("--header and --no-header exclude each other");
    options.header = given.is_true() == (name == "--header");
  }
  if (name == "--encoding") {
    if (given.text.empty() || given.text.find('/') != kNowhere)
      given.refuse("a name such as UTF-8");
    to_utf8(options.encoding = given.text, {});
  }
}

}  // namespace

const char* name_of(Format format) {
  constexpr std::array kNames{"delimited text",    "a Matrix Market file",    "a METIS file",
                              "a DIMACS file",     "a LIBSVM table",          "a NumPy array",
                              "an adjacency list", "a table of typed columns"};
  return kNames.at(static_cast<std::size_t>(format));
}

ReadOptions parse_read_options(const std::map<std::string, std::string>& texts) {
  ReadOptions options;
  for (const auto& [option, text] : texts) set(options, {option, text});
  if (const auto result = texts.find("--from-result"); result != texts.end())
    set_form_of_result(options, {result->first, result->second});
  return options;
}

void add_form_of_result(const std::string& path, detail::InputSetup& setup) {
  const ResultFormat format = result_format_for(path);
  if (format == ResultFormat::kCsv) setup.options.emplace("--from-result", "csv");
  if (format == ResultFormat::kTsv) setup.options.emplace("--from-result", "tsv");
}

Source make_source(const std::string& path, const detail::InputSetup& setup) {
  return {path,           parse_read_options(setup.options),
          setup.name,     setup.unpacked,
          setup.bad_list, setup.objects};
}

}  // namespace understudy::engine
