#include "formats/graphs/edge_list_metadata.hpp"

#include "formats/text/text_lines.hpp"

namespace understudy::engine {
namespace {

// "% sym unweighted", and perhaps "% EDGES VERTICES VERTICES".
void read_konect(const Content& content, EdgeListMetadata& declared) {
  std::string_view text = content.bytes();
  const auto take_comment = [&] {
    declared.count_line = take_line(text);
    return first_words(declared.count_line.starts_with('%') ? declared.count_line.substr(1) : "",
                       4);
  };
  const std::vector<std::string_view> kind = take_comment();
  if (kind.empty() || !is_among(kind[0], {"sym", "asym", "bip"})) return;
  declared.undirected = kind[0] == "sym";
  if (kind[0] == "bip" && !content.options().bipartite && content.options().columns.empty()) {
    content.refuse(declared.count_line,
                   "the two sides of a bipartite KONECT graph use the same ids for different "
                   "vertices; use --bipartite to keep them apart, or --columns 1,2 to merge them");
  }
  const std::vector<std::string_view> counts = take_comment();
  if (counts.size() == 3) declared.edges = parse_count(counts[0]).value_or(0);
}

// "# Undirected graph: NAME" and "# Nodes: 7115 Edges: 103689".
void read_snap(std::string_view text, EdgeListMetadata& declared) {
  while (!text.empty()) {
    const std::string_view line = trim(take_line(text));
    if (line.empty()) continue;
    if (!line.starts_with('#')) return;
    const std::string lower = lower_case(trim(line.substr(1, 200)));
    const std::vector<std::string_view> words = first_words(lower, 4);
    if (lower.starts_with("undirected graph")) declared.undirected = true;
    if (words.size() < 4 || words[0] != "nodes:" || words[2] != "edges:") continue;
    declared.edges = parse_count(words[3]).value_or(0);
    declared.count_line = line;
  }
}

}  // namespace

EdgeListMetadata read_edge_list_metadata(const Content& content) {
  EdgeListMetadata declared;
  if (content.options().comment_marks == "") return declared;
  read_konect(content, declared);
  read_snap(content.bytes(), declared);
  if (content.options().directed) declared.undirected = false;
  if (content.options().ignore_edge_count) declared.edges = 0;
  return declared;
}

}  // namespace understudy::engine
