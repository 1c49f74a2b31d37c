// Inputs as users hand them in: through pipes, in archives and folders, and with text for ids.

#include <sys/stat.h>

#include "tests/end_to_end/bench.hpp"
#include "tests/formats/bytes/packing.hpp"
#include "tests/graph/plain_graph.hpp"
#include "understudy/run.hpp"
#include "understudy/vertex_actor.hpp"

namespace understudy::testing {
namespace {

const std::string kJob = "pagerank graph.txt --iterations 6 --workers 3";
const std::string kOptions = " --iterations 6 --workers 3 --processes 3";

// Each vertex but the source learns which of its neighbours first told it of the source.
struct Parents : VertexActor<std::int64_t, std::int64_t, CombineMin> {
  VertexParameter source{this, "source", ""};
  NamedOutput edges{this, "edges", ""};

  Needs needs() const override { return {.out_edges = true}; }
  void compute(Vertex& vertex, Messages parents) const override {
    vertex.halt();
    if (vertex.superstep() == 0) vertex.value() = vertex.id() == source.id() ? vertex.id() : -1;
    const bool reached = vertex.value() == -1 && !parents.empty();
    if (reached) vertex.value() = parents[0];
    if (reached || (vertex.superstep() == 0 && vertex.value() != -1))
      vertex.send_along_edges(vertex.id());
  }
  void before_vertices(Step& step) override {
    if (step.number() == 1 && worker() == 0)
      step.snapshot().write_row({"id", "text"}, source.id(), id_text(source.id()));
  }
  void finish(Output& output) override {
    output.holds_ids("value");
    VertexActor::finish(output);
    output.to(edges).write(out_edges());
  }
};

struct Inputs : Bench {
  Ended piped(const std::string& file, const std::string& words) {
    return shell(
        "cat " + file +
        R"( | "$U" run pagerank - -o out.tsv --events "$RECORD.events" --report "$RECORD.report")" +
        words);
  }
};

BOOST_FIXTURE_TEST_SUITE(inputs, Inputs)

BOOST_AUTO_TEST_CASE(a_worker_that_is_killed_reads_a_pipe_an_archive_or_a_folder_again) {
  write_graph();
  const std::string text = read_text(folder / "graph.txt");
  const std::size_t middle = text.find('\n', text.size() / 2);
  folder.write("packed", gzip(text));
  create_directory(folder / "parts");
  folder.write("parts/part-0", zstd(text.substr(0, middle)));
  folder.write("parts/part-1", lz4(encoded(text.substr(middle), "UTF-16")));
  for (const char* fault : {" --fault kill:1@load", " --fault kill:0@2 --checkpoint-every 1000"}) {
    for (const std::string how : {"graph.txt |", "packed |", "packed", "parts"}) {
      BOOST_TEST_INFO_SCOPE(how << fault);
      const std::string words = kOptions + fault;
      const Ended ended = how.ends_with('|') ? piped(how.substr(0, how.size() - 1), words)
                                             : run(("pagerank " + how).append(words));
      expect_right(ended, kJob);
      BOOST_TEST(ended.all("worker_failed").at(0).at("cause") == "killed by SIGKILL");
    }
  }
}

BOOST_AUTO_TEST_CASE(a_run_on_a_pipe_resumes_only_with_the_same_bytes) {
  write_graph();
  const std::string failing = kOptions + " --checkpoint-every 1 --fault fatal:0@5";
  BOOST_TEST_REQUIRE(piped("graph.txt", failing).status == 1);
  const Ended resumed = piped("graph.txt", kOptions);
  expect_right(resumed, kJob);
  BOOST_TEST(!resumed.report.at("resumed_from").is_null());

  folder.write("other.txt", "1 2\n");
  BOOST_TEST_REQUIRE(piped("other.txt", failing).status == 1);
  const Ended again = piped("graph.txt", kOptions);
  BOOST_TEST(ask("clean").size() == 1U);
  expect_right(again, kJob);
  BOOST_TEST(again.says("piped in as 'graph' has changed"), again.messages);
  BOOST_TEST_REQUIRE(run(kJob + " --checkpoint-every 1 --fault fatal:0@5 --run-dir kept").status ==
                     1);
  expect_error(run(kJob + " --columns 2,1 --run-dir kept"), 2, {"--columns was not given"});
}

BOOST_AUTO_TEST_CASE(a_pipe_is_named_in_errors_and_may_be_stopped) {
  folder.write("bad.txt", "1 2\n3\n");
  expect_error(piped("bad.txt", ""), 2, {"standard input:2: an endpoint is missing"});
  expect_error(shell(R"(cat bad.txt | "$U" check wcc -)"), 2, {"save it to a file"});
  BOOST_TEST_REQUIRE(::mkfifo((folder / "pipe").c_str(), 0600) == 0);
  const auto running = start("wcc pipe");
  const std::ofstream silent_writer(folder / "pipe");  // It waits for the run to open the pipe.
  running->signal_root(SIGTERM);
  expect_error(running->wait(), 75, {});
  BOOST_TEST(left_at_home().empty());
}

BOOST_AUTO_TEST_CASE(text_ids_give_what_numbers_in_their_order_give) {
  ListedEdges edges = random_edges(5, 300, 900, Ids::kDense);
  std::string named;
  for (std::size_t line = 0; line < edges.size(); ++line) {
    auto& [source, target] = edges[line];
    named += "é" + std::to_string(source += 1000) + " é" + std::to_string(target += 1000) + " " +
             std::to_string(weight_on_line(line)) + "\n";
  }
  folder.write("named.txt", named);
  const std::string numbers = folder.write("numbers.txt", as_weighted_text(edges));
  const std::string source = std::to_string(edges[0].first);
  for (const std::string job :
       {"bfs", "sssp", "wcc", "cdlp", "lcc", "pagerank", "wcc --top 40", "bfs --top 40"}) {
    const bool starts = job.starts_with("bfs") || job == "sssp";
    const std::string common = job + " --workers 3 ";
    const std::string& expected =
        undisturbed((common + numbers).append(starts ? " --source " + source : ""));
    const bool one_superstep = job.starts_with("wcc") || job == "lcc";
    for (const std::string& fault : {std::string(" --checkpoint-every 1000 --fault kill:") +
                                         (one_superstep ? "1@0.collective-2" : "1@2"),
                                     std::string(" --checkpoint-every 1 --fault kill:") +
                                         (one_superstep ? "0@finish" : "0@3")}) {
      BOOST_TEST_INFO_SCOPE(job << fault);
      const Ended ended =
          run((common + "named.txt --processes 3").append(starts ? " --source é" + source : "") +
              fault);
      BOOST_TEST_REQUIRE(ended.status == 0, ended.messages);
      BOOST_TEST(ended.report.at("recoveries").at(0).at("kind") == "confined");
      std::string result = output();
      const auto ids = std::erase(result, '\xc3');
      std::erase(result, '\xa9');
      BOOST_TEST((result == expected));
      BOOST_TEST(ids == std::ranges::count(result, '\n') *
                            (job.starts_with("wcc") || job == "cdlp" ? 2U : 1U));
    }
  }
  remove(folder / "out.tsv");
  expect_error(run("bfs named.txt --source " + source), 2,
               {"is not in the graph, whose ids are text"});
}

BOOST_AUTO_TEST_CASE(any_id_is_written_without_damage_and_as_no_formula) {
  folder.write("g.csv", "from,to\n\"=1+1\",\"a\tb\\\"\n\"x,\"\"y\"\"\n\",@z\n");
  const auto written = [&](const std::string& file) {
    BOOST_TEST_REQUIRE(run("wcc g.csv -o " + file).status == 0);
    return read_text(folder / file);
  };
  BOOST_TEST(written("r.tsv") == "=1+1\t=1+1\n@z\t@z\n\"a\tb\\\"\t=1+1\n\"x,\"\"y\"\"\n\"\t@z\n");
  BOOST_TEST(written("r.csv") ==
             "id,component\n'=1+1,'=1+1\n'@z,'@z\n\"a\tb\\\",'=1+1\n\"x,\"\"y\"\"\n\",'@z\n");
  BOOST_TEST(written("r.jsonl").starts_with(R"({"id":"=1+1","component":"=1+1"})"));
  expect_error(run("wcc g.csv -o r.npy"), 2, {"'id' is text"});
}

BOOST_AUTO_TEST_CASE(a_run_warns_only_if_it_has_altered_csv_cells) {
  folder.write("g.csv", "from,to\n=a,-1\n+49170,b\n");
  for (const char* options : {" --workers 2", " --top 9"}) {
    const Ended ended = run(std::string("pagerank g.csv -o r.csv") + options);
    BOOST_TEST(ended.says("1 cell of CSV output got a leading '"), ended.messages);
    BOOST_TEST(ended.says(".tsv, .json or .jsonl"));
  }
  BOOST_TEST(run("pagerank g.csv -o r.tsv").all("warning").empty());
  folder.write("g.csv", "from,to\na,-1\n+49170,b\n");
  BOOST_TEST(run("pagerank g.csv -o r.csv").all("warning").empty());
}

// Each vertex is alone in its component, so the result is a graph of self-loops with the same ids.
BOOST_AUTO_TEST_CASE(a_result_that_is_read_by_its_name_has_the_original_ids) {
  using Ids = std::vector<std::string>;
  for (const Ids& ids :
       {Ids{"=1+1", "'=1+1", "-1", "'-1", "a\tb\\", "x,\"\"y\n", " a ", "# b", "#c", "id", "(d"},
        Ids{"1.0", "1", "2", "1e+05"}, Ids{"ann", "bob"}}) {
    std::string graph = "from,to\n";
    for (const std::string& id : ids)
      graph.append("\"").append(id).append("\",\"").append(id).append("\"\n");
    folder.write("g.csv", graph);
    BOOST_TEST_REQUIRE(run("wcc g.csv --ids text -o direct.jsonl").status == 0);
    const std::string expected = read_text(folder / "direct.jsonl");
    BOOST_TEST(std::ranges::count(expected, '\n') == std::ssize(ids));
    for (const std::string file : {"r.tsv", "r.csv", "r.csv.gz"}) {
      BOOST_TEST_REQUIRE(run("wcc g.csv --ids text --name first -o " + file).status == 0);
      const Ended again = run("wcc @first -o again.jsonl");
      BOOST_TEST_REQUIRE(again.status == 0, again.messages);
      BOOST_TEST(read_text(folder / "again.jsonl") == expected, file);
    }
  }
  folder.write("g.csv", "1,2\n");
  BOOST_TEST_REQUIRE(shell(R"("$U" import g.csv --name mine)").status == 0);
  BOOST_TEST(run("wcc @mine").status == 0);
  BOOST_TEST(output() == "1\t1\n2\t1\n");
}

BOOST_AUTO_TEST_CASE(the_id_column_labels_the_rows_of_the_result_after_a_kill_too) {
  folder.write("t.csv", "CustomerID,x\n007,1\n5,1.5\n9,50\n");
  const std::string job = R"("$U" run kmeans t.csv --clusters 1)";
  expect_error(shell(job), 2, {"'CustomerID'", "--id 1"});
  const Ended ended = shell(
      job +
      " --id CustomerID -o r.csv --workers 2 --processes 2 --checkpoint-every 1 --fault kill:1@3");
  BOOST_TEST(ended.says("killed by SIGKILL"), ended.messages);
  BOOST_TEST_REQUIRE(ended.status == 0, ended.messages);
  BOOST_TEST(read_text(folder / "r.csv") == "id,cluster\n007,0\n5,0\n9,0\n");
}

BOOST_AUTO_TEST_CASE(a_vertex_program_has_text_ids_in_all_of_its_outputs) {
  const std::string path = folder.write("g.txt", "oak elm\nelm fir\nash oak\n");
  const RunResult result =
      understudy::run<Parents>({path, "--source", "oak", "--workers", "3", "-o", folder / "out.tsv",
                                "--output", "edges=" + (folder / "e.csv").string()});
  BOOST_TEST_REQUIRE(result.ok(), result.error);
  BOOST_TEST(output() == "ash\t-1\nelm\toak\nfir\telm\noak\toak\n");
  BOOST_TEST(read_text(folder / "e.csv") == "source,target\nash,oak\nelm,fir\noak,elm\n");
  BOOST_TEST(read_text(folder / "out.000001.tsv") == "oak\toak\n");
}

BOOST_AUTO_TEST_CASE(bad_records_are_counted_and_listed) {
  folder.write("g.txt", "1 2\n3\n2 3\nNaN 4\n");
  expect_error(run("wcc g.txt"), 2, {"g.txt:2:", "--max-bad-records"});
  expect_error(run("wcc g.txt --max-bad-records 25%"), 2, {"2 of 4 records"});
  expect_error(run("wcc g.txt --max-bad-records 2 --bad-records g.txt"), 2, {"cannot go to g.txt"});
  const Ended ended = run("wcc g.txt --max-bad-records 2 --quiet --workers 3 --fault kill:0@0");
  BOOST_TEST(output() == "1\t1\n2\t1\n3\t1\n");
  BOOST_TEST(ended.report.at("result").at("bad_records") == 2);
  BOOST_TEST(ended.says("skipped 2 bad records of g.txt; see out.tsv.bad-records.csv"),
             ended.messages);
  const std::string list = read_text(folder / "out.tsv.bad-records.csv");
  BOOST_TEST((list.starts_with("file,line,cause,text\ng.txt,2,") &&
              contains(list, ",3\ng.txt,4,") && list.ends_with(",NaN 4\n")),
             list);
  folder.write("g.txt", "1 2\n");
  BOOST_TEST(run("wcc g.txt --max-bad-records 2").report.at("result").at("bad_records") == 0);
  BOOST_TEST(!exists(folder / "out.tsv.bad-records.csv"));
}

BOOST_AUTO_TEST_CASE(a_run_and_an_inspection_say_how_a_table_is_read) {
  folder.write("t", gzip("kind;x\na;1,5\nb;2\n"));
  const Ended ran = shell(R"("$U" run kmeans t --label kind --clusters 1)");
  BOOST_TEST(ran.says("read t: 2 rows and 1 column (gzip; semicolons, a header, decimal commas)\n"),
             ran.messages);
  const Ended shown = shell(R"(cat t | "$U" inspect - --label kind)");
  BOOST_TEST(shown.status == 0);
  BOOST_TEST(shown.standard_output.starts_with("standard input: gzip, 17 bytes\n"));
  BOOST_TEST(shown.standard_output.ends_with("    label  x\n    a      1.5\n    b      2\n"),
             shown.standard_output);
  folder.write("t", "\x1b[2J\n");
  const Ended refused = shell(R"("$U" inspect t)");
  expect_error(refused, 2, {"t:1: an endpoint is missing"});
  BOOST_TEST((contains(refused.standard_output, "\\x1b[2J") &&
              !contains(refused.standard_output, "\x1b")));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::testing
