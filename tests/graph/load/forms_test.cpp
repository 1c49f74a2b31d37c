// Any graph, written in any form and split between any number of workers, loads as the same graph.

#include "tests/formats/bytes/packing.hpp"
#include "tests/graph/load/loaded.hpp"
#include "tests/kernels/kernel_threads.hpp"
#include "tests/support/temporary_folder.hpp"
#include "understudy/parameter.hpp"

namespace understudy::testing {
namespace {

using Texts = std::vector<std::string>;
using NamedEdges = std::set<std::tuple<std::string, std::string, double>>;

enum class Form { kNumbers, kTexts, kMatrixMarket, kDimacs, kMetis, kNumpy, kCount };

// A seeded graph with the vertices 1 to n, each with an edge, and a seeded way to write it.
class Writer {
 public:
  Writer(std::uint64_t seed, std::size_t edges)
      : random_(seed),
        form_(static_cast<Form>(seed % static_cast<int>(Form::kCount))),
        vertices_(2 + edges / 2) {
    while (edges_.size() < edges + vertices_ - 1) {
      const std::size_t high =
          edges_.size() + 1 < vertices_ ? edges_.size() + 2 : 2 + random_() % (vertices_ - 1);
      const double weight = static_cast<double>(random_() % 100) / 4;
      if (!edges_.emplace(std::pair(high, 1 + random_() % (high - 1)), weight).second) --edges;
    }
    for (std::size_t vertex = 0; vertex <= vertices_; ++vertex) ids_.push_back(make_id(vertex));
  }

  NamedEdges expected() const {
    NamedEdges named;
    for (const auto& [ends, weight] : edges_) {
      named.emplace(ids_[ends.first], ids_[ends.second], weight);
      if (form_ == Form::kMetis) named.emplace(ids_[ends.second], ids_[ends.first], weight);
    }
    return named;
  }

  /// Returns the path, and appends the plain bytes of the parts to `plain`.
  std::string write(const TemporaryFolder& folder, std::string& plain) {
    const Texts records = form_ == Form::kNumpy ? Texts{array()} : lines();
    const bool in_parts = random_() % 4 == 0;
    create_directory(folder / "parts");
    std::string text;
    for (std::size_t index = 0; index < records.size(); ++index) {
      text += records[index];
      if (index + 1 < records.size() &&
          (!in_parts || index < preamble_ || random_() % (records.size() / 3 + 1) != 0))
        continue;
      plain += text;
      std::string path = folder.write("parts/part-" + std::to_string(index), pack(text));
      if (!in_parts) return path;
      text = header_;
    }
    return folder / "parts";
  }

 private:
  std::string pick(const Texts& choices) { return choices[random_() % choices.size()]; }

  std::string make_id(std::size_t vertex) {
    const std::string number = std::to_string(vertex);
    if (form_ == Form::kTexts) {
      return pick({"v", "é", "A, b;", "say \"", "a\nb", "#", "=", "x\t", std::string(140, 'u')}) +
             "_" + number;
    }
    const bool any_number = form_ == Form::kNumbers || form_ == Form::kNumpy;
    return any_number && vertex != 0 ? pick({"", "-", "90000000000"}) + number : number;
  }

  std::string pack(std::string bytes) {
    const std::string encoding =
        form_ == Form::kNumpy ? "" : pick({"", "", "UTF-8", "UTF-16", "UTF-16BE", "UTF-32LE"});
    if (!encoding.empty())
      bytes = encoded((encoding == "UTF-16" ? "" : "\ufeff") + bytes, encoding.c_str());
    const std::size_t choice = random_() % 8;
    return choice < 5 ? std::array{gzip, zstd, lz4, bzip2, xz}[choice](bytes) : bytes;
  }

  std::string array() const {
    std::vector<std::int64_t> words;
    for (const auto& [ends, weight] : edges_) {
      words.insert(words.end(), {std::bit_cast<std::int64_t>(weight), std::stoll(ids_[ends.first]),
                                 std::stoll(ids_[ends.second])});
    }
    return npy("[('weight', '<f8'), ('from', '<i8'), ('to', '<i8')]",
               "(" + std::to_string(edges_.size()) + ",)", words);
  }

  Texts lines() {
    const std::string end = pick({"\n", "\r\n", "\r"});
    const std::string comment = form_ == Form::kDimacs ? "c \"1 2" : "% \"1 2";
    const Texts plain = form_ <= Form::kTexts   ? edge_list()
                        : form_ == Form::kMetis ? metis()
                                                : entries();
    Texts all;
    for (const std::string& line : plain) {
      const bool may_pad = all.size() >= preamble_ && random_() % 8 == 0;
      all.push_back(
          (may_pad ? (form_ == Form::kMetis ? comment : pick({comment, "", " "})) + end : "") +
          line + end);
    }
    if (!header_.empty()) header_ += end;
    if (random_() % 2 == 0) all.back().resize(all.back().size() - end.size());
    return all;
  }

  std::string cell(const std::string& text, const std::string& delimiter) {
    std::string quoted = "\"";
    for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
    const bool needs_quotes = text.find_first_of("\"\n#" + delimiter) != std::string::npos;
    const std::string padding = random_() % 10 == 0 ? " " : "";
    return padding + (needs_quotes || random_() % 10 == 0 ? quoted + '"' : text) + padding;
  }

  Texts edge_list() {
    const std::string delimiter =
        pick(form_ == Form::kTexts ? Texts{",", ";", "\t", "|"} : Texts{",", ";", "\t", "|", " "});
    const bool named = form_ == Form::kTexts || random_() % 2 == 0;
    Texts names{pick({"source", "FROM", "Src"}), pick({"target", "TO", "dst_id"}), "Weight",
                "note"};
    std::vector<std::size_t> order{0, 1, 2};
    if (random_() % 2 == 0) order.push_back(3);
    if (named) std::shuffle(order.begin(), order.end(), random_);
    const auto line = [&](const Texts& cells) {
      std::string text;
      for (const std::size_t column : order)
        text += (column == order[0] ? "" : delimiter) + cell(cells[column], delimiter);
      return text;
    };
    Texts all;
    if (named && random_() % 2 == 0) all = {"Export", ""};
    if (named) all.push_back(header_ = line(names));
    preamble_ = all.size();
    for (const auto& [ends, weight] : edges_) {
      std::string number = detail::to_text(weight);
      if (delimiter == ";") std::ranges::replace(number, '.', ',');
      all.push_back(line({ids_[ends.first], ids_[ends.second], number,
                          pick({"x", "NaN", "a b", delimiter == " " ? "y" : "p\n1 2\nq"})}));
    }
    return all;
  }

  Texts entries() {
    const bool dimacs = form_ == Form::kDimacs;
    const std::string sizes = std::to_string(vertices_) + " " + std::to_string(edges_.size());
    Texts all{dimacs ? "c roads" : "%%MatrixMarket matrix coordinate real general",
              (dimacs ? "p sp " : std::to_string(vertices_) + " ") + sizes};
    preamble_ = 1;
    for (const auto& [ends, weight] : edges_) {
      all.push_back((dimacs ? "a " : "") + ids_[ends.first] + pick({" ", " ", "\t "}) +
                    ids_[ends.second] + " " + detail::to_text(weight));
    }
    return all;
  }

  Texts metis() {
    const bool vertex_weights = random_() % 2 == 0;
    Texts all(vertices_ + 1, vertex_weights ? "7" : "");
    all[0] = std::to_string(vertices_) + " " + std::to_string(edges_.size()) +
             (vertex_weights ? " 011" : " 1");
    for (const auto& [ends, weight] : edges_) {
      all[ends.first] += " " + ids_[ends.second] + " " + detail::to_text(weight);
      all[ends.second] += " " + ids_[ends.first] + " " + detail::to_text(weight);
    }
    return all;
  }

  std::mt19937_64 random_;
  Form form_;
  std::size_t vertices_;
  std::map<std::pair<std::size_t, std::size_t>, double> edges_;
  Texts ids_;
  std::string header_;  ///< Which each part repeats.
  std::size_t preamble_ = 0;
};

NamedEdges edges_of(const Loaded& loaded) {
  NamedEdges named;
  for (const auto& [source, target, weight] : loaded.weighted_edges(true)) {
    const Partition& last = loaded.partitions.back();
    named.emplace(last.id_text(source), last.id_text(target), weight);
  }
  const detail::IdTexts texts = loaded.partitions[0].texts();
  for (std::int64_t id = detail::IdTexts::kFirst + 1; texts.has(id); ++id) {
    BOOST_TEST_REQUIRE((texts.of(id - 1) < texts.of(id)));
  }
  return named;
}

// With as many workers as the file has bytes, one share starts at each.
void check_form(std::uint64_t seed, std::size_t edges, int workers) {
  const TemporaryFolder folder;
  Writer writer(seed, edges);
  std::string plain;
  const GraphOptions options{.path = writer.write(folder, plain),
                             .setup = {.unpacked = folder / "run/unpacked"},
                             .needs = {.out_edges = true, .weights = true}};
  if (workers == 0) workers = static_cast<int>(plain.size());
  BOOST_TEST_INFO_SCOPE("seed " << seed << ", " << workers << " workers:\n"
                                << plain.substr(0, 500));
  Loaded loaded(workers, options);
  BOOST_TEST_REQUIRE((edges_of(loaded) == writer.expected()));
  if (workers < 10) check_reload(loaded, options);
}

BOOST_AUTO_TEST_SUITE(forms)

BOOST_AUTO_TEST_CASE(any_form_loads_and_reloads_with_any_number_of_workers) {
  for (int seed = 0; seed < 300; ++seed) check_form(seed, 2 + seed % 97, 1 + seed % 7);
}

BOOST_AUTO_TEST_CASE(any_form_may_be_split_at_every_byte) {
  for (int seed = 1000; seed < 1012; ++seed) check_form(seed, 2, 0);
}

BOOST_AUTO_TEST_CASE(any_form_of_many_pieces_loads_on_several_threads) {
  const KernelThreads threads(3);
  for (int seed = 2000; seed < 2006; ++seed) check_form(seed, 20'000, 1 + seed % 2);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::testing
