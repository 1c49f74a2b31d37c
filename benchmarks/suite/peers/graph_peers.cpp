#include "benchmarks/suite/peers/graph_peers.hpp"

#include "benchmarks/suite/peers/debian.hpp"

namespace understudy::benchmarks {
namespace {

namespace fs = std::filesystem;

// A peer that computes for this long is so far behind that one turn shows it.
constexpr double kEnoughSeconds = 8;

const std::map<std::string, std::string> kGapbsPrograms{
    {"pagerank", "pr_spmv"}, {"bfs", "bfs"}, {"sssp", "sssp"}, {"wcc", "cc"}};

}  // namespace

Path GraphPeers::simple_vertices() const {
  return made_once(Path(graph_->files().edges).replace_extension(".simple.ids"),
                   [&](std::ostream& file) { graph_->plain().write_vertices(file); });
}

Path GraphPeers::simple_edges(bool weights) const {
  const Path& original = weights ? graph_->files().weighted : graph_->files().edges;
  return made_once(Path(original).replace_extension(".simple" + original.extension().string()),
                   [&](std::ostream& file) { graph_->plain().write_edges(file, weights); });
}

// GAPBS's ids are 32-bit places in an array, which those of the directed graph are not.
Path GraphPeers::renumbered_edges() const {
  return made_once(Path(graph_->files().edges).replace_extension(".renumbered.el"),
                   [&](std::ostream& file) {
                     const PlainGraph& graph = graph_->plain();
                     for (std::size_t v = 0; v < graph.vertices(); ++v) {
                       for (const std::uint32_t end : graph.out()[v])
                         file << v << ' ' << end << '\n';
                     }
                   });
}

std::string GraphPeers::grape_missing() const {
  return suite_->settings.grape.empty() ? "libgrape-lite is missing; add --grape" : "";
}

Contender GraphPeers::grape(const GraphJob& job) {
  if (grape_reader_.empty()) grape_reader_ = job.name;
  const auto run = [this, job, reads_text = job.name == grape_reader_] {
    Reading reading = run_grape(job, reads_text);
    if (reads_text) {
      grape_loads_.add(reading["load"]);
    } else {
      reading["whole"] += grape_loads_.median() - reading["load"];
      reading["load"] = grape_loads_.median();
    }
    return reading;
  };
  return {kGrape, run, grape_missing(), kEnoughSeconds};
}

Contender GraphPeers::grape_computing(const GraphJob& job) {
  return {kGrape,
          [this, job] {
            return Reading{{"compute", run_grape(job, false).at("compute")}};
          },
          grape_missing()};
}

Words GraphPeers::grape_command(const GraphJob& job) const {
  const std::string cores = std::to_string(suite_->runner.cores());
  const std::string rounds = std::to_string(job.rounds);
  // Open MPI runs the one rank with no daemon and no network.
  return {"/usr/bin/env",
          "OMPI_MCA_btl=self",
          "OMPI_MCA_pml=ob1",
          "OMPI_MCA_ess_singleton_isolated=1",
          suite_->settings.grape,
          "--opt",
          "--app_concurrency=" + cores,
          "--load_concurrency=" + cores,
          "--vfile=" + simple_vertices().string(),
          "--efile=" + simple_edges(job.has_weights()).string(),
          graph_->files().directed ? "--directed" : "--nodirected",
          "--application=" + job.name,
          "--bfs_source=" + graph_->source_id(),
          "--sssp_source=" + graph_->source_id(),
          "--cdlp_mr=" + rounds,
          "--pr_mr=" + rounds,
          "--out_prefix=" + suite_->runner.file("")};
}

Reading GraphPeers::run_grape(const GraphJob& job, bool reads_text) const {
  // With both options it makes the binary form where there is none. Another build's may not fit.
  const auto built = fs::last_write_time(suite_->settings.grape).time_since_epoch().count();
  const Path store = suite_->inputs.folder() / ("grape" + std::to_string(built));
  const Words binary{"--serialize", "--deserialize", "--serialization_prefix=" + store.string()};

  const Runner& runner = suite_->runner;
  const double whole =
      runner.program(grape_command(job) + (reads_text ? Words{} : binary)).at("whole");
  if (fs::is_empty(runner.file("result_frag_0"))) {
    throw std::runtime_error("libgrape-lite wrote an empty result");
  }
  return {{"compute", runner.printed(" - run algorithm:")[0]},
          {"load", runner.printed(" - load graph:")[0]},
          {"whole", whole}};
}

bool GraphPeers::gapbs_has(const GraphJob& job) const {
  return graph_->files().directed ? job.name == "pagerank" : kGapbsPrograms.contains(job.name);
}

Contender GraphPeers::gapbs(const GraphJob& job, std::vector<int> deltas) {
  if (!job.has_weights()) deltas.resize(1);
  const auto run = [this, job, deltas]() mutable {
    Reading best;
    for (const int delta : std::vector(deltas)) {
      const Reading reading = run_gapbs(job, delta);
      if (!best.empty() && reading.at("compute") >= best.at("compute")) continue;
      best = reading;
      deltas = {delta};
    }
    return best;
  };
  const Path program = Path(suite_->settings.gapbs) / kGapbsPrograms.at(job.name);
  Contender contender{kGapbs, run};
  if (!fs::exists(program)) contender.missing = program.string() + " is missing";
  if (suite_->settings.gapbs.empty()) contender.missing = "GAPBS is missing; add --gapbs";
  return contender;
}

Reading GraphPeers::run_gapbs(const GraphJob& job, int delta) const {
  const Runner& runner = suite_->runner;
  Words command{"/usr/bin/env", "OMP_NUM_THREADS=" + std::to_string(runner.cores()),
                Path(suite_->settings.gapbs) / kGapbsPrograms.at(job.name)};
  command = command + (graph_->files().directed ? Words{"-n3", "-f", renumbered_edges()}
                                                : Words{"-s", "-n3", "-f", graph_->path_for(job)});
  // With a tolerance of 0, every round runs.
  if (job.has_rounds()) command = command + Words{"-t0", "-i" + std::to_string(job.rounds)};
  if (job.has_source()) command.push_back("-r" + graph_->source_id());
  if (job.has_weights()) command.push_back("-d" + std::to_string(delta));

  double load = runner.program(command).at("whole");
  Samples trials;
  for (const double trial : runner.printed("Trial Time:")) {
    trials.add(trial);
    load -= trial;
  }
  return {{"compute", trials.median()},
          {"load", load},
          {"whole", load + trials.median()},
          {"delta", delta}};
}

// Its PageRank and its label propagation have no fixed rounds, and its clustering no directions.
bool GraphPeers::igraph_has(const GraphJob& job) const {
  return !job.has_rounds() && !(job.name == "lcc" && graph_->files().directed);
}

Contender GraphPeers::igraph(const GraphJob& job) {
  if (!igraph_missing_) igraph_missing_ = missing_module(*suite_, "igraph");
  const auto run = [this, job] {
    if (igraph_readings_.empty()) run_igraph();
    return igraph_readings_.at(job.name);
  };
  return {kIgraph, run, *igraph_missing_, 0};
}

void GraphPeers::run_igraph() {
  const Runner& runner = suite_->runner;
  Words jobs = suite_->settings.jobs;
  std::erase_if(jobs, [&](const std::string& job) { return !igraph_has({job}); });
  const Words graph{simple_vertices(), simple_edges(true), graph_->files().directed ? "1" : "0",
                    std::to_string(graph_->plain().source()), runner.file("")};
  run_python(*suite_, "igraph_jobs.py", graph + jobs);
  const double load = runner.printed("load:")[0];
  for (const std::string& job : jobs) {
    graph_->plain().check(runner.file(job + ".tsv"), graph_->answer({job}).values);
    const double compute = runner.printed(job + " compute:")[0];
    const double whole = load + compute + runner.printed(job + " write:")[0];
    igraph_readings_[job] = {{"compute", compute}, {"load", load}, {"whole", whole}};
  }
}

}  // namespace understudy::benchmarks
