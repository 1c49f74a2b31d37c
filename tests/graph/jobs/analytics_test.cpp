// The jobs that are built on the graph toolkit, against serial references.
#include "jobs/betweenness.hpp"
#include "jobs/bfs.hpp"
#include "jobs/communities.hpp"
#include "jobs/kcore.hpp"
#include "jobs/pagerank.hpp"
#include "jobs/scc.hpp"
#include "jobs/sssp.hpp"
#include "tests/graph/engine_run.hpp"
#include "tests/graph/jobs/plain_analytics.hpp"
#include "tests/support/temporary_folder.hpp"
#include "understudy/check.hpp"

namespace understudy::testing {
namespace analytics_support {

using Values = std::vector<double>;

/// Cycles of three, each with an edge to the next. Ids are shuffled, so every worker has some of
/// all.
ListedEdges chain_of_cycles(int cycles, int seed) {
  std::vector<std::int64_t> id(3 * cycles);
  std::iota(id.begin(), id.end(), 0);
  std::shuffle(id.begin(), id.end(), std::mt19937(seed));
  ListedEdges edges;
  for (int v = 0; v < 3 * cycles; v += 3) {
    edges.insert(edges.end(), {{id[v], id[v + 1]}, {id[v + 1], id[v + 2]}, {id[v + 2], id[v]}});
    if (v > 0) edges.emplace_back(id[v - 1], id[v]);
  }
  return edges;
}

std::vector<ListedEdges> shapes() {
  ListedEdges star;
  for (int leaf = 0; leaf < 60; ++leaf)
    star.push_back(leaf % 2 == 0 ? std::pair(31, 2 * leaf) : std::pair(2 * leaf, 31));
  ListedEdges disconnected{{900, 900}, {901, 902}};
  for (int copy = 0; copy < 4; ++copy) {
    for (const auto& [a, b] : random_edges(copy, 12, 30, Ids::kDense))
      disconnected.emplace_back(4 * a + copy, 4 * b + copy);
  }
  std::vector<ListedEdges> all{
      {{5, 7}, {7, 5}}, star, grid(150, 1), chain_of_cycles(50, 1), disconnected};
  for (const int seed : {1, 2, 3, 5, 6, 8, 9}) all.push_back(graph_of_seed(seed));
  return all;
}

struct Analytics : TemporaryFolder {
  /// Weights are whole numbers from `least`, so that many paths tie.
  void use(const ListedEdges& listed, int least = 1) {
    edges = listed;
    weights.clear();
    std::string text = "source target weight\n";
    for (const auto& [source, target] : edges) {
      const auto weight = least + weights.size() * 7 % 11 % 4;
      weights.push_back(static_cast<double>(weight));
      text += std::to_string(source) + " " + std::to_string(target) + " " + std::to_string(weight) +
              "\n";
    }
    file = write("graph.txt", text);
  }

  template <class Visit>
  void for_each_shape(const Visit& visit, int least_weight = 1) {
    for (int number = 0; const ListedEdges& shape : shapes()) {
      BOOST_TEST_INFO_SCOPE("shape " << number);
      use(shape, least_weight);
      visit(number++);
    }
  }

  PlainAnalytics plain(const GraphNeeds& needs) const { return {edges, weights, needs}; }

  /// It checks that other numbers of workers and threads give the same bytes.
  template <class GraphJob>
  RunResult on_any_workers(const std::string& options) const {
    RunResult alone = good_run<GraphJob>(file, options + " --workers 1 --threads 1");
    for (const char* layout : {" --workers 2 --threads 3", " --workers 5"}) {
      const RunResult shared = good_run<GraphJob>(file, options + layout);
      BOOST_TEST((shared.output == alone.output && shared.results == alone.results),
                 options << layout);
    }
    return alone;
  }

  template <class GraphJob>
  void expect_communities(const std::string& options, const PlainAnalytics& graph,
                          double resolution) const {
    const RunResult result = on_any_workers<GraphJob>(options);
    const Values community = numbers_of(result);
    double count = 0;  // They are numbered in the order of their least members.
    for (const double label : community) count += label == count ? 1 : 0;
    BOOST_TEST(result.results.at("communities") == count);
    BOOST_TEST(std::ranges::max(community) + 1 == count);
    const double modularity = graph.modularity(community, resolution);
    BOOST_TEST(std::abs(result.results.at("modularity") - modularity) < 1e-12);
    const double serial = graph.modularity(graph.louvain(resolution), resolution);
    BOOST_TEST(modularity >= serial - 0.02 * std::abs(serial) - 1e-12);
    if constexpr (std::is_same_v<GraphJob, Leiden>) BOOST_TEST(graph.has_connected(community));
  }

  ListedEdges edges;
  Values weights;
  std::string file;
};

bool are_close(const Values& found, const Values& expected) {
  return std::ranges::equal(found, expected,
                            [](double a, double b) { return std::abs(a - b) <= 1e-12 * b; });
}

// Each parent lies on a shortest path, and following parents ends at the source.
void expect_tree(const RunResult& result, const PlainAnalytics& graph, std::size_t source) {
  const Values distance = graph.distances(source);
  BOOST_TEST((numbers_of(result) == distance));
  const Words parents = cells_of(result, 2);
  for (std::size_t first = 0; first < distance.size(); ++first) {
    BOOST_TEST_REQUIRE(parents[first].empty() == (first == source || distance[first] == HUGE_VAL));
    std::size_t hops = 0;
    for (std::size_t v = first; !parents[v].empty() && hops <= distance.size(); ++hops) {
      const std::size_t parent = graph.place_of(std::stoll(parents[v]));
      if (hops == 0) BOOST_TEST(distance[parent] + graph.out[parent].at(v) == distance[v]);
      v = parent;
    }
    BOOST_TEST(hops < distance.size());
  }
}

}  // namespace analytics_support

BOOST_FIXTURE_TEST_SUITE(analytics, analytics_support::Analytics)

using analytics_support::are_close;
using analytics_support::chain_of_cycles;
using analytics_support::expect_tree;

BOOST_AUTO_TEST_CASE(strong_components_and_cores_agree_with_their_definitions) {
  for_each_shape([&](int /*number*/) {
    std::vector<std::int64_t> labels;
    const RunResult strong = on_any_workers<Scc>("");
    for (const std::string& cell : cells_of(strong, 1)) labels.push_back(std::stoll(cell));
    BOOST_TEST((labels == plain({}).strong_components()));
    BOOST_TEST(strong.results.at("components") == std::set(labels.begin(), labels.end()).size());
    const std::vector<double> cores = plain({.undirected = true}).cores();
    BOOST_TEST((numbers_of(on_any_workers<KCore>("")) == cores));
    BOOST_TEST((numbers_of(good_run<KCore>(file, "--self-loops keep")) == cores));
  });
}

BOOST_AUTO_TEST_CASE(a_long_chain_of_cycles_takes_few_supersteps) {
  use(chain_of_cycles(4000, 2));
  const RunResult result = good_run<Scc>(file, "--workers 2");
  BOOST_TEST(result.results.at("components") == 4000);
  BOOST_TEST(result.supersteps < 20);
}

BOOST_AUTO_TEST_CASE(betweenness_agrees_with_serial_brandes) {
  for_each_shape([&](int number) {
    for (const bool weighted : {false, true}) {
      const bool undirected = (number % 2 == 0) == weighted;
      const std::string options =
          std::string(weighted ? "--weighted" : "") + (undirected ? " --undirected" : "");
      BOOST_TEST(are_close(numbers_of(on_any_workers<Betweenness>(options)),
                           plain({.undirected = undirected, .weights = weighted}).betweenness()),
                 options);
    }
  });
}

// Between the ends of this chain of diamonds there are 2^2200 shortest paths.
BOOST_AUTO_TEST_CASE(a_sample_is_scaled_up_and_counts_more_paths_than_a_double_holds) {
  ListedEdges diamonds;
  for (int v = 0; v < 3 * 2200; v += 3)
    diamonds.insert(diamonds.end(), {{v, v + 1}, {v, v + 2}, {v + 1, v + 3}, {v + 2, v + 3}});
  use(diamonds);
  const auto scores = numbers_of(on_any_workers<Betweenness>("--undirected --samples 1 --seed 3"));
  // The source is among the few vertices that no path from it passes through.
  const PlainAnalytics graph = plain({.undirected = true});
  bool matches_a_source = false;
  for (std::size_t source = 0; source < scores.size(); ++source) {
    if (scores[source] != 0) continue;
    auto expected = graph.dependencies(source);
    for (double& value : expected) value *= static_cast<double>(scores.size()) / 2;
    matches_a_source = matches_a_source || are_close(scores, expected);
  }
  BOOST_TEST(matches_a_source);
}

BOOST_AUTO_TEST_CASE(betweenness_takes_rounded_lengths_as_equal_and_refuses_useless_weights) {
  file = write("graph.txt", "1 2 0.1\n2 3 0.2\n1 3 0.3\n");
  BOOST_TEST(good_run<Betweenness>(file, "--weighted").output == "1\t0\n2\t0.5\n3\t0\n");
  for (const auto& [weight, cause] : {std::pair("0", "from 2 to 3 has the weight 0"),
                                      {"1e-30", "too small"},
                                      {"1e308", "overflow"}}) {
    const RunResult result = try_run<Betweenness>(
        write("graph.txt", std::string("1 2 1\n2 3 ") + weight + "\n"), "--weighted");
    BOOST_TEST(
        (result.status == RunResult::Status::kRefused && boost::contains(result.error, cause)),
        result.error);
  }
}

BOOST_AUTO_TEST_CASE(communities_match_serial_louvain_and_do_not_depend_on_the_workers) {
  for_each_shape([&](int number) {
    const bool weighted = number % 2 == 1;
    const double resolution = number % 3 == 2 ? 1.5 : 1;
    const std::string options = "--restarts 3 --iterations 3 --resolution " +
                                std::to_string(resolution) + (weighted ? " --weighted" : "");
    const PlainAnalytics graph = plain({.undirected = true,
                                        .weights = weighted,
                                        .self_loops = true,
                                        .repeats = GraphNeeds::kSumOfWeights});
    expect_communities<Leiden>(options, graph, resolution);
    expect_communities<Louvain>(options, graph, resolution);
  });
}

// Large enough for several threads, and for a contraction in several rounds.
BOOST_AUTO_TEST_CASE(fractional_weights_on_a_large_graph_change_no_byte_with_the_workers) {
  edges = random_edges(4, 30'000, 330'000, Ids::kDense);
  for (std::size_t line = 0; line < edges.size(); ++line) weights.push_back(weight_on_line(line));
  file = write("graph.txt", as_weighted_text(edges));
  const RunResult result = on_any_workers<Leiden>("--weighted --iterations 1");
  const PlainAnalytics graph = plain({.undirected = true,
                                      .weights = true,
                                      .self_loops = true,
                                      .repeats = GraphNeeds::kSumOfWeights});
  BOOST_TEST(std::abs(graph.modularity(numbers_of(result), 1) - result.results.at("modularity")) <
             1e-9);
  BOOST_TEST(graph.has_connected(numbers_of(result)));
}

BOOST_AUTO_TEST_CASE(a_vertex_without_edges_stays_alone_while_others_leave_their_communities) {
  for (int seed = 0; seed < 12; ++seed) {
    ListedEdges listed = random_edges(seed, 40, 120, Ids::kDense);
    for (auto& [source, target] : listed)
      std::tie(source, target) = std::pair(2 * source, 2 * target);
    for (int id = 1; id < 160; id += 2) listed.emplace_back(id, id);
    use(listed);
    const RunResult result =
        good_run<Louvain>(file, "--self-loops drop --restarts 1 --resolution 10 --workers 1");
    const auto [ids, community] = std::pair(numbers_of(result, 0), numbers_of(result));
    for (std::size_t v = 0; v < ids.size(); ++v) {
      if (std::lround(ids[v]) % 2 == 1)
        BOOST_TEST(std::ranges::count(community, community[v]) == 1);
    }
  }
}

BOOST_AUTO_TEST_CASE(communities_cope_with_extreme_weights_and_resolutions) {
  const auto communities = [&](const std::string& light, const std::string& heavy,
                               const std::string& options) {
    std::string text = "source target weight\n3 4 " + light + "\n";
    for (const char* ends : {"1 2 ", "2 3 ", "1 3 ", "4 5 ", "5 6 ", "4 6 "})
      text += ends + heavy + "\n";
    return boost::join(
        cells_of(good_run<Leiden>(write("graph.txt", text), "--weighted --workers 2 " + options),
                 1),
        "");
  };
  BOOST_TEST(communities("1e307", "1e308", "") == "000111");
  BOOST_TEST(communities("1e-320", "1e-319", "") == "000111");
  BOOST_TEST(communities("0", "0", "") == "012345");
  BOOST_TEST(communities("1", "1", "--resolution 0") == "000000");
  BOOST_TEST(communities("1", "1", "--resolution 100") == "012345");
}

BOOST_AUTO_TEST_CASE(parents_form_a_tree_of_shortest_paths_even_with_weights_of_zero) {
  for_each_shape(
      [&](int number) {
        const bool undirected = number % 2 == 0;
        const std::string options = "--parents --source " + std::to_string(edges[0].first) +
                                    (undirected ? " --undirected" : "");
        const PlainAnalytics hops = plain({.undirected = undirected});
        expect_tree(on_any_workers<Bfs>(options), hops, hops.place_of(edges[0].first));
        expect_tree(on_any_workers<Sssp>(options),
                    plain({.undirected = undirected, .weights = true}),
                    hops.place_of(edges[0].first));
      },
      0);
}

BOOST_AUTO_TEST_CASE(a_target_gives_the_path_in_order_or_no_rows) {
  file = write("graph.txt",
               "source target weight\nzoe al 1\nal yan 1\nyan bo 1.5\nzoe bo 9\ncy bo 1\n");
  BOOST_TEST(on_any_workers<Sssp>("--source zoe --target bo").output ==
             "zoe\t0\nal\t1\nyan\t2\nbo\t3.5\n");
  BOOST_TEST(on_any_workers<Bfs>("--source zoe --target bo --parents").output ==
             "zoe\t0\t\nbo\t1\tzoe\n");
  BOOST_TEST(on_any_workers<Bfs>("--source zoe --target zoe").output == "zoe\t0\n");
  BOOST_TEST(on_any_workers<Bfs>("--source zoe --target cy").output.empty());
  BOOST_TEST(try_run<Bfs>(file, "--source zoe --target di")
                 .error.starts_with("--target 'di' is not in the graph"));
}

BOOST_AUTO_TEST_CASE(personalised_ranks_restart_at_the_seeds_alone) {
  for_each_shape([&](int number) {
    const PlainAnalytics graph = plain({.self_loops = true});
    const auto [first, last] = std::pair(edges.front().first, edges.back().second);
    const std::string seeds =
        std::to_string(first) + "," + std::to_string(last) + "," + std::to_string(first);
    const RunResult result = good_run<PageRank>(
        file, "--iterations 9 --seeds=" + seeds + " --workers " + std::to_string(1 + number % 4));
    BOOST_TEST(
        are_close(numbers_of(result),
                  graph.personalised_ranks({graph.place_of(first), graph.place_of(last)}, 9)));
  });
  file = write("graph.csv", "source,target\n\"a,b\",c\nc,d\n");
  BOOST_TEST(good_run<PageRank>(file, "--iterations 0 --seeds \"a,b\",d").output ==
             "a,b\t0.5\nc\t0\nd\t0.5\n");
  BOOST_TEST(
      try_run<PageRank>(file, "--seeds c,e").error.starts_with("--seeds 'e' is not in the graph"));
}

BOOST_AUTO_TEST_CASE(a_crash_at_any_point_changes_nothing) {
  use(graph_of_seed(2));
  const auto expect_sound = [&]<class GraphJob>(std::type_identity<GraphJob>,
                                                const std::string& options) {
    Words words = split("--workers 2 --max-crashes 24 " + options, " ");
    words.insert(words.begin(), file);
    const CheckResult checked = check<GraphJob>(words);
    BOOST_TEST((checked.ok() && checked.crashes > 0),
               GraphJob::kSummary << ": " << checked.message);
  };
  const std::string source = "--source=" + std::to_string(edges[0].first);
  expect_sound(std::type_identity<Leiden>(), "--restarts 2 --iterations 2 --weighted");
  expect_sound(std::type_identity<Louvain>(), "--restarts 1 --iterations 2");
  expect_sound(std::type_identity<Scc>(), "--multigraph");
  expect_sound(std::type_identity<KCore>(), "--multigraph");
  expect_sound(std::type_identity<Betweenness>(), "--samples 20 --weighted");
  expect_sound(std::type_identity<Sssp>(), source + " --parents");
  expect_sound(std::type_identity<PageRank>(),
               "--iterations 3 --seeds=" + std::to_string(edges[0].first));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace understudy::testing
