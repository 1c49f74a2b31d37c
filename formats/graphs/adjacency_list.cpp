#include "formats/graphs/adjacency_list.hpp"

#include <utility>

#include "formats/text/dialect.hpp"

namespace understudy::engine {
namespace {

const IdReader::Names kListNames{{"the place of the vertex", "the list of neighbours"}};

// Takes "ann:" or "1:" off the line. The colon of a URL, as in "http://", stays in its id.
std::string_view take_vertex_with_colon(std::string_view& line) {
  const std::size_t colon = line.find(':');
  if (colon == kNowhere || colon == 0 || line.find_first_of("\t,;") < colon) return "";
  const std::string_view vertex = trim(line.substr(0, colon));
  const std::string_view rest = line.substr(colon + 1);
  if (!rest.empty() && !is_padding(rest[0]) && rest[0] != '[' && !parse_id(vertex)) return "";
  line = rest;
  return vertex;
}

// Strips the brackets or quotes that Python prints around a list, a set or a string.
std::string_view without_enclosing(std::string_view text, std::string_view opens,
                                   std::string_view closes) {
  const std::size_t kind = text.size() < 2 ? kNowhere : opens.find(text.front());
  return kind != kNowhere && text.back() == closes[kind] ? text.substr(1, text.size() - 2) : text;
}

}  // namespace

AdjacencyList::AdjacencyList(const Content& content, const GraphNeeds& needs, Wanted wanted)
    : GraphReader(content, needs),
      wanted_(wanted),
      syntax_{content.options().delimiter.value_or(kWhitespace), content.options().comment_marks,
              content.options().quotes},
      edge_ids_(content, kListNames, {}, false),
      vertex_ids_(content, kListNames, {}, true) {
  if (weighted()) content.refuse("the job needs weights, but an adjacency list has none");
  if (!content.options().columns.empty())
    content.refuse("an adjacency list has no --columns to choose");
  set_body(content.bytes());
  read_first_line();
}

void AdjacencyList::read_first_line() {
  Records record(content().bytes(), syntax_);
  while (record.next() && record.may_be_comment()) {
  }
  if (content().options().header == true) return set_body(record.rest());
  std::vector<Field> ids;
  if (content().options().header == false || split(record, ids) || ids.empty()) return;
  const auto is_id = [&](const Field& id) {
    return is_number(id.text) || find_word(record.rest(), id.text) != kNowhere;
  };
  if (std::ranges::any_of(ids, is_id)) return;
  content().refuse(record.text(),
                   "no value of " + quoted_excerpt(record.text()) +
                       " occurs again; add --header if it is a header, or --no-header");
}

void AdjacencyList::read(const Piece& piece, const GraphRules& rules, EdgeBatch& batch) const {
  std::vector<Field> ids;
  for (std::string_view text = text_of(piece); !text.empty();) {
    Records record(take_line(text), syntax_);
    if (!record.next() || (record.may_be_comment() && !rules.ids.text)) continue;
    Fault fault = split(record, ids);
    if (!fault && ids.size() == 1) {
      fault = vertex_ids_.check({ids[0], ids[0]}, record.text(), rules.ids, batch);
      if (!fault && wanted_ == Wanted::kLoneVertices)
        vertex_ids_.add({ids[0], ids[0]}, rules.ids, batch);
    }
    if (wanted_ == Wanted::kLoneVertices) continue;
    if (!fault) fault = read_edges(ids, record.text(), rules.ids, batch);
    ++batch.findings.records;
    if (fault) batch.add_bad(content().offset_of(record.text()), std::move(*fault));
  }
  // The reader of the edges counts every line.
  if (wanted_ == Wanted::kLoneVertices) batch.findings = {};
}

AdjacencyList::Fault AdjacencyList::split(Records& record, std::vector<Field>& ids) const {
  ids.clear();
  if (Fault fault = record.fault(kMostFields)) return fault;
  std::string_view line = trim(record.text());
  if (record.may_be_comment())
    return quoted_excerpt(line) +
           " may be a comment or a vertex; set --comment to its first character, or none";
  if (content().options().delimiter) {
    ids = record.fields();
    if (!ids.empty() && ids[0].escape == 0 && ids[0].text.ends_with(':'))
      ids[0].text.remove_suffix(1);
    if (ids.empty() || ids[0].bare().empty())
      return "the vertex is missing in " + quoted_excerpt(line);
    std::erase_if(ids, [](const Field& id) { return id.bare().empty(); });
    return std::nullopt;
  }
  const std::string_view marked = take_vertex_with_colon(line);
  if (!marked.empty()) ids.push_back({marked});
  if (marked.empty()) {
    ids.push_back({line.substr(0, line.find_first_of(" \t,;"))});
    line.remove_prefix(ids[0].text.size());
  }
  if (ids[0].text.empty()) return "the vertex is missing in " + quoted_excerpt(line);
  // In "New York,Boston" a space may be part of a name.
  const bool has_marks = trim(line).find_first_of(",;\t") != kNowhere;
  bool after_word = marked.empty() && line.starts_with(' ');
  const bool has_tab = line.starts_with('\t');
  line = trim(line.substr(line.starts_with(',') || line.starts_with(';') ? 1 : 0));
  if (line.find_first_not_of("0123456789 ,;[]\"") == kNowhere)
    line = without_enclosing(line, "\"", "\"");
  line = without_enclosing(line, "[{(", "]})");
  while (!line.empty()) {
    const std::size_t end = std::min(line.find_first_of(" \t,;"), line.size());
    const std::string_view id = without_enclosing(trim(line.substr(0, end)), "'", "'");
    if (!id.empty() && after_word && (has_marks || has_tab) && !is_number(id))
      return "a space in " + quoted_excerpt(record.text()) +
             " may be part of an id; use --delimiter";
    if (!id.empty()) ids.push_back({id});
    after_word = (after_word || !id.empty()) && line.substr(end).starts_with(' ');
    line.remove_prefix(std::min(end + 1, line.size()));
  }
  for (const Field& id : ids) {
    if (id.text.find_first_of("\"[]{}") == kNowhere && id.text != ":" && id.text != "->") continue;
    return quoted_excerpt(id.text) +
           " may not be an id; use --delimiter to read the fields as they are";
  }
  return std::nullopt;
}

AdjacencyList::Fault AdjacencyList::read_edges(const std::vector<Field>& ids, std::string_view line,
                                               const IdRules& rules, EdgeBatch& batch) const {
  const std::size_t before = batch.size;
  Fault first_fault;
  for (std::size_t index = 1; index < ids.size(); ++index) {
    Fault fault = edge_ids_.check({ids[0], ids[index]}, line, rules, batch);
    if (!fault) edge_ids_.add({ids[0], ids[index]}, rules, batch);
    if (!first_fault) first_fault = std::move(fault);
  }
  if (first_fault) batch.size = before;
  if (first_fault && rules.text) batch.texts.resize(2 * before);
  return first_fault;
}

}  // namespace understudy::engine
