#include "tests/graph/load/loaded.hpp"
#include "tests/kernels/kernel_threads.hpp"
#include "tests/support/temporary_folder.hpp"
#include "understudy/errors.hpp"

namespace understudy::testing {
namespace {

BOOST_FIXTURE_TEST_SUITE(loading, TemporaryFolder)

BOOST_AUTO_TEST_CASE(any_graph_loads_and_reloads_as_itself_with_any_worker_count) {
  for (int seed = 0; seed < 48; ++seed) {
    const ListedEdges edges =
        random_edges(seed, 1 + seed * seed, 1 + 3 * seed * seed, static_cast<Ids>(seed % 3));
    const GraphOptions options{.path = write("graph.txt", as_text(edges)),
                               .undirected = seed % 2 == 1,
                               .multigraph = seed % 4 >= 2};
    const PlainGraph expected(edges, options.undirected, options.multigraph);
    for (const int workers : {1, 2, 3 + seed % 9}) {
      BOOST_TEST_INFO_SCOPE("seed " << seed << ", " << workers << " workers");
      Loaded loaded(workers, options);
      BOOST_TEST((loaded.whole() == expected));
      check_reload(loaded, options);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_job_gets_the_edges_and_weights_that_it_declares) {
  for (int seed = 0; seed < 48; ++seed) {
    const ListedEdges edges =
        random_edges(seed, 1 + 9 * seed, 1 + 4 * seed * seed, static_cast<Ids>(seed % 3));
    const GraphNeeds needs{.undirected = seed % 3 == 0,
                           .in_edges = seed % 4 < 2,
                           .out_edges = true,
                           .weights = true,
                           .self_loops = seed % 2 == 0,
                           .repeats = static_cast<GraphNeeds::Repeats>(seed / 12)};
    const GraphOptions options{.path = write("graph.txt", as_weighted_text(edges)), .needs = needs};
    const WeightedEdges expected = merged_edges(edges, needs);
    for (const int workers : {1, 2 + seed % 7}) {
      BOOST_TEST_INFO_SCOPE("seed " << seed << ", " << workers << " workers");
      Loaded loaded(workers, options);
      BOOST_TEST((loaded.weighted_edges(true) == expected));
      if (needs.in_edges) BOOST_TEST((loaded.weighted_edges(false) == expected));
      check_reload(loaded, options);
      for (int worker = 0; worker < workers; ++worker) {
        const Partition& part = loaded.partitions[worker];
        for (std::uint32_t vertex = 0; vertex < part.ids.size(); ++vertex) {
          BOOST_TEST(loaded.partitions[0].owner_of_id(part.ids[vertex]) == worker);
          BOOST_TEST((part.find(part.ids[vertex]) == vertex));
          BOOST_TEST(part.out_degrees[vertex] == part.outgoing()[vertex].size());
        }
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(weights_take_the_least_width_that_keeps_their_bits) {
  const std::vector<std::tuple<std::string, double, std::size_t>> cases{
      {"255", 255, 1},   {"256", 256, 2},    {"65535", 65535, 2},       {"65536", 65536, 4},
      {"0.5", 0.5, 4},   {"-3", -3, 4},      {"16777217", 16777217, 8}, {"0.1", 0.1, 8},
      {"1e39", 1e39, 8}, {"1e-50", 1e-50, 8}};
  for (const auto& [text, weight, width] : cases) {
    BOOST_TEST_INFO_SCOPE(text);
    const GraphOptions options{
        .path = write("g", "1 2 7\n2 3 0\n3 4 9\n4 1 " + text + "\n"),
        .needs = {.out_edges = true, .weights = true, .negative_weights = true}};
    for (const int workers : {1, 3}) {
      Loaded loaded(workers, options);
      BOOST_TEST((loaded.weighted_edges(false) ==
                  WeightedEdges{{1, 2, 7}, {2, 3, 0}, {3, 4, 9}, {4, 1, weight}}));
      BOOST_TEST(loaded.partitions[0].in_rows().weights.width() == width);
      check_reload(loaded, options);
    }
  }
  const Loaded summed(
      1, {.path = write("g", "1 2 200\n1 2 100\n"),
          .needs = {.out_edges = true, .weights = true, .repeats = GraphNeeds::kSumOfWeights}});
  BOOST_TEST((summed.weighted_edges(true) == WeightedEdges{{1, 2, 300}}));
  BOOST_TEST(summed.partitions[0].out_rows().weights.width() == 2U);
}

BOOST_AUTO_TEST_CASE(what_a_worker_receives_in_loading_grows_no_faster_than_the_workers) {
  const std::string path = write("graph.txt", as_weighted_text(random_edges(1, 4000, 20'000, {})));
  const auto bytes_of_last = [&](int workers) {
    const Loaded loaded(workers, {.path = path});
    BOOST_REQUIRE_EQUAL(loaded.error(), "");
    return loaded.loading.received_bytes().back();
  };
  BOOST_TEST(bytes_of_last(128) < 4 * bytes_of_last(32));
}

BOOST_AUTO_TEST_CASE(the_user_overrides_the_rules_on_repeats_and_self_loops) {
  const auto edges = [&](const detail::InputSetup& setup, bool multigraph = false) {
    const GraphOptions options{.path = write("g", "1 2 5\n1 2 3\n2 2 1\n"),
                               .setup = setup,
                               .multigraph = multigraph,
                               .needs = {.out_edges = true, .weights = true}};
    Loaded loaded(2, options);
    check_reload(loaded, options);
    return loaded.weighted_edges(true);
  };
  BOOST_TEST((edges({{{"--repeats", "sum"}}}) == WeightedEdges{{1, 2, 8}}));
  BOOST_TEST((edges({{{"--repeats", "max"}}}) == WeightedEdges{{1, 2, 5}}));
  BOOST_TEST((edges({{{"--repeats", "keep"}}}) == WeightedEdges{{1, 2, 3}, {1, 2, 5}}));
  BOOST_TEST((edges({{{"--self-loops", "keep"}}}) == WeightedEdges{{1, 2, 3}, {2, 2, 1}}));
  BOOST_TEST((edges({{{"--repeats", "min"}, {"--self-loops", "drop"}}}, true) ==
              WeightedEdges{{1, 2, 3}}));
  const GraphNeeds sums{.weights = true, .repeats = GraphNeeds::kSumOfWeights};
  BOOST_TEST(Loaded(1, {.path = write("g", "1 2 1e308\n1 2 1e308\n"), .needs = sums})
                 .error()
                 .find("overflow") != std::string::npos);
}

BOOST_AUTO_TEST_CASE(a_reload_gives_the_stored_graph_though_the_rules_of_the_job_have_changed) {
  GraphOptions options{.path = write("g", "1 2 5\n1 2 3\n2 2 1\n2 3 1\n"),
                       .needs = {.out_edges = true, .weights = true}};
  Loaded loaded(2, options);
  options.needs.self_loops = true;
  options.needs.repeats = GraphNeeds::kSumOfWeights;
  check_reload(loaded, options);
}

BOOST_AUTO_TEST_CASE(an_adjacency_list_keeps_its_vertices_without_neighbours) {
  const GraphOptions options{write("g", "1 2 3\n2 3\n7\n3\n"), {{{"--format", "adjacency"}}}};
  for (const int workers : {1, 3}) {
    Loaded loaded(workers, options);
    BOOST_TEST((loaded.whole() == PlainGraph({{1, 2}, {1, 3}, {2, 3}, {7, 7}}, false, false)));
    check_reload(loaded, options);
  }
}

BOOST_AUTO_TEST_CASE(a_bad_weight_is_named_with_its_line) {
  const std::string good = as_weighted_text({40, {1, 2}});
  const auto error = [&](const std::string& line, const GraphNeeds& needs) {
    const std::string path = write("graph.txt", "1 2 3\n" + line + "\n" + good);
    const std::string all = Loaded(2, {.path = path, .needs = needs}).error();
    return all.starts_with(path) ? all.substr(path.size(), all.rfind(" (") - path.size()) : all;
  };
  BOOST_TEST(error("2 3", {.weights = true, .negative_weights = true}) ==
             ":2: the job needs a weight in column 3, but this line has none");
  for (const std::string text : {"nan", "inf", "1e999", "heavy", "2kg"}) {
    BOOST_TEST(error("2 3 " + text, {.weights = true, .negative_weights = true}) ==
               ":2: the weight '" + text + "' in column 3 is not a finite number");
  }
  BOOST_TEST(error("2 3 1,5", {.weights = true})
                 .starts_with(":2: the weight '1,5' in column 3 has a comma"));
  BOOST_TEST(error("2 3 -1", {.weights = true}) ==
             ":2: the weight '-1' in column 3 is negative, which this job does not allow");
  BOOST_TEST(error("2 3 -1", {.weights = true, .negative_weights = true}) == "");
  BOOST_TEST(error("2 3 heavy", {}) == "");
}

BOOST_AUTO_TEST_CASE(the_weight_is_where_a_header_or_the_user_says) {
  const auto weight = [&](const std::string& text, const detail::InputSetup& setup = {}) {
    const GraphNeeds needs{.out_edges = true, .weights = true};
    const Loaded loaded(1, {.path = write("g.csv", text), .setup = setup, .needs = needs});
    return std::get<2>(loaded.weighted_edges(true).at(0));
  };
  BOOST_TEST(weight("Weight,Source,Target,Year\n+2.5,1,2,1999\n") == 2.5);
  BOOST_TEST(weight("from;to;distance\n1;2;0,75\n") == 0.75);
  BOOST_TEST(weight("9,1,2,1e-3,7\n", {{{"--columns", "2,3"}}}) == 1e-3);
  BOOST_TEST(weight("9,1,2,1e-3,7\n", {{{"--columns", "2,3,1"}}}) == 9);
}

BOOST_AUTO_TEST_CASE(a_graph_of_several_rounds_loads_the_same_with_more_threads) {
  const ListedEdges edges = random_edges(7, 3000, 1'200'000, Ids::kMixed);
  const GraphOptions options{.path = write("graph.txt", as_text(edges)), .undirected = true};
  const Loaded serial(2, options);
  const KernelThreads threads(3);
  Loaded threaded(2, options);
  for (const int worker : {0, 1}) {
    BOOST_TEST((bytes_of(threaded.partitions[worker]) == bytes_of(serial.partitions[worker])));
  }
  check_reload(threaded, options);
}

BOOST_AUTO_TEST_CASE(a_file_may_be_split_at_every_byte) {
  const std::string text = "\xef\xbb\xbf# 8 9\r\n10 2\r\n\r\n%\n 2 33 x\n33 10";
  const PlainGraph expected({{10, 2}, {2, 33}, {33, 10}}, false, false);
  for (int workers = 1; workers <= std::ssize(text) + 1; ++workers) {
    BOOST_TEST((Loaded(workers, {write("graph.txt", text)}).whole() == expected));
  }
}

BOOST_AUTO_TEST_CASE(workers_get_equal_work_rather_than_equal_numbers_of_vertices) {
  ListedEdges edges;
  for (int target = 0; target < 4000; ++target) {
    for (int k = 1; k <= (target < 400 ? 90 : 1); ++k) edges.emplace_back(target + k, target);
  }
  const Loaded loaded(4, {write("graph.txt", as_text(edges))});
  const auto work = [](const Partition& part) {
    return static_cast<double>(part.in_edges.items.size() + 8 * part.ids.size());
  };
  for (const Partition& part : loaded.partitions) {
    BOOST_TEST(work(part) == work(loaded.partitions[0]), boost::test_tools::tolerance(0.02));
  }
}

BOOST_AUTO_TEST_CASE(a_vertex_list_adds_vertices_without_edges) {
  write("graph.v", "1\n2\n5\n-9000000000");
  const GraphOptions options{.path = write("graph.e", "1 2 0.5\n"), .multigraph = true};
  Loaded loaded(3, options);
  const ListedEdges same{{1, 2}, {5, 5}, {-9000000000, -9000000000}};
  BOOST_TEST((loaded.whole() == PlainGraph(same, false, false)));
  check_reload(loaded, options);
}

BOOST_AUTO_TEST_CASE(one_text_in_the_vertex_list_makes_all_ids_text) {
  write("graph.v", "10\n9\n010\n");
  const GraphOptions options{write("graph.e", "10 9\n")};
  Loaded loaded(2, options);
  BOOST_TEST(std::string(loaded.partitions[1].id_texts.items.data(), 6) == "010109");
  check_reload(loaded, options);
}

BOOST_AUTO_TEST_CASE(one_line_tells_what_was_read) {
  const std::string path = write("graph.txt", "% sym unweighted\n1 2\n2 1\n2 3\n3 3\n4 4\n");
  const std::string read = "read " + path + ": 4 vertices and ";
  const std::string how = " (an edge list with blanks, no header, from column 1 to column 2)";
  BOOST_TEST(
      Loaded(3, {path}).loading.notes() ==
      std::vector{read + "2 undirected edges; dropped 1 repeated edge and 2 self-loops" + how});
  BOOST_TEST(Loaded(3, {.path = path, .multigraph = true}).loading.notes() ==
             std::vector{read + "5 undirected edges; kept 1 repeated edge and 2 self-loops" + how});
  write("graph.txt", "1 2\n2 x\n");
  BOOST_TEST(Loaded(3, {path}).loading.notes().at(0).find("text ids because of '2 x' at " + path +
                                                          ":2") != std::string::npos);
}

BOOST_AUTO_TEST_CASE(every_worker_names_the_first_bad_line) {
  const std::string good = as_text(random_edges(3, 1000, 150'000, Ids::kDense));
  const std::string path = write("graph.txt", "# c\n\n" + good + "7 x\n" + good + "y 8\n9\n");
  const KernelThreads threads(2);
  for (const int workers : {1, 2, 3, 7}) {
    BOOST_TEST(Loaded(workers, {path}).error().starts_with(path + ":150003: 'x' in column 2"));
  }
}

BOOST_AUTO_TEST_CASE(a_bad_line_of_the_vertex_list_is_named) {
  const std::string vertices = write("graph.v", "1\n2\n3.5\n");
  BOOST_TEST(Loaded(2, {write("graph.e", "1 2\n")}).error().starts_with(vertices + ":3: '3.5'"));
}

BOOST_AUTO_TEST_CASE(an_empty_graph_is_refused) {
  for (const char* text : {"", "# nothing\n\n", "source,target\n"}) {
    BOOST_TEST(Loaded(2, {write("graph.txt", text)}).error().ends_with("no line holds an edge"));
  }
}

BOOST_AUTO_TEST_CASE(reloading_a_changed_file_fails) {
  const GraphOptions options{write("graph.txt", "1 2\n2 3\n")};
  Loaded loaded(1, options);
  write("graph.txt", "1 3\n2 3\n1 3\n7 99999999999\n");
  BOOST_CHECK_THROW(engine::reload_partition(loaded.loading, 0, options), InputError);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::testing
