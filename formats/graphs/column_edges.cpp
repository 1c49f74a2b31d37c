#include "formats/graphs/column_edges.hpp"

#include <fmt/core.h>

#include <cmath>
#include <set>

#include "formats/bytes/encodings.hpp"
#include "formats/text/text_lines.hpp"

namespace understudy::engine {
namespace {

// Its offsets count rows.
class ColumnEdges final : public GraphReader {
 public:
  ColumnEdges(const Content& content, const GraphNeeds& needs)
      : GraphReader(content, needs),
        source_(*content.columns()),
        schema_(source_.schema()),
        columns_(choose_typed_columns(content, needs.weights)) {
    std::set<std::size_t> fields(columns_.further.begin(), columns_.further.end());
    if (needs.weights) fields.insert(columns_.weight);
    for (const std::size_t field : fields) require_type(field, false);
    bool has_text = false;
    for (const std::size_t end : columns_.ends) {
      require_type(end, true);
      fields.insert(end);
      has_text = has_text || !schema_.fields[end].is_number();
    }
    fields_.assign(fields.begin(), fields.end());
    const ReadOptions& options = content.options();
    text_ids_ = options.text_ids.value_or(has_text) || options.bipartite;
    all_numbers_ = !has_text && !text_ids_;
    if (options.bipartite) name_sides();
    set_body(Piece{0, content.rows()});
    if (schema_.vertices != 0) declare_vertices(schema_.vertices, content.bytes().substr(0, 0));
  }

  std::size_t record_start(const Piece& /*within*/, std::size_t offset,
                           const GraphRules& /*rules*/) const override {
    return offset;
  }
  std::size_t most_edges(const Piece& piece) const override { return piece.size(); }
  std::size_t plain_bytes() const override { return body().size() * sizeof(IdEdge); }
  std::optional<GraphRules> known_rules() const override { return GraphRules{{text_ids_}}; }

  Piece load(const Piece& wanted) const override {
    const Piece window{wanted.begin, std::min(wanted.end, source_.window_end(wanted.begin))};
    blocks_ = source_.load(fields_, window.begin, window.end);
    return window;
  }
  void load_all() const override { blocks_ = source_.load(fields_, 0, body().end); }

  void read_values(std::size_t offset, std::span<double> values) const override {
    for_each_row(blocks_, offset, offset + 1, [&](const ColumnBlock& block, std::size_t at) {
      if (needs().weights) accept_weight(block.columns[columns_.weight].number(at), values[0]);
      for (std::size_t place = 0; place < columns_.further.size(); ++place)
        values[1 + place] = block.columns[columns_.further[place]].number(at);
    });
  }

  std::string describe() const override {
    const std::string weight =
        needs().weights ? ", weighted by " + schema_.column_words(columns_.weight) : "";
    return fmt::format("{}, from {} to {}{}", source_.kind(),
                       schema_.column_words(columns_.ends[0]),
                       schema_.column_words(columns_.ends[1]), weight);
  }

 private:
  using Fault = std::optional<std::string>;

  void require_type(std::size_t number, bool may_be_text) const {
    const ColumnField& field = schema_.fields[number];
    const bool fits =
        field.is_number() || field.type == (may_be_text ? ColumnType::kText : ColumnType::kTime);
    if (fits && field.width == 0) return;
    content().refuse(fmt::format("{} has the type {}, but must hold {}",
                                 schema_.column_words(number), excerpt(field.type_name),
                                 may_be_text ? "ids: integers or text" : "numbers"));
  }

  void name_sides() {
    sides_ = {schema_.fields[columns_.ends[0]].name, schema_.fields[columns_.ends[1]].name};
    if (sides_[0].empty() || sides_[1].empty() || sides_[0] == sides_[1])
      sides_ = {"source", "target"};
    for (std::string& side : sides_) side += ':';
  }

  void read(const Piece& piece, const GraphRules& /*rules*/, EdgeBatch& batch) const override {
    const bool only_ends = all_numbers_ && !weighted() && columns_.further.empty();
    for_each_row(blocks_, piece.begin, piece.end, [&](const ColumnBlock& block, std::size_t at) {
      if (only_ends && add_numbered_edge(block, at, batch)) return;
      if (Fault fault = read_edge(block, at, batch))
        batch.add_bad(block.first_row + at, std::move(*fault));
    });
    batch.findings.records = piece.size();
  }

  bool is_declared(std::int64_t id) const {
    return schema_.vertices == 0 || static_cast<std::uint64_t>(id) - 1 < schema_.vertices;
  }

  bool add_numbered_edge(const ColumnBlock& block, std::size_t at, EdgeBatch& batch) const {
    const ColumnValues& sources = block.columns[columns_.ends[0]];
    const ColumnValues& targets = block.columns[columns_.ends[1]];
    const std::optional<std::int64_t> source = sources.whole(at);
    const std::optional<std::int64_t> target = targets.whole(at);
    if (!source || !target || sources.is_null(at) || targets.is_null(at)) return false;
    if (!is_declared(*source) || !is_declared(*target)) return false;
    batch.edges[batch.size++] = {*source, *target};
    return true;
  }

  [[gnu::noinline]] Fault read_edge(const ColumnBlock& block, std::size_t at,
                                    EdgeBatch& batch) const {
    for (const std::size_t field : fields_) {
      if (block.columns[field].is_null(at)) return schema_.column_words(field) + " is null";
    }
    if (Fault fault = read_numbers(block, at, batch)) return fault;
    std::array<std::int64_t, 2> ids{};
    std::array<std::string_view, 2> texts;
    for (const std::size_t end : {0, 1}) {
      const ColumnValues& column = block.columns[columns_.ends[end]];
      const char* cause = text_ids_ ? read_text_id(column, at, sides_[end], batch, texts[end])
                                    : read_id(column, at, ids[end]);
      if (cause != nullptr) return describe_cell(block, columns_.ends[end], at, cause);
    }
    if (text_ids_) batch.texts.insert(batch.texts.end(), texts.begin(), texts.end());
    batch.edges[batch.size++] = {ids[0], ids[1]};
    return std::nullopt;
  }

  Fault read_numbers(const ColumnBlock& block, std::size_t at, EdgeBatch& batch) const {
    if (needs().weights) {
      const double weight = block.columns[columns_.weight].number(at);
      if (const char* cause = accept_weight(weight, batch.weights[batch.size]))
        return "the weight " + describe_cell(block, columns_.weight, at, cause);
    }
    for (const std::size_t field : columns_.further) {
      if (!std::isfinite(block.columns[field].number(at)))
        return describe_cell(block, field, at, "is not a finite number");
    }
    if (content().options().wants_offsets)
      batch.weights[batch.size] = static_cast<double>(block.first_row + at);
    return std::nullopt;
  }

  const char* read_id(const ColumnValues& column, std::size_t at, std::int64_t& id) const {
    const std::optional<std::int64_t> whole =
        column.type == ColumnType::kText ? parse_id(column.bytes(at)) : column.whole(at);
    if (!whole) {
      return "is no id: it must be a signed 64-bit integer that its type holds exactly, unless "
             "--ids text is given";
    }
    id = *whole;
    return is_declared(id) ? nullptr : "is not among the declared vertices";
  }

  const char* read_text_id(const ColumnValues& column, std::size_t at, const std::string& side,
                           EdgeBatch& batch, std::string_view& text) const {
    if (schema_.vertices != 0) return "must be read as a number, since the vertices are declared";
    const bool is_text = column.type == ColumnType::kText;
    if (!is_text && std::isnan(column.number(at))) return "is no id";
    text = is_text ? column.bytes(at) : batch.rewritten.emplace_back(column.text(at));
    if (text.empty()) return "is empty, so it is no id";
    if (text.size() > kMostIdBytes) return "is longer than the limit of 65536 bytes";
    if (text.find('\0') != kNowhere) return "holds a zero byte";
    if (!is_utf8(text)) return "is not UTF-8";
    if (!side.empty()) text = batch.rewritten.emplace_back(side + std::string(text));
    return nullptr;
  }

  std::string describe_cell(const ColumnBlock& block, std::size_t field, std::size_t at,
                            const char* cause) const {
    return fmt::format("{} in {} {}", quoted_excerpt(block.columns[field].text(at)),
                       schema_.column_words(field), cause);
  }

  ColumnSource& source_;
  const ColumnSchema& schema_;
  EdgeColumns columns_;
  std::vector<std::size_t> fields_;
  bool text_ids_ = false;
  bool all_numbers_ = false;
  std::array<std::string, 2> sides_;  ///< Before each id, under --bipartite.
  mutable std::span<const ColumnBlock> blocks_;
};

}  // namespace

EdgeColumns choose_typed_columns(const Content& content, bool weighted) {
  const ColumnSchema& schema = content.columns()->schema();
  const std::vector<std::string> names = schema.names();
  if (schema.fields.size() < 2) content.refuse("a list of edges needs two columns or more");
  EdgeColumns columns =
      choose_columns(content, names, schema.fields.size(), weighted, std::nullopt);
  if (weighted && columns.weight >= schema.fields.size())
    content.refuse("the job needs weights, but there is no column for them");
  const ColumnField& source = schema.fields[columns.ends[0]];
  const ColumnField& target = schema.fields[columns.ends[1]];
  if (content.options().columns.empty() && !content.options().bipartite && source.is_number() &&
      target.is_number() && name_two_kinds(source.name, target.name)) {
    content.refuse(fmt::format(
        "{} and {} name two kinds of vertex, whose numbers may overlap; use --bipartite to keep "
        "them apart, or name them with --columns if they are one kind",
        quoted_excerpt(source.name), quoted_excerpt(target.name)));
  }
  return columns;
}

std::unique_ptr<GraphReader> make_column_reader(const Content& content, const GraphNeeds& needs) {
  return std::make_unique<ColumnEdges>(content, needs);
}

}  // namespace understudy::engine
