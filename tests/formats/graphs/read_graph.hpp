// A graph's file, read in shares as workers would, but one after the other.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "formats/graphs/graph_files.hpp"
#include "understudy/parameter.hpp"

namespace understudy::testing {

using Options = std::map<std::string, std::string>;

inline std::string edges_of(const engine::EdgeBatch& batch, bool text_ids, bool weighted) {
  std::string text;
  for (std::size_t i = 0; i < batch.size; ++i) {
    if (text_ids) {
      text.append("'")
          .append(batch.texts[2 * i])
          .append("'>'")
          .append(batch.texts[2 * i + 1])
          .append("'");
    } else {
      text += std::to_string(batch.edges[i].source) + ">" + std::to_string(batch.edges[i].target);
    }
    text += weighted ? "=" + detail::to_text(batch.weights[i]) + " " : " ";
  }
  return text;
}

/// The edges as "1>2 3>4 ", "1>2=0.5 " or "'a'>'b' ", after "N vertices: " if the file declares
/// them and "undirected: " if it says so. Or else the error.
inline std::string read_graph(const engine::Source& source, std::optional<std::string_view> bytes,
                              const GraphNeeds& needs, std::size_t parts) {
  try {
    const engine::GraphFiles files(source, needs, bytes);
    const engine::GraphReader& reader = files.edges();
    std::string text;
    files.settle([&](const engine::GraphRules& rules) {
      text = reader.declares_undirected() ? "undirected: " : "";
      if (reader.declared_vertices() != 0)
        text += std::to_string(reader.declared_vertices()) + " vertices: ";
      const auto take = [&](const engine::EdgeBatch& batch) {
        text += edges_of(batch, rules.ids.text, needs.weights);
      };
      engine::GraphFindings findings;
      for (std::size_t part = 0; part < parts; ++part) {
        findings.edges.add(
            read_in_pieces(reader, share_of(reader, part, parts, rules), rules, take));
      }
      return findings;
    });
    return text;
  } catch (const InputError& error) {
    return error.what();
  }
}

}  // namespace understudy::testing
