#include "formats/edge_list.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <initializer_list>

#include "formats/foreign_formats.hpp"
#include "formats/plain_lines.hpp"
#include "understudy/errors.hpp"

namespace understudy::engine {
namespace {

using Fields = std::vector<std::string_view>;

constexpr std::size_t kNowhere = std::string_view::npos;

// An old Mac file would otherwise be one long line, with one edge and many further columns.
bool has_bare_return(std::string_view line) { return line.find('\r') != kNowhere; }

// Moves `text` to its first line that is data, or an error.
void skip_to_data(std::string_view& text) {
  for (std::string_view rest = text; !rest.empty(); text = rest) {
    const std::string_view line = take_line(rest);
    if (!holds_no_data(line) || has_bare_return(line)) return;
  }
}

std::string_view first_line(std::string_view text) { return take_line(text); }

std::optional<std::size_t> find_name(const Fields& header,
                                     std::initializer_list<std::string_view> names) {
  for (std::size_t column = 0; column < header.size(); ++column) {
    std::string letters;
    for (const unsigned char character : header[column]) {
      if (std::isalpha(character) != 0) letters += static_cast<char>(std::tolower(character));
    }
    for (const std::string_view suffix : {"id", "node", "vertex"}) {
      if (letters.ends_with(suffix)) letters.resize(letters.size() - suffix.size());
    }
    if (std::ranges::find(names, letters) != names.end()) return column;
  }
  return std::nullopt;
}

bool is_header(const Fields& fields) {
  return std::ranges::all_of(fields, [](std::string_view field) {
    return field.empty() || std::string_view("+-.0123456789").find(field.front()) == kNowhere;
  });
}

std::string why_no_id(std::string_view field, std::size_t column) {
  if (field.empty())
    return fmt::format("column {} is empty, but must hold a vertex id", column + 1);
  const std::string_view digits = field.substr(field.starts_with('-') ? 1 : 0);
  const char* cause = "is not a whole number, and text is not read as a vertex id";
  if (!digits.empty() && digits.find_first_not_of("0123456789") == kNowhere) {
    cause = digits.starts_with('0') ? "has a leading zero, which a numeric vertex id would lose"
                                    : "is too large for a vertex id, a signed number of 64 bits";
  }
  return fmt::format("{} in column {} {}", quoted_excerpt(field), column + 1, cause);
}

}  // namespace

Columns parse_columns(std::string_view text) {
  Fields fields;
  std::vector<std::size_t> columns;
  split_fields(text, Delimiter::kComma, fields);
  for (const std::string_view field : fields) {
    if (const std::int64_t number = parse_id(field).value_or(0); number > 0) {
      columns.push_back(number - 1);
    }
  }
  if (columns.size() != fields.size() || columns.size() < 2 || columns.size() > 3 ||
      columns[0] == columns[1]) {
    throw InputError("--columns needs the numbers of two different columns, counted from 1 as in " +
                     fmt::format("2,3, not {}", quoted_excerpt(text)));
  }
  if (columns.size() == 2) return {columns[0], columns[1]};
  return {columns[0], columns[1], columns[2]};
}

std::optional<std::string> vertex_list_path(const std::string& path) {
  if (!path.ends_with(".e")) return std::nullopt;
  return path.substr(0, path.size() - 1) + "v";
}

EdgeList::EdgeList(const std::string& path, std::optional<Columns> columns, const GraphNeeds& needs)
    : file_(path),
      body_(without_byte_order_mark(file_.text())),
      columns_(columns.value_or(Columns{})),
      needs_(needs) {
  refuse_foreign_formats(path, body_);
  if (!columns) refuse_adjacency_lists(path, body_);
  read_comments();
  read_header(!columns);
  delimiter_ = guess_delimiter(first_line(body_));
}

// A KONECT file opens with a comment such as "% sym unweighted".
void EdgeList::read_comments() {
  const std::string_view line = first_line(body_);
  if (line.starts_with('%')) {
    Fields words;
    split_fields(line.substr(1), Delimiter::kBlanks, words);
    const std::string_view kind = words.empty() ? "" : words.front();
    undirected_ = kind == "sym";
    if (kind == "bip") {
      throw InputError(file_.path(), 1,
                       "the two sides of a bipartite KONECT graph use the same ids for different "
                       "vertices; renumber one side and remove this line");
    }
  }
  skip_to_data(body_);
}

// A header is text above numbers. Text above text is a first edge, and will be refused as one.
void EdgeList::read_header(bool may_name_columns) {
  std::string_view rest = body_;
  const std::string_view line = take_line(rest);
  skip_to_data(rest);
  const Delimiter delimiter = guess_delimiter(rest.empty() ? line : first_line(rest));
  Fields header;
  Fields below;
  if (!split_fields(line, delimiter, header) || !is_header(header) || has_bare_return(line)) return;
  split_fields(first_line(rest), delimiter, below);

  const auto source = find_name(header, {"source", "src", "from"});
  const auto target = find_name(header, {"target", "dst", "dest", "destination", "to"});
  if (!(source && target) && is_header(below)) return;
  body_ = rest;
  if (!columns_.weight) columns_.weight = find_name(header, {"weight"});
  if (!may_name_columns) return;
  if (source && target) {
    columns_.source = *source;
    columns_.target = *target;
    if (weighted() && !columns_.weight && header.size() > 3) {
      throw InputError(file_.path(), line_number(file_.text(), line.data()),
                       "the header names no weight; give three numbers with --columns");
    }
  } else if (const auto named = std::ranges::count_if(header, &std::string_view::size); named > 2) {
    throw InputError(file_.path(), line_number(file_.text(), line.data()),
                     "the header names no source and target; give their numbers with --columns");
  }
}

EdgeList::Parsed EdgeList::parse(std::string_view lines, IdEdge* edges, double* weights) const {
  const bool plain =
      columns_.source == 0 && columns_.target == 1 && (!weighted() || weight_column() == 2);
  const char* end = lines.data() + lines.size();
  IdEdge* next = edges;
  Fields fields;
  Parsed parsed;
  while (!parsed.bad_line) {
    if (plain) {
      lines = {weighted() ? parse_plain_lines(lines.data(), end, delimiter_, next, weights)
                          : parse_plain_lines(lines.data(), end, delimiter_, next),
               end};
    }
    if (lines.empty()) break;
    const std::string_view line = take_line(lines);
    if (parse_any_line(line, fields, next, weights)) parsed.bad_line = line.data() - body_.data();
  }
  parsed.edges = next - edges;
  return parsed;
}

std::optional<std::string> EdgeList::parse_any_line(std::string_view line, Fields& fields,
                                                    IdEdge*& edges, double*& weights) const {
  if (has_bare_return(line)) return "a carriage return stands alone; end the lines with LF or CRLF";
  if (holds_no_data(line)) return std::nullopt;
  if (!split_fields(line, delimiter_, fields)) return "a quoted field is not closed on this line";
  const std::size_t needed = std::max(columns_.source, columns_.target) + 1;
  if (fields.size() < needed) {
    return fmt::format("an edge needs {} columns, but {} has {}", needed, quoted_excerpt(line),
                       fields.size());
  }
  const std::optional<std::int64_t> source = parse_id(fields[columns_.source]);
  const std::optional<std::int64_t> target = parse_id(fields[columns_.target]);
  if (!source) return why_no_id(fields[columns_.source], columns_.source);
  if (!target) return why_no_id(fields[columns_.target], columns_.target);
  if (weighted()) {
    if (auto fault = parse_weight(fields, *weights)) return fault;
    ++weights;
  }
  *edges++ = {*source, *target};
  return std::nullopt;
}

std::size_t EdgeList::weight_column() const {
  return columns_.weight.value_or(std::max(columns_.source, columns_.target) + 1);
}

std::optional<std::string> EdgeList::parse_weight(const Fields& fields, double& weight) const {
  const std::size_t column = weight_column();
  if (column >= fields.size() || fields[column].empty()) {
    return fmt::format("the job needs a weight in column {}, but this line has none", column + 1);
  }
  std::string text(fields[column].substr(fields[column].starts_with('+') ? 1 : 0));
  // Spreadsheets part their columns with semicolons where the comma is the decimal mark.
  if (delimiter_ == Delimiter::kSemicolon) std::ranges::replace(text, ',', '.');
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), weight);
  const char* cause = nullptr;
  if (error != std::errc{} || end != text.data() + text.size() || !std::isfinite(weight)) {
    cause = "is not a finite number";
  } else if (weight < 0 && !needs_.negative_weights) {
    cause = "is negative, which this job does not allow";
  }
  if (weight == 0) weight = 0;  // The order of repeats must not decide between the two zeros.
  if (cause == nullptr) return std::nullopt;
  return fmt::format("the weight {} in column {} {}", quoted_excerpt(fields[column]), column + 1,
                     cause);
}

void EdgeList::refuse(std::size_t bad_line) const {
  const std::string_view line = first_line(body_.substr(bad_line));
  Fields fields;
  IdEdge edge{};
  IdEdge* place = &edge;
  double weight = 0;
  double* weight_place = &weight;
  throw InputError(file_.path(), line_number(file_.text(), line.data()),
                   parse_any_line(line, fields, place, weight_place)
                       .value_or("the file changed as it was read"));
}

}  // namespace understudy::engine
