#include "formats/edge_list.hpp"

#include <fmt/core.h>

#include <cmath>

#include "formats/encodings.hpp"

namespace understudy::engine {
namespace {

// Such as "007", "+7" or "7.0", while a double holds it exactly.
std::optional<std::int64_t> whole_value(std::string_view cell, const NumberStyle& style) {
  if (const auto count = parse_count(cell); count && *count <= INT64_MAX) return *count;
  const bool doubtful = !style.given && groups_thousands(cell, '.');
  const std::optional<double> value = doubtful ? std::nullopt : style.read(cell);
  if (!value || *value != std::trunc(*value) || std::abs(*value) >= 0x1p53) return std::nullopt;
  return static_cast<std::int64_t>(*value);
}

bool is_stray(IdKind kind, const IdRules& rules, std::size_t end) {
  return kind != IdKind::kNumber &&
         (!rules.text || (kind != IdKind::kCode && rules.digits_only[end]));
}

std::string_view id_text(const Field& field, EdgeBatch& batch) {
  const bool recoded = !is_utf8(field.text);
  if (!recoded && (field.escape == 0 || field.text.find(field.escape) == kNowhere))
    return field.text;
  batch.findings.recoded_ids += recoded ? 1 : 0;
  return batch.rewritten.emplace_back(field.value());
}

}  // namespace

EdgeList::EdgeList(const Content& content, const GraphNeeds& needs) : GraphReader(content, needs) {
  if (!content.options().format) read_konect_comments();
  dialect_ = find_edge_dialect(content, weighted());
  used_fields_ = 1 + std::max(std::ranges::max(dialect_.columns.ends),
                              weighted() ? dialect_.columns.weight : 0);
  set_body(dialect_.body);
  choose_fast_paths();
}

EdgeList::EdgeList(const Content& content, const EdgeList& edges) : GraphReader(content, {}) {
  dialect_.syntax = edges.dialect_.syntax;
  dialect_.ids_look_like_comments = edges.dialect_.ids_look_like_comments;
  dialect_.columns.ends = {0, 0};
  set_body(content.bytes());
}

// A KONECT file opens with "% sym unweighted", and perhaps "% EDGES VERTICES VERTICES".
void EdgeList::read_konect_comments() {
  std::string_view text = content().bytes();
  const auto take_comment = [&] {
    count_line_ = take_line(text);
    return first_words(count_line_.starts_with('%') ? count_line_.substr(1) : "", 4);
  };
  const std::vector<std::string_view> kind = take_comment();
  if (kind.empty() || !is_among(kind[0], {"sym", "asym", "bip"})) return;
  if (kind[0] == "sym") declare_undirected();
  if (kind[0] == "bip") {
    content().refuse(count_line_,
                     "the two sides of a bipartite KONECT graph use the same ids for different "
                     "vertices; renumber one side and give --format edges");
  }
  const std::vector<std::string_view> counts = take_comment();
  if (counts.size() == 3) declared_edges_ = parse_count(counts[0]).value_or(0);
}

std::uint64_t EdgeList::edges_in_comment() const {
  constexpr std::string_view kLabel = " Edges: ";
  for (std::string_view text = content().bytes(); text.starts_with('#');) {
    std::string_view line = take_line(text);
    if (!line.starts_with("# Nodes: ") || line.find(kLabel) == kNowhere) continue;
    line.remove_prefix(line.find(kLabel) + kLabel.size());
    return parse_count(take_word(line)).value_or(0);
  }
  return 0;
}

std::string_view EdgeList::edge_like_header(std::uint64_t records) const {
  const HeaderDoubts& doubts = dialect_.doubts;
  return doubts.is_text || doubts.edges_below == records - 1 ? doubts.line : "";
}

void EdgeList::choose_fast_paths() {
  const EdgeColumns& columns = dialect_.columns;
  if (columns.ends[0] != 0 || columns.ends[1] != 1) return;
  if (weighted() && (columns.weight != 2 || dialect_.numbers.decimal_mark != '.')) return;
  const char delimiter = dialect_.syntax.delimiter;
  const bool weight_is_last = weighted() && delimiter == ',' && dialect_.width == 3;
  plain_numbers_ = {delimiter, weighted(), !weight_is_last};
  if (dialect_.syntax.comment_marks) return;
  plain_words_ = {delimiter, weighted(), weighted() ? !weight_is_last : dialect_.text_follows_ids};
}

std::size_t EdgeList::record_start(const Piece& within, std::size_t offset,
                                   const GraphRules& rules) const {
  if (!rules.spans_lines) return GraphReader::record_start(within, offset, rules);
  return within.begin + next_record_start(text_of(within), offset - within.begin, dialect_.syntax);
}

void EdgeList::check_whole(const Findings& findings) const {
  if (findings.records >= declared_edges_) return;
  check_count(findings.records, declared_edges_, "edges (--format edges overlooks this count)",
              count_line_);
}

std::string EdgeList::describe() const {
  const EdgeColumns& columns = dialect_.columns;
  const auto name = [&](std::size_t field) {
    const bool named = field < dialect_.header.size() && !dialect_.header[field].empty();
    return named ? quoted_excerpt(dialect_.header[field]) : "column " + std::to_string(field + 1);
  };
  return fmt::format("an edge list with {}, from {} to {}{}", dialect_.describe(),
                     name(columns.ends[0]), name(columns.ends[1]),
                     weighted() ? ", weighted by " + name(columns.weight) : "");
}

void EdgeList::read(const Piece& piece, const GraphRules& rules, EdgeBatch& batch) const {
  Records records(text_of(piece), dialect_.syntax, content().bytes());
  while (true) {
    if (rules.ids.text && plain_words_)
      records.skip_to(read_plain_words(records.rest(), rules.ids, batch));
    if (!rules.ids.text && plain_numbers_)
      records.skip_to(read_plain_numbers(records.rest(), batch));
    if (!records.next()) break;
    if (dialect_.is_header_of_part(records.text())) continue;
    if (Fault fault = read_record(records, rules.ids, batch)) {
      batch.add_bad(content().offset_of(records.text()), std::move(*fault));
    }
  }
  batch.findings.records = batch.size + batch.findings.bad;
  batch.findings.open_quotes = records.met_open_quote() ? 1 : 0;
}

const char* EdgeList::read_plain_numbers(std::string_view text, EdgeBatch& batch) const {
  const std::size_t before = batch.size;
  const char* rest = parse_plain_lines(text.begin(), text.end(), *plain_numbers_, batch);
  for (const std::size_t end : {0, 1})
    batch.findings.census.count(end, IdKind::kNumber, batch.size - before);
  return rest;
}

const char* EdgeList::read_plain_words(std::string_view text, const IdRules& rules,
                                       EdgeBatch& batch) const {
  const std::string_view header = dialect_.header.empty() ? std::string_view() : dialect_.header[0];
  const char* at = text.begin();
  PlainWords words;
  while (const char* next = parse_plain_words(at, text.end(), *plain_words_, words)) {
    const std::array kinds{kind_of_id(words.ids[0]), kind_of_id(words.ids[1])};
    if (is_stray(kinds[0], rules, 0) || is_stray(kinds[1], rules, 1) ||
        at == dialect_.second_header || words.ids[0] == header) {
      break;
    }
    for (const std::size_t end : {0, 1}) {
      batch.findings.census.count(end, kinds[end]);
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

// What is counted in the census must not depend on the rules, since they are made from it.
EdgeList::Fault EdgeList::read_record(Records& record, const IdRules& rules,
                                      EdgeBatch& batch) const {
  if (record.may_be_comment() && !dialect_.ids_look_like_comments) {
    if (!rules.text || record.fields().size() != std::max(dialect_.width, used_fields_))
      return std::nullopt;
    return fmt::format("{} may be a comment or an edge; give --comment '{}' or --comment none",
                       quoted_excerpt(record.text()), trim(record.text()).front());
  }
  Fault fault = check_shape(record);
  if (!fault) fault = read_ids(record, rules, batch);
  if (!fault && rules.text) fault = check_text(record);
  if (!fault && weighted()) fault = read_weight(record.fields(), batch.weights[batch.size]);
  if (fault && record.text().data() == dialect_.doubts.short_first_row)
    *fault += "; give --header if it holds counts, or is a title above a header";
  if (fault) return fault;
  for (std::size_t end = 0; rules.text && end < 2; ++end) {
    batch.texts.push_back(id_text(record.fields()[dialect_.columns.ends[end]], batch));
  }
  ++batch.size;
  return std::nullopt;
}

EdgeList::Fault EdgeList::check_shape(Records& record) const {
  if (Fault fault = record.fault(used_fields_)) return fault;
  const std::vector<Field>& fields = record.fields();
  bool repeats_header = !dialect_.header.empty();
  for (const std::size_t field : dialect_.columns.ends) {
    const std::string_view cell = field < fields.size() ? fields[field].bare() : "";
    if (cell.empty() || starts_with_spreadsheet_error(cell)) {
      return fmt::format("an endpoint is missing: {} is {} in {}", dialect_.column_words(field),
                         cell.empty() ? "empty" : quoted_excerpt(cell),
                         quoted_excerpt(record.text()));
    }
    if (cell.size() > kMostIdBytes) {
      return fmt::format("the id in {} is longer than the limit of {} bytes",
                         dialect_.column_words(field), kMostIdBytes);
    }
    repeats_header = repeats_header && field < dialect_.header.size() &&
                     cell == dialect_.header[field] && !is_number(cell);
  }
  if (!repeats_header && record.text().data() != dialect_.second_header) return std::nullopt;
  return quoted_excerpt(record.text()) +
         " looks like a repeated header; remove it, or give --no-header --ids text if it is an "
         "edge";
}

// An id with the delimiter in it, but no quotes, would be read as two.
EdgeList::Fault EdgeList::check_text(Records& record) const {
  const std::vector<Field>& fields = record.fields();
  for (const std::size_t field : dialect_.columns.ends) {
    if (fields[field].text.find('\0') == kNowhere) continue;
    return fmt::format("{} in {} holds a zero byte", quoted_excerpt(fields[field].text),
                       dialect_.column_words(field));
  }
  const std::size_t after = std::ranges::max(dialect_.columns.ends) + 1;
  if (weighted() || dialect_.text_follows_ids || fields.size() <= std::max(after, dialect_.width) ||
      !content().options().columns.empty()) {
    return std::nullopt;
  }
  const std::string_view next = fields[after].bare();
  if (next.empty() || is_number(next) || next.starts_with('#') || next.starts_with('{'))
    return std::nullopt;
  return fmt::format(
      "{} has {} fields where other lines have {}; put an id that holds the delimiter "
      "in quotes, or give --delimiter or --columns",
      quoted_excerpt(record.text()), fields.size(), std::max(after, dialect_.width));
}

EdgeList::Fault EdgeList::read_ids(Records& record, const IdRules& rules, EdgeBatch& batch) const {
  Fault fault;
  std::array<std::int64_t, 2> ids{};
  for (const std::size_t end : {0, 1}) {
    const std::string_view cell = record.fields()[dialect_.columns.ends[end]].bare();
    std::optional<std::int64_t> id = parse_id(cell);
    const IdKind kind = id ? IdKind::kNumber : kind_of_id(cell);
    if (end == 0 || used_fields_ > 1) batch.findings.census.count(end, kind);
    if (!id) {
      batch.findings.first_text =
          std::min(batch.findings.first_text, content().offset_of(record.text()));
      if (content().options().text_ids == false) id = whole_value(cell, dialect_.numbers);
    }
    // A list of vertices has only a source.
    if (!id && !fault && is_stray(kind, rules, used_fields_ > 1 ? end : 0))
      fault = why_stray(cell, end);
    ids[end] = id.value_or(0);
  }
  if (!fault) batch.edges[batch.size] = {ids[0], ids[1]};
  return fault;
}

std::string EdgeList::why_stray(std::string_view cell, std::size_t end) const {
  const std::optional<std::int64_t> value = whole_value(cell, dialect_.numbers);
  return fmt::format(
      "{} in {} is not a whole number in plain digits, as other ids are; give {}--ids text if it "
      "is a name",
      quoted_excerpt(cell), dialect_.column_words(dialect_.columns.ends[end]),
      value ? fmt::format("--ids numbers if it means {}, or ", *value) : "");
}

EdgeList::Fault EdgeList::read_weight(const std::vector<Field>& fields, double& weight) const {
  const std::size_t column = dialect_.columns.weight;
  if (column >= fields.size() || fields[column].bare().empty()) {
    return fmt::format("the job needs a weight in {}, but this line has none",
                       dialect_.column_words(column));
  }
  const std::string_view cell = fields[column].bare();
  if (dialect_.syntax.delimiter == ',' && column + 1 == dialect_.width &&
      fields.size() > dialect_.width && parse_count(cell.substr(cell.starts_with('-') ? 1 : 0)) &&
      is_number(fields[column + 1].bare())) {
    return fmt::format(
        "a comma may have cut the weight {} in two, for other lines end with it; "
        "write it with a point alone",
        quoted_excerpt(std::string_view(cell.begin(), fields[column + 1].text.end())));
  }
  const std::optional<double> number = dialect_.numbers.read(cell);
  const char* cause = accept_weight(number, weight);
  if (cause == nullptr) return std::nullopt;
  const char* doubt = number ? nullptr : dialect_.numbers.doubt_about(cell);
  return fmt::format("the weight {} in {} {}", quoted_excerpt(cell), dialect_.column_words(column),
                     doubt != nullptr ? doubt : cause);
}

}  // namespace understudy::engine
