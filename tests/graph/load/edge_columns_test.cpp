#include "tests/formats/columns/streams.hpp"
#include "tests/graph/engine_run.hpp"
#include "tests/graph/plain_graph.hpp"
#include "tests/support/temporary_folder.hpp"
#include "understudy/graph_actor.hpp"

namespace understudy::testing {
namespace {

// Writes each out-edge, or else each in-edge, with its weight and its two further columns.
struct ListsColumns : GraphActor {
  Parameter<bool> weighted{this, "weighted", false, ""}, inward{this, "inward", false, ""};
  EdgeColumn time{this, "time", ""}, cost{this, "cost", ""};

  Needs needs() const override {
    return {.in_edges = true, .out_edges = true, .weights = *weighted};
  }
  void superstep(Step& step) override {
    if (step.number() == 2) step.halt();
  }
  void finish(Output& output) override {
    const LocalGraph graph = local_graph();
    for (const Slot v : graph.own()) {
      const Edges edges = *inward ? graph.in(v) : graph.out(v);
      for (std::size_t e = 0; e < edges.size(); ++e) {
        output.write_row({"a", "b", "weight", "time", "cost"}, id_text(graph.id(v)),
                         id_text(graph.id(edges[e])), edges.weight(e),
                         (*inward ? time.in() : time.out())[edges.number(e)],
                         (*inward ? cost.in() : cost.out())[edges.number(e)]);
      }
    }
  }
};

struct EdgeFiles : TemporaryFolder {
  /// The rows, with spaces and semicolons, or the error after the file's name.
  std::string read(const std::string& text, const std::string& options = "") const {
    const std::string file = write("g.csv", text);
    const RunResult result = try_run<ListsColumns>(file, options + " --workers 2");
    if (!result.ok()) return boost::erase_all_copy(result.error, file);
    return boost::replace_all_copy(boost::replace_all_copy(result.output, "\t", " "), "\n", ";");
  }
};

BOOST_FIXTURE_TEST_SUITE(edge_columns, EdgeFiles)

BOOST_AUTO_TEST_CASE(repeats_keep_the_columns_of_their_own_records) {
  const std::string text =
      "from,to,time,amount,cost\nb,a,10,5,-1\nb,a,20,3,-2\nb,a,30,5,-3\na,c,40,1,-4\n";
  BOOST_TEST(read(text) == "a c 1 40 -4;b a 1 10 -1;");
  BOOST_TEST(read(text, "--weighted") == "a c 1 40 -4;b a 3 20 -2;");
  BOOST_TEST(read(text, "--weighted --repeats max --inward") == "a b 5 10 -1;c a 1 40 -4;");
  BOOST_TEST(read(text, "--weighted --repeats sum") == "a c 1 40 -4;b a 13 10 -1;");
  BOOST_TEST(read(text, "--weighted --multigraph") ==
             "a c 1 40 -4;b a 3 20 -2;b a 5 10 -1;b a 5 30 -3;");
  BOOST_TEST(read(text, "--undirected --time amount") ==
             "a b 1 5 -1;a c 1 1 -4;b a 1 5 -1;c a 1 1 -4;");
}

BOOST_AUTO_TEST_CASE(typed_columns_have_further_columns_too) {
  using enum engine::ColumnType;
  const std::string columns = column_stream(
      {texts("from", {"b", "b", "a"}), texts("to", {"a", "a", "c"}),
       numbers<double>("time", kTime, {10, 20, 40}), numbers<float>("amount", kFloat, {5, 3, 1}),
       numbers<std::int32_t>("cost", kInt32, {-1, -2, -4})});
  BOOST_TEST(read(columns) == "a c 1 40 -4;b a 1 10 -1;");
  BOOST_TEST(read(columns, "--weighted") == "a c 1 40 -4;b a 3 20 -2;");
}

BOOST_AUTO_TEST_CASE(times_are_seconds_since_1970) {
  const auto time = [&](const std::string& cell) {
    return read("from,to,time,cost\n1,2," + cell + ",0\n");
  };
  BOOST_TEST(time("2024-02-29") == "1 2 1 1709164800 0;");
  BOOST_TEST(time("2024-02-29 01:02") == "1 2 1 1709168520 0;");
  BOOST_TEST(time("2024-02-29T01:02:03.25Z") == "1 2 1 1709168523.25 0;");
  BOOST_TEST(time("1970-01-01T00:00:00+05:30") == "1 2 1 -19800 0;");
  for (const char* bad :
       {"2023-02-29", "2024-02-29T25:00", "03/04/2024", "24-02-01", "2024-02-29x", "NaN"}) {
    BOOST_TEST(
        boost::contains(time(bad), "in column 3 ('time') is neither a finite number nor a time"),
        time(bad));
  }
}

BOOST_AUTO_TEST_CASE(a_missing_column_or_a_bad_cell_is_named) {
  BOOST_TEST(read("1 2 3 4\n2 3 5 6\n")
                 .starts_with(": no column is named 'time'; choose one with --time"));
  BOOST_TEST(read("1 2 3 4\n2 3 5 6\n", "--time 4 --cost 3") == "1 2 1 4 3;2 3 1 6 5;");
  const std::string gap = "from,to,time,cost\n1,2,3,4\n2,3,,6\n3,4,7,8\n";
  BOOST_TEST(read(gap).starts_with(":3: column 3 ('time') is empty"), read(gap));
  BOOST_TEST(read(gap, "--max-bad-records 1 --bad-records " + (path() / "bad.csv").string()) ==
             "1 2 1 3 4;3 4 1 7 8;");
  BOOST_TEST(
      boost::contains(read("p sp 2 1\na 1 2 3\n"), "reads the column --time of an edge list"));
}

BOOST_AUTO_TEST_CASE(workers_reloads_and_checkpoints_change_nothing) {
  std::string text = "from,to,time,cost\n";
  std::multiset<std::tuple<std::int64_t, std::int64_t, double>> expected;
  for (int line = 0; const auto& [from, to] : random_edges(9, 200, 3000, Ids::kMixed)) {
    text += std::to_string(from) + "," + std::to_string(to) + "," + std::to_string(++line) + ",0\n";
    expected.emplace(from, to, line);
  }
  std::vector<double> times;
  for (const auto& [from, to, time] : expected) times.push_back(time);
  const std::string file = write("g.csv", text);
  for (const std::string layout : {"--workers 1", "--workers 5 --threads 2 --fault throw:3@1",
                                   "--workers 3 --checkpoint-every 1 --fault throw:1@2"}) {
    const RunResult result = good_run<ListsColumns>(file, layout + " --multigraph");
    BOOST_TEST((numbers_of(result, 3) == times), layout);
    for (const auto& recovery : result.recoveries) BOOST_TEST(!recovery.global);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::testing
