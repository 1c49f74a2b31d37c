// The bundled graph jobs as a user runs them, with real processes and real kills.

#include "tests/end_to_end/bench.hpp"
#include "tests/graph/plain_graph.hpp"

namespace understudy::testing {
namespace {

BOOST_FIXTURE_TEST_SUITE(graph_jobs, Bench)

BOOST_AUTO_TEST_CASE(processes_threads_and_kills_change_no_byte) {
  const ListedEdges edges = random_edges(3, 400, 2500, Ids::kMixed);
  const std::string path = folder.write("weighted.txt", as_weighted_text(edges));
  const std::string graph = " '" + path + "' --workers 3";
  const std::string source = " --source " + std::to_string(edges[0].first);
  const std::vector<std::string> jobs{"bfs" + graph + source, "sssp" + graph + source,
                                      "cdlp" + graph + " --iterations 4",
                                      "pagerank" + graph + " --weighted --iterations 4"};
  for (const std::string& job : jobs) {
    BOOST_TEST_INFO_SCOPE(job);
    expect_right(run(job + " --processes 1 --threads 3"), job);
    // The first kill makes a worker read the input again, and the second restore a checkpoint.
    for (const char* faults :
         {" --fault kill:1@2 --checkpoint-every 1000", " --fault kill:0@3 --checkpoint-every 1"}) {
      const Ended ended = run(job + " --processes 3" + faults);
      expect_right(ended, job);
      BOOST_TEST(ended.report.at("recoveries").at(0).at("kind") == "confined");
    }
  }
}

BOOST_AUTO_TEST_CASE(a_kill_inside_a_collective_is_confined_and_changes_no_byte) {
  const ListedEdges edges = random_edges(3, 400, 2500, Ids::kMixed);
  const std::string graph =
      " '" + folder.write("weighted.txt", as_weighted_text(edges)).string() + "'";
  const std::map<std::string, std::array<std::string, 2>> faults{
      {"wcc", {"1@0.collective-2", "0@finish"}},
      {"lcc", {"1@0.collective-1.publish", "0@finish"}},
      {"scc", {"1@0.collective-5.publish", "0@finish"}},
      {"kcore", {"1@1.collective-1", "0@3.collective-2.publish"}},
      {"betweenness", {"1@1.collective-4", "0@3.collective-9.publish"}},
      {"leiden --weighted --restarts 1", {"1@0.collective-70", "0@2.collective-9.publish"}},
      {"louvain --restarts 1", {"1@1.collective-20.publish", "0@2.collective-3"}}};
  for (const auto& [name, moments] : faults) {
    BOOST_TEST_INFO_SCOPE(name);
    const std::string job = name + graph;
    const std::string struck = job + " --workers 3 --processes 3 --fault kill:";
    const std::string alone = job + " --workers 1";
    expect_right(run(job + " --workers 3 --processes 1 --threads 3"), alone);
    // The first kill makes a worker read the input again, and the second restore a checkpoint.
    for (const std::string& fault : {moments[0] + " --checkpoint-every 1000",
                                     moments[1] + " --checkpoint-every 1 --transport tls"}) {
      const Ended ended = run(struck + fault);
      expect_right(ended, alone);
      BOOST_TEST(ended.report.at("recoveries").at(0).at("kind") == "confined");
    }
  }
}

BOOST_AUTO_TEST_CASE(a_missing_parent_is_an_empty_cell_in_every_format) {
  folder.write("numbers.txt", "1 2\n3 2\n");
  folder.write("names.txt", "source target\na b\nc b\n");
  const auto written = [&](const std::string& job, const std::string& file) {
    BOOST_TEST_REQUIRE(run("bfs " + job + " --parents -o " + file).status == 0);
    return read_text(folder / file);
  };
  BOOST_TEST(written("numbers.txt --source 1", "p.csv") == "id,hops,parent\n1,0,\n2,1,1\n3,inf,\n");
  BOOST_TEST(
      written("names.txt --source a --target b", "p.jsonl") ==
      "{\"id\":\"a\",\"hops\":0,\"parent\":null}\n{\"id\":\"b\",\"hops\":1,\"parent\":\"a\"}\n");
  BOOST_TEST(
      written("numbers.txt --source 1", "p.npy").ends_with(std::string("\0\0\0\0\0\0\0\x80", 8)));
  expect_error(run("bfs numbers.txt --source 1 --parents --top 1"), 2, {"--top"});
}

BOOST_AUTO_TEST_CASE(pagerank_adds_repeated_weights_and_counts_self_loops) {
  folder.write("graph.txt", "1 2 1\n1 2 2\n1 1 1\n2 1 7\n");
  // One round from 1/2 each: vertex 2 gets 1/4, and half of what vertex 1 passes to it.
  const auto second = [&](const std::string& options) {
    BOOST_TEST_REQUIRE(run("pagerank graph.txt --iterations 1 --damping 0.5" + options).status ==
                       0);
    return rows_of(output()).at(2);
  };
  BOOST_TEST(second("") == 0.25 + 0.25 / 2);
  BOOST_TEST(second(" --self-loops drop") == 0.25 + 0.25);
  BOOST_TEST(second(" --weighted") == 0.25 + 0.25 * 3 / 4);
  BOOST_TEST(second(" --weighted --repeats min") == 0.25 + 0.25 / 2);
  const std::string bench =
      R"("$U" bench pagerank graph.txt --weighted --iterations 1 --damping 0.5 --repeats 1 --warmup 0 --expect out.tsv --edge-repeats )";
  BOOST_TEST(shell(bench + "min").status == 0);
  BOOST_TEST(shell(bench + "sum").status == 1);
  remove(folder / "out.tsv");
  expect_error(run("pagerank graph.txt --repeats mean"), 2,
               {"--repeats needs sum, min, max or keep"});
}

BOOST_AUTO_TEST_CASE(hops_are_whole_numbers_or_inf) {
  ListedEdges path{{-1, 0}};
  for (int id = 0; id < 100'000; ++id) path.emplace_back(id, id + 1);
  folder.write("graph.txt", as_text(path));
  BOOST_TEST_REQUIRE(run("bfs graph.txt --source 0").status == 0);
  BOOST_TEST(output().starts_with("-1\tinf\n0\t0\n1\t1\n"));
  BOOST_TEST(output().ends_with("\n100000\t100000\n"));
}

BOOST_AUTO_TEST_CASE(a_bad_source_or_weight_is_bad_input) {
  folder.write("graph.txt", "10 20 1\n20 50 -2\n50 70 1\n");
  expect_error(run("bfs graph.txt --source 37 --workers 3"), 2,
               {"--source 37 is not in the graph"});
  expect_error(run("bfs graph.txt"), 2, {"needs --source"});
  expect_error(run("sssp graph.txt --source 10"), 2, {"graph.txt:2", "'-2'", "negative"});
  expect_error(run("pagerank graph.txt --weighted"), 2, {"graph.txt:2", "negative"});
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::testing
