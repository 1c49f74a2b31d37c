#include "formats/graphs/edge_list.hpp"

#include <fmt/core.h>

namespace understudy::engine {
namespace {

IdReader::Names names_of_ends(const EdgeDialect& dialect) {
  const auto [source, target] = dialect.columns.ends;
  IdReader::Names names{{dialect.column_words(source), dialect.column_words(target)}};
  const std::vector<std::string>& header = dialect.header;
  if (std::max(source, target) < header.size() && !header[source].empty() &&
      !header[target].empty() && header[source] != header[target]) {
    names.kinds = {header[source], header[target]};
  }
  return names;
}

// NetworkX writes "1 2 {'weight': 1.5, 'kind': 'road'}", and "np.float64(1.5)" for NumPy's numbers.
std::string_view weight_in_attributes(std::string_view attributes) {
  constexpr std::string_view kKey = "'weight':";
  const std::size_t key = attributes.find(kKey);
  std::string_view value = key == kNowhere ? "" : trim(attributes.substr(key + kKey.size()));
  if (value.starts_with("np.")) value.remove_prefix(value.find('(') + 1);
  return trim(value.substr(0, value.find_first_of(",)}")));
}

}  // namespace

EdgeList::EdgeList(const Content& content, const GraphNeeds& needs)
    : GraphReader(content, needs),
      declared_(read_edge_list_metadata(content)),
      dialect_(find_edge_dialect(content, needs.weights)),
      ids_(content, names_of_ends(dialect_), dialect_.numbers, false) {
  used_fields_ = 1 + std::max(std::ranges::max(dialect_.columns.ends),
                              needs.weights ? dialect_.columns.weight : 0);
  for (const std::size_t field : dialect_.columns.further)
    used_fields_ = std::max(used_fields_, field + 1);
  set_body(dialect_.body);
  if (!content.options().directed) find_type_column();
  if (declared_.undirected && !type_column_) declare_undirected();
  if (needs.undirected) type_column_.reset();
  if (!type_column_ && dialect_.columns.further.empty()) choose_fast_paths();
}

EdgeList::EdgeList(const Content& content, const EdgeList& edges)
    : GraphReader(content, {}), ids_(content, {{"column 1", "column 1"}}, {}, true) {
  dialect_.syntax = edges.dialect_.syntax;
  dialect_.ids_look_like_comments = edges.dialect_.ids_look_like_comments;
  dialect_.columns.ends = {0, 0};
  set_body(content.bytes());
}

// If the first edges are all undirected, so is the graph. Otherwise such an edge is read as two.
void EdgeList::find_type_column() {
  const std::optional<std::size_t> column = find_name(dialect_.header, "type");
  if (!column) return;
  std::size_t directed = 0;
  std::size_t undirected = 0;
  std::vector<Row> rows = first_rows(dialect_.body, dialect_.syntax);
  std::erase_if(rows, [&](const Row& row) {
    return row.may_be_comment || dialect_.is_header_of_part(row.text);
  });
  for (const Row& row : rows) {
    directed += lower_case(row.cell(*column)) == "directed" ? 1 : 0;
    undirected += lower_case(row.cell(*column)) == "undirected" ? 1 : 0;
  }
  if (directed + undirected == 0) return;
  type_column_ = column;
  if (undirected == rows.size()) declare_undirected();
}

bool EdgeList::says_undirected(Records& record) const {
  return *type_column_ < record.fields().size() &&
         lower_case(record.fields()[*type_column_].bare()) == "undirected";
}

void EdgeList::choose_fast_paths() {
  const EdgeColumns& columns = dialect_.columns;
  if (columns.ends[0] != 0 || columns.ends[1] != 1 || dialect_.syntax.tuples) return;
  if (weighted() && (columns.weight != 2 || dialect_.numbers.decimal_mark != '.')) return;
  const char delimiter = dialect_.syntax.delimiter;
  const bool weight_is_last = weighted() && delimiter == ',' && dialect_.width == 3;
  plain_numbers_ = {delimiter, weighted(), !weight_is_last};
  if (dialect_.syntax.comment_marks || content().options().bipartite) return;
  plain_words_ = {delimiter, weighted(), weighted() ? !weight_is_last : dialect_.text_follows_ids};
}

std::size_t EdgeList::record_start(const Piece& within, std::size_t offset,
                                   const GraphRules& rules) const {
  if (!rules.spans_lines) return GraphReader::record_start(within, offset, rules);
  if (offset > kSampleBytes) content().fetch_all();
  return within.begin + next_record_start(text_of(within), offset - within.begin, dialect_.syntax);
}

void EdgeList::check_whole(const Findings& findings) const {
  refuse_line_of_counts(content(), dialect_, findings.records);
  if (findings.records >= declared_.edges) return;
  check_count(findings.records, declared_.edges,
              "edges (--ignore-edge-count reads it all the same)", declared_.count_line);
}

std::string EdgeList::describe() const {
  const EdgeColumns& columns = dialect_.columns;
  const auto name = [&](std::size_t field) {
    const bool named = field < dialect_.header.size() && !dialect_.header[field].empty();
    return named ? quoted_excerpt(dialect_.header[field]) : "column " + std::to_string(field + 1);
  };
  return fmt::format("an edge list with {}, from {} to {}{}", dialect_.describe(),
                     name(columns.ends[0]), name(columns.ends[1]),
                     needs().weights ? ", weighted by " + name(columns.weight) : "");
}

void EdgeList::read(const Piece& piece, const GraphRules& rules, EdgeBatch& batch) const {
  Records records(text_of(piece), dialect_.syntax, content().bytes());
  std::size_t mirrored = 0;
  while (true) {
    if (rules.ids.text && plain_words_)
      records.skip_to(read_plain_words(records.rest(), rules.ids, batch));
    if (!rules.ids.text && plain_numbers_)
      records.skip_to(read_plain_numbers(records.rest(), batch));
    if (!records.next()) break;
    if (dialect_.is_header_of_part(records.text())) continue;
    const std::size_t before = batch.size;
    if (Fault fault = read_record(records, rules.ids, batch)) {
      batch.add_bad(content().offset_of(records.text()), std::move(*fault));
    } else if (type_column_ && batch.size != before && !declares_undirected() &&
               says_undirected(records)) {
      mirrored += batch.mirror_last(weighted()) ? 1 : 0;
    }
  }
  batch.findings.records = batch.size - mirrored + batch.findings.bad;
  batch.findings.open_quotes = records.met_open_quote() ? 1 : 0;
}

const char* EdgeList::read_plain_numbers(std::string_view text, EdgeBatch& batch) const {
  const std::size_t before = batch.size;
  const char* rest = parse_plain_lines(text.begin(), text.end(), *plain_numbers_, batch);
  for (const std::size_t end : {0, 1})
    batch.findings.statistics.count(end, IdKind::kNumber, batch.size - before);
  return rest;
}

const char* EdgeList::read_plain_words(std::string_view text, const IdRules& rules,
                                       EdgeBatch& batch) const {
  const std::string_view header = dialect_.header.empty() ? std::string_view() : dialect_.header[0];
  const char* at = text.begin();
  PlainWords words;
  while (const char* next = parse_plain_words(at, text.end(), *plain_words_, words)) {
    const std::array kinds{kind_of_id(words.ids[0]), kind_of_id(words.ids[1])};
    if (rules.is_stray(kinds[0], 0) || rules.is_stray(kinds[1], 1) ||
        std::ranges::count(kinds, IdKind::kWholeFloat) != 0 || at == dialect_.second_header ||
        words.ids[0] == header) {
      break;
    }
    for (const std::size_t end : {0, 1}) {
      batch.findings.statistics.count(end, kinds[end]);
      batch.texts.push_back(words.ids[end]);
    }
    if (batch.findings.first_text == kNoRecord &&
        kinds != std::array{IdKind::kNumber, IdKind::kNumber}) {
      batch.findings.first_text = content().offset_of(words.ids[0]);
    }
    if (weighted()) batch.weights[batch.size] = words.weight;
    ++batch.size;
    at = next;
  }
  return at;
}

EdgeList::Fault EdgeList::read_record(Records& record, const IdRules& rules,
                                      EdgeBatch& batch) const {
  if (record.may_be_comment() && !dialect_.ids_look_like_comments) {
    if (!rules.text || record.fields().size() != std::max(dialect_.width, used_fields_))
      return std::nullopt;
    return fmt::format("{} may be a comment or an edge; use --comment '{}' or --comment none",
                       quoted_excerpt(record.text()), trim(record.text()).front());
  }
  if (Fault fault = check_shape(record)) return fault;
  const IdReader::Ends ends{record.fields()[dialect_.columns.ends[0]],
                            record.fields()[dialect_.columns.ends[1]]};
  Fault fault = ids_.check(ends, record.text(), rules, batch);
  if (!fault && rules.text) fault = check_text(record);
  if (!fault && needs().weights) fault = read_weight(record, batch.weights[batch.size]);
  for (const std::size_t column : dialect_.columns.further) {
    double value = 0;
    if (!fault) fault = read_further(record, column, value);
  }
  if (content().options().wants_offsets) {
    batch.weights[batch.size] = static_cast<double>(content().offset_of(record.text()));
  }
  if (!fault && type_column_ && declares_undirected() && !says_undirected(record)) {
    fault = "the type of the first edges is undirected, but not that of " +
            quoted_excerpt(record.text()) +
            "; use --undirected or --directed for all, or move this edge to the top";
  }
  if (!fault) ids_.add(ends, rules, batch);
  return fault;
}

EdgeList::Fault EdgeList::check_shape(Records& record) const {
  if (Fault fault = record.fault(used_fields_)) return fault;
  const std::vector<Field>& fields = record.fields();
  bool repeats_header = !dialect_.header.empty() && !content().options().from_result;
  for (const std::size_t field : dialect_.columns.ends) {
    const std::string_view cell = field < fields.size() ? fields[field].bare() : "";
    if (cell.empty() || starts_with_spreadsheet_error(cell)) {
      return fmt::format("an endpoint is missing: {} is {} in {}", dialect_.column_words(field),
                         cell.empty() ? "empty" : quoted_excerpt(cell),
                         quoted_excerpt(record.text()));
    }
    repeats_header = repeats_header && field < dialect_.header.size() &&
                     cell == dialect_.header[field] && !is_number(cell);
  }
  if (!repeats_header && record.text().data() != dialect_.second_header) return std::nullopt;
  return quoted_excerpt(record.text()) +
         " looks like a repeated header; remove it, or use --no-header --ids text if it is an edge";
}

// An id with the delimiter in it, but no quotes, would be read as two.
EdgeList::Fault EdgeList::check_text(Records& record) const {
  const std::vector<Field>& fields = record.fields();
  const std::size_t after = std::ranges::max(dialect_.columns.ends) + 1;
  if (used_fields_ > after || needs().weights || dialect_.text_follows_ids ||
      fields.size() <= std::max(after, dialect_.width) || !content().options().columns.empty()) {
    return std::nullopt;
  }
  const std::string_view next = fields[after].bare();
  if (next.empty() || is_number(next) || next.starts_with('#') || next.starts_with('{'))
    return std::nullopt;
  return fmt::format(
      "{} has {} fields where other lines have {}; put an id that holds the delimiter in quotes, "
      "or use --delimiter, --columns or --format adjacency",
      quoted_excerpt(record.text()), fields.size(), std::max(after, dialect_.width));
}

EdgeList::Fault EdgeList::read_weight(Records& record, double& weight) const {
  const std::vector<Field>& fields = record.fields();
  const std::size_t column = dialect_.columns.weight;
  std::string_view cell = column < fields.size() ? fields[column].bare() : "";
  const bool attributes = cell.starts_with('{');
  if (attributes) cell = weight_in_attributes({cell.begin(), record.text().end()});
  if (cell.empty()) {
    return fmt::format("the job needs a weight in {}, but this line has none",
                       dialect_.column_words(column));
  }
  if (!attributes && dialect_.syntax.delimiter == ',' && column + 1 == dialect_.width &&
      fields.size() > dialect_.width && parse_count(cell.substr(cell.starts_with('-') ? 1 : 0)) &&
      is_number(fields[column + 1].bare())) {
    return fmt::format(
        "a comma may have cut the weight {} in two, since other lines end with the weight; write "
        "it without commas",
        quoted_excerpt(std::string_view(cell.begin(), fields[column + 1].text.end())));
  }
  const std::optional<double> number = dialect_.numbers.read(cell);
  const char* cause = accept_weight(number, weight);
  if (cause == nullptr) return std::nullopt;
  const char* ambiguous = number ? nullptr : dialect_.numbers.explain_ambiguity(cell);
  return fmt::format("the weight {} in {} {}", quoted_excerpt(cell), dialect_.column_words(column),
                     ambiguous != nullptr ? ambiguous : cause);
}

EdgeList::Fault EdgeList::read_further(Records& record, std::size_t column, double& value) const {
  const std::string_view cell =
      column < record.fields().size() ? record.fields()[column].bare() : "";
  std::optional<double> number = dialect_.cell_value(cell);
  if (!number) number = parse_time(cell);
  value = number.value_or(0);
  if (number) return std::nullopt;
  if (cell.empty()) return dialect_.column_words(column) + " is empty, but must hold a number";
  const char* ambiguous = dialect_.numbers.explain_ambiguity(cell);
  return fmt::format("{} in {} {}", quoted_excerpt(cell), dialect_.column_words(column),
                     ambiguous != nullptr
                         ? ambiguous
                         : "is neither a finite number nor a time like 2024-03-09T14:30:00Z");
}

void EdgeList::read_values(std::size_t offset, std::span<double> values) const {
  Records record(content().bytes().substr(offset), dialect_.syntax);
  bool is_good = record.next() && !(needs().weights && read_weight(record, values[0]));
  for (std::size_t at = 0; is_good && at < dialect_.columns.further.size(); ++at) {
    is_good = !read_further(record, dialect_.columns.further[at], values[1 + at]);
  }
  if (!is_good) content().refuse(kFileChanged);
}

}  // namespace understudy::engine
