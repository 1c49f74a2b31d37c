#include "formats/graphs/id_reader.hpp"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "formats/bytes/encodings.hpp"

namespace understudy::engine {
namespace {

// Such as "007", "+7" or "7.0", while a double holds it exactly.
std::optional<std::int64_t> whole_value(std::string_view cell, const NumberStyle& style) {
  if (const auto count = parse_count(cell); count && *count <= INT64_MAX) return *count;
  if (const auto whole = parse_whole_float(cell)) return whole;
  const bool ambiguous = !style.given && groups_thousands(cell, '.');
  const std::optional<double> value = ambiguous ? std::nullopt : style.read(cell);
  if (!value || *value != std::trunc(*value) || std::abs(*value) >= 0x1p53) return std::nullopt;
  return static_cast<std::int64_t>(*value);
}

}  // namespace

IdReader::IdReader(const Content& content, Names names, NumberStyle numbers, bool lists_vertices)
    : content_(content),
      names_(std::move(names)),
      numbers_(numbers),
      lists_vertices_(lists_vertices) {
  for (const std::string& kind : names_.kinds) {
    if (content.options().bipartite && !is_utf8(kind))
      content.refuse("the name " + quoted_excerpt(kind) + " " + kNotUtf8);
  }
}

// The statistics must not depend on the rules, since the rules are derived from them.
std::optional<std::string> IdReader::check(const Ends& ends, std::string_view record,
                                           const IdRules& rules, EdgeBatch& batch) const {
  std::optional<std::string> fault;
  std::array<std::int64_t, 2> ids{};
  for (std::size_t end = 0; end < (lists_vertices_ ? 1 : 2); ++end) {
    const std::string_view cell = ends[end].bare();
    std::optional<std::int64_t> id = parse_id(cell);
    const IdKind kind = id ? IdKind::kNumber : kind_of_id(cell);
    batch.findings.statistics.count(end, kind);
    if (kind == IdKind::kWholeFloat) id = parse_whole_float(cell);
    if (!id) {
      batch.findings.first_text = std::min(batch.findings.first_text, content_.offset_of(record));
      if (content_.options().text_ids == false) id = whole_value(cell, numbers_);
    }
    if (!id && !fault && rules.is_stray(kind, end)) fault = why_stray(cell, end);
    if (!fault && rules.text) fault = check_text(ends[end].text, end);
    ids[end] = id.value_or(0);
  }
  batch.edges[batch.size] = {ids[0], ids[lists_vertices_ ? 0 : 1]};
  return fault;
}

void IdReader::add(const Ends& ends, const IdRules& rules, EdgeBatch& batch) const {
  for (std::size_t end = 0; rules.text && end < 2; ++end)
    batch.texts.push_back(text_of(ends[end], lists_vertices_ ? 0 : end, rules, batch));
  ++batch.size;
}

std::optional<std::string> IdReader::check_text(std::string_view id, std::size_t end) const {
  if (id.size() > kMostIdBytes) {
    return fmt::format("the id in {} is longer than the limit of {} bytes", names_.places[end],
                       kMostIdBytes);
  }
  const char* cause = id.find('\0') != kNowhere ? "holds a zero byte" : nullptr;
  if (cause == nullptr && !is_utf8(id)) cause = kNotUtf8;
  if (cause == nullptr) return std::nullopt;
  return fmt::format("{} in {} {}", quoted_excerpt(id), names_.places[end], cause);
}

std::string IdReader::why_stray(std::string_view cell, std::size_t end) const {
  const std::optional<std::int64_t> value = whole_value(cell, numbers_);
  std::string remedy = value ? fmt::format("--ids numbers if it means {}, or ", *value) : "";
  if (groups_thousands(cell, '.') || groups_thousands(cell, ','))
    remedy = "--ids numbers with --decimal point or comma if it is a number, or ";
  if (!is_utf8(cell)) remedy = "--encoding, such as CP1252, if it is padded, or ";
  return fmt::format(
      "{} in {} is not a whole number in plain digits, as other ids are; use {}--ids text if it is "
      "a name",
      quoted_excerpt(cell), names_.places[end], remedy);
}

std::string_view IdReader::text_of(const Field& field, std::size_t end, const IdRules& rules,
                                   EdgeBatch& batch) const {
  const ReadOptions& options = content_.options();
  const bool as_number =
      options.text_ids == false || (rules.digits_only[end] && parse_whole_float(field.bare()));
  const bool escaped = field.escape != 0 && field.text.find(field.escape) != kNowhere;
  if (!as_number && !escaped && !options.bipartite) return field.text;
  const IdEdge numbers = batch.edges[batch.size];
  return batch.rewritten.emplace_back(
      (options.bipartite ? names_.kinds[end] + ":" : "") +
      (as_number ? std::to_string(end == 0 ? numbers.source : numbers.target) : field.value()));
}

}  // namespace understudy::engine
