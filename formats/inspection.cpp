#include "formats/inspection.hpp"

#include <fmt/format.h>

#include <vector>

#include "base/words.hpp"
#include "formats/bytes/object_listing.hpp"
#include "formats/graphs/graph_files.hpp"
#include "formats/tables/table_reader.hpp"
#include "formats/text/dialect.hpp"
#include "formats/writers/aligned.hpp"
#include "storage/url.hpp"
#include "understudy/errors.hpp"

namespace understudy::engine {
namespace {

constexpr std::size_t kRowsShown = 5;
constexpr std::size_t kColumnsShown = 8;
constexpr const char* kRowIndent = "    ";

using Cells = std::vector<std::string>;

std::string show_edges(const GraphFiles& files) {
  const GraphReader& reader = files.edges();
  std::vector<Cells> rows;
  const auto outcome = files.settle([&](const GraphRules& rules) {
    rows = {reader.weighted() ? Cells{"source", "target", "weight"} : Cells{"source", "target"}};
    const auto show = [&](const EdgeBatch& batch) {
      for (std::size_t i = 0;
           batch.offset == reader.body().begin && i < std::min(batch.size, kRowsShown); ++i) {
        rows.push_back(rules.ids.text
                           ? Cells{excerpt(batch.texts[2 * i]), excerpt(batch.texts[2 * i + 1])}
                           : Cells{fmt::to_string(batch.edges[i].source),
                                   fmt::to_string(batch.edges[i].target)});
        if (reader.weighted()) rows.back().push_back(fmt::to_string(batch.weights[i]));
      }
    };
    GraphFindings findings{read_in_pieces(reader, reader.body(), rules, show)};
    if (const GraphReader* vertices = files.vertices()) {
      findings.vertices =
          read_in_pieces(*vertices, vertices->body(), rules, [](const EdgeBatch&) {});
    }
    return findings;
  });
  const Findings& findings = outcome.findings.edges;
  if (findings.records + reader.declared_vertices() + outcome.findings.vertices.records == 0) {
    reader.content().refuse(kEmptyGraph);
  }
  std::string facts = reader.declares_undirected() ? "undirected" : "directed";
  if (reader.declared_vertices() != 0)
    facts += fmt::format(", with the vertices 1 to {}", reader.declared_vertices());
  if (findings.bad != 0)
    facts += ", " + count_text(findings.bad, "bad record", "bad records") + " skipped";
  return fmt::format("{}; {}\n{}", facts, files.describe(outcome), aligned(rows, kRowIndent));
}

// Shows the weights too, if the file has any.
std::string show_graph(const Source& source, std::optional<std::string_view> bytes) {
  const auto show = [&](const GraphNeeds& needs) {
    return show_edges(GraphFiles(source, needs, bytes));
  };
  const std::string bare = show({});
  try {
    return show({.weights = true, .negative_weights = true});
  } catch (const InputError& error) {
    return bare + "  For a job that needs weights: " + error.what() + "\n";
  }
}

std::string show_table(const Content& content, std::string_view label) {
  const auto [table, form] = read_rows<double>(content, {std::string(label)}, 0, 1);
  const std::size_t columns = std::min(table.shape.columns, kColumnsShown);
  std::vector<Cells> rows(1 + std::min(table.shape.rows, kRowsShown));
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (!table.labels.empty())
      rows[row].push_back(row == 0 ? "label" : excerpt(table.labels[row - 1]));
    const std::size_t first = rows[row].size();
    for (std::size_t column = 0; column < columns; ++column) {
      rows[row].push_back(row == 0 ? excerpt(table.name(column)) : "0");
    }
    for (std::size_t at = 0; row != 0 && at < table.read()[row - 1].size(); ++at) {
      const auto cells = table.read()[row - 1];
      if (cells.column(at) < columns)
        rows[row][first + cells.column(at)] = fmt::to_string(cells.value(at));
    }
    if (columns < table.shape.columns) rows[row].emplace_back("...");
  }
  return fmt::format("{} of numbers; {}\n{}", count_text(table.shape.columns, "column", "columns"),
                     form, aligned(rows, kRowIndent));
}

std::string show_lines(std::string_view text) {
  std::string lines = "\nIts first lines:\n";
  for (std::size_t line = 0; line < kRowsShown && !text.empty(); ++line) {
    lines += "    " + excerpt(take_line(text)) + "\n";
  }
  return lines;
}

}  // namespace

Inspection inspect(Source source, std::optional<std::string_view> bytes, std::string_view label) {
  source.head_bytes = kInspectedBytes;
  if (is_url(source.path)) {
    std::vector<std::string> companions;
    if (const auto vertices = vertex_list_path(source.path)) companions.push_back(*vertices);
    source.objects = encode(list_objects(source.path, companions));
  }
  const Content content(source, bytes);
  Cells facts(content.packings().begin(), content.packings().end());
  if (const ColumnSource* columns = content.columns()) {
    facts.push_back(count_text(columns->schema().rows, "row", "rows"));
    if (!content.is_whole()) facts.push_back(fmt::format("going by the first {}", content.rows()));
  } else {
    facts.push_back(content.is_whole() ? count_text(content.bytes().size(), "byte", "bytes")
                                       : "going by its first 4 MiB");
  }
  Inspection inspection{fmt::format("{}: {}\n", content.name(), fmt::join(facts, ", "))};
  Cells refusals;
  const auto add = [&](const char* as, const auto& show) {
    try {
      inspection.text += fmt::format("\nAs a {}: {}", as, show());
    } catch (const InputError& error) {
      inspection.text +=
          fmt::format("\nAs a {}, it is refused: {}\n", as, refusals.emplace_back(error.what()));
    }
  };
  add("graph", [&] { return show_graph(source, bytes); });
  add("table", [&] { return show_table(content, label); });
  if (refusals.size() < 2) return inspection;
  if (content.is_text()) inspection.text += show_lines(content.bytes());
  inspection.refusal = refusals.front();
  return inspection;
}

}  // namespace understudy::engine
