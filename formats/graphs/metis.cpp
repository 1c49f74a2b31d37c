#include "formats/graphs/metis.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <bit>
#include <set>

#include "formats/bytes/compression.hpp"
#include "formats/text/cells.hpp"
#include "formats/text/text_lines.hpp"

namespace understudy::engine {
namespace {

constexpr std::size_t kMetisHeadBytes = std::size_t{64} << 10;
constexpr const char* kEdgeListHint = "; if this is an edge list, use --format edges";

bool is_comment(std::string_view line) { return trim(line).starts_with('%'); }

struct Header {
  std::string_view line;
  std::string_view body;
  std::uint64_t vertices = 0;
  std::uint64_t edges = 0;
  std::uint64_t vertex_numbers = 0;  ///< The size and weights before each vertex's neighbours.
  bool edge_weights = false;
};

std::optional<Header> read_header(std::string_view text) {
  std::string_view line;
  while (!text.empty() && (trim(line).empty() || is_comment(line))) line = take_line(text);
  std::vector<std::uint64_t> numbers;
  for (const std::string_view word : first_words(line, 5)) {
    const std::optional<std::uint64_t> number = parse_count(word);
    if (!number) return std::nullopt;
    numbers.push_back(*number);
  }
  if (numbers.size() < 2 || numbers.size() > 4) return std::nullopt;
  numbers.resize(4);
  const std::uint64_t format = numbers[2];
  if (format > 111 || format % 10 > 1 || format / 10 % 10 > 1 || numbers[3] > kMostLineBytes)
    return std::nullopt;
  const std::uint64_t weights = format / 10 % 10 * std::max<std::uint64_t>(numbers[3], 1);
  return Header{line, text, numbers[0], numbers[1], format / 100 + weights, format % 10 == 1};
}

class Metis final : public GraphReader {
 public:
  Metis(const Content& content, const GraphNeeds& needs, const Header& header)
      : GraphReader(content, needs), header_(header) {
    set_body(header.body);
    declare_undirected();
  }

  /// Throws InputError unless the header suits the job and the limits.
  void check_header() {
    declare_vertices(header_.vertices, header_.line);
    if (!weighted() || header_.edge_weights) return;
    content().refuse(header_.line,
                     "the job needs weights, but this METIS file has no edge weights");
  }

  std::uint64_t records_in(const Piece& piece) const override {
    std::uint64_t records = 0;
    for (std::string_view text = text_of(piece); !text.empty();)
      records += is_comment(take_line(text)) ? 0 : 1;
    return records;
  }

  // An editor may have dropped the line end of a last vertex that has no neighbours.
  bool has_its_lines(const Findings& findings) const {
    return findings.records + (header_.vertex_numbers == 0 ? 1 : 0) >= header_.vertices;
  }
  // Some programs count a self-loop as half an edge, as it is listed once.
  bool has_its_edges(const Findings& findings) const {
    return findings.edge_ends / 2 == header_.edges ||
           (findings.edge_ends + findings.self_loops) / 2 == header_.edges;
  }
  bool is_valid(const Findings& findings) const {
    return findings.bad == 0 && has_its_lines(findings) && has_its_edges(findings) &&
           findings.imbalance == 0;
  }

  void check_whole(const Findings& findings) const override {
    if (is_valid(findings)) return;
    if (findings.records < header_.vertices)
      check_count(findings.records, header_.vertices, "METIS vertices", header_.line);
    if (findings.imbalance == 0)
      check_count(findings.edge_ends / 2, header_.edges, "edges", header_.line);
    content().refuse(
        "a METIS file lists each edge at both of its ends, with one weight, but this "
        "one does not" +
        std::string(kEdgeListHint));
  }

  bool may_skip_records() const override { return false; }
  std::string describe() const override { return name_of(Format::kMetis); }

 private:
  void read(const Piece& piece, const GraphRules& /*rules*/, EdgeBatch& batch) const override {
    for (std::string_view text = text_of(piece); !text.empty();) {
      const std::string_view line = take_line(text);
      if (is_comment(line)) continue;
      if (auto fault =
              read_vertex(piece.records_before + ++batch.findings.records, trim(line), batch)) {
        batch.add_bad(content().offset_of(line), *fault + kEdgeListHint);
      }
    }
  }

  std::optional<std::string> read_vertex(std::uint64_t vertex, std::string_view line,
                                         EdgeBatch& batch) const {
    if (line.size() > kMostLineBytes) return kLineTooLong;
    if (vertex > header_.vertices) {
      if (line.empty()) return std::nullopt;
      return fmt::format("the METIS file declares {} vertices, but has more lines",
                         header_.vertices);
    }
    for (std::uint64_t number = 0; number < header_.vertex_numbers; ++number) {
      if (!parse_number(take_word(line))) return "a size or weight of this METIS vertex is missing";
    }
    while (!line.empty()) {
      const std::string_view word = take_word(line);
      const std::uint64_t neighbour = parse_count(word).value_or(0);
      if (neighbour == 0 || neighbour > header_.vertices) {
        return fmt::format("{} is outside the METIS file's vertices, 1 to {}", quoted_excerpt(word),
                           header_.vertices);
      }
      const std::string_view weight = header_.edge_weights ? take_word(line) : "1";
      if (weight.empty()) return "the last neighbour of this METIS vertex has no weight";
      double value = 0;
      const char* cause = weighted() ? accept_weight(parse_number(weight), value) : nullptr;
      if (cause != nullptr) return "the weight " + quoted_excerpt(weight) + " " + cause;
      add(vertex, neighbour, value, batch);
    }
    return std::nullopt;
  }

  // The two listings of an edge cancel in the imbalance, and the one at its lower end is kept.
  void add(std::uint64_t vertex, std::uint64_t neighbour, double weight, EdgeBatch& batch) const {
    const std::array<std::uint64_t, 3> edge{std::min(vertex, neighbour),
                                            std::max(vertex, neighbour),
                                            std::bit_cast<std::uint64_t>(weight)};
    const std::uint64_t hash = vertex == neighbour ? 0 : XXH3_64bits(edge.data(), sizeof edge);
    batch.findings.imbalance += vertex < neighbour ? hash : -hash;
    batch.findings.self_loops += vertex == neighbour ? 1 : 0;
    ++batch.findings.edge_ends;
    if (vertex > neighbour) return;
    if (weighted()) batch.weights[batch.size] = weight;
    batch.edges[batch.size++] = {static_cast<std::int64_t>(vertex),
                                 static_cast<std::int64_t>(neighbour)};
  }

  Header header_;
};

// Reads about `bytes` of the body, but stops soon after a bad line.
Findings try_as_metis(const Metis& reader, std::size_t bytes) {
  const Piece all = reader.body();
  Findings findings;
  EdgeBatch batch;
  for (Piece piece{all.begin, all.begin};
       piece.end < all.end && piece.end - all.begin < bytes && findings.bad == 0;) {
    piece = {piece.end,
             reader.record_start(all, std::min(piece.end + kMetisHeadBytes, all.end), {}),
             findings.records};
    reader.parse(reader.load(piece), {}, batch);
    findings.add(batch.findings);
  }
  return findings;
}

// The distinct word counts of the first non-empty lines.
std::set<std::size_t> first_widths(std::string_view text) {
  constexpr std::size_t kWidest = 64;
  std::set<std::size_t> widths;
  for (const std::size_t size = text.size();
       !text.empty() && size - text.size() < kMetisHeadBytes;) {
    const std::string_view line = take_line(text);
    if (!is_comment(line) && !trim(line).empty()) widths.insert(first_words(line, kWidest).size());
  }
  return widths;
}

}  // namespace

bool is_metis(const Content& content) {
  const std::optional<Header> header = read_header(content.bytes());
  if (!header || !content.options().columns.empty() || content.options().delimiter) return false;
  const std::string name = lower_case(without_compression_suffix(content.name()));
  const bool named = name.ends_with(".graph") || name.ends_with(".metis");
  const std::set<std::size_t> widths = first_widths(content.bytes());
  const bool like_edges = widths.size() == 1;
  if (named && !like_edges) return true;

  const Metis reader(content, {}, *header);
  const Findings head = try_as_metis(reader, kMetisHeadBytes);
  if (head.bad != 0) return false;
  if (named) return true;
  if (widths.size() > 2 || !content.is_whole()) return widths.size() > 2;
  if (header->edges == 0 || header->vertices > reader.body().size()) return false;
  reader.load_all();
  if (!reader.is_valid(try_as_metis(reader, kNowhere))) return false;
  if (!like_edges) return true;
  content.refuse("this may be a METIS file or an edge list; use --format metis or --format edges");
}

std::unique_ptr<GraphReader> make_metis_reader(const Content& content, const GraphNeeds& needs) {
  const std::optional<Header> header = read_header(content.bytes());
  if (!header) {
    content.refuse(
        "a METIS file starts with the numbers of vertices and edges, and optionally a format such "
        "as 001" +
        std::string(kEdgeListHint));
  }
  auto reader = std::make_unique<Metis>(content, needs, *header);
  reader->check_header();
  return reader;
}

}  // namespace understudy::engine
