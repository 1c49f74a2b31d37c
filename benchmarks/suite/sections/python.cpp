// The Python package beside NetworKit, igraph, mpi4py and DistributedDataParallel, and Parquet
// beside text. peers/python_jobs.py has each contender's code. No time includes starting Python or
// imports, except that of the process in which Apache Arrow reads Parquet.
#include <filesystem>

#include "benchmarks/suite/peers/debian.hpp"
#include "benchmarks/suite/suite.hpp"

namespace understudy::benchmarks {
namespace {

constexpr const char* kFromPython = "understudy from Python";

class PythonJobs {
 public:
  explicit PythonJobs(Suite& suite) : suite_(suite), missing_(missing_module(suite, "pyarrow")) {
    if (!std::filesystem::exists(PYTHON_PACKAGE)) missing_ = "this build has no Python package";
  }

  const std::string& missing() const { return missing_; }

  Reading run(const Words& words) const {
    run_python(suite_, "python_jobs.py",
               Words{PYTHON_PACKAGE, std::to_string(suite_.runner.cores())} + words);
    return {{"compute", suite_.runner.printed("seconds:")[0]},
            {"result", suite_.runner.printed("result:")[0]}};
  }

  Contender contender(const std::string& name, const std::string& module, const Words& words,
                      double enough_seconds = HUGE_VAL) const {
    return {name, [this, words] { return run(words); },
            missing_.empty() ? missing_module(suite_, module) : missing_, enough_seconds};
  }

  /// Returns our time divided by each peer's. Throws unless all have about the same result.
  std::vector<Figure> compare(const std::string& title, const std::vector<Contender>& all,
                              double tolerance) const {
    const Comparison times = suite_.compare(title, {"compute", "result"}, all);
    std::vector<Figure> ratios;
    for (const Contender& peer : std::span(all).subspan(1)) {
      if (std::abs(times.ratio(all[0].name, peer.name, "result").value - 1) > tolerance)
        throw std::runtime_error(peer.name + " has another result");
      ratios.push_back(times.ratio(all[0].name, peer.name, "compute"));
    }
    return ratios;
  }

 private:
  Suite& suite_;
  std::string missing_;
};

void compare_frames(Suite& suite, const PythonJobs& jobs) {
  constexpr double kSlowSeconds = 8;
  const std::string edges = suite.inputs.kron().files().edges;
  const std::vector<Figure> ratios = jobs.compare(
      "Kron from a frame of edges to a frame of ranks; seconds, and the greatest rank",
      {jobs.contender(kFromPython, "pandas", {"ranks", edges}),
       jobs.contender("NetworKit", "networkit", {"networkit_ranks", edges}, kSlowSeconds),
       jobs.contender("igraph", "igraph", {"igraph_ranks", edges}, kSlowSeconds)},
      1e-4);
  const Figure& to_faster = ratios[0].value > ratios[1].value ? ratios[0] : ratios[1];
  suite.scores.score("frame to ranks: the faster of NetworKit and igraph / understudy",
                     Figure{1} / to_faster, at_least(3));
}

void compare_parquet(Suite& suite, const PythonJobs& jobs) {
  Graph& graph = suite.inputs.kron();
  const std::string text = graph.files().edges;
  if (jobs.missing().empty()) jobs.run({"write_parquet", text});
  const auto from = [&](const char* name, const std::string& path) {
    const Words job{"pagerank", path, "--undirected", "--iterations", "0"};
    return Contender{name, [&suite, job] { return suite.runner.understudy({job}); },
                     jobs.missing()};
  };
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread is running.
  ::setenv("UNDERSTUDY_PYTHON", suite.settings.python.c_str(), 1);
  const Comparison times = suite.scores.compare(
      "loading Kron; seconds", {"load", "/result/edges"},
      {from("Parquet", text + ".parquet"), from("text", text)}, suite.settings.turns * 3);
  if (std::abs(times.ratio("Parquet", "text", "/result/edges").value - 1) > 0)
    throw std::runtime_error("the Parquet file gave another graph");
  suite.scores.score("loading Kron: Parquet / text", times.ratio("Parquet", "text", "load"),
                     at_most(1));
}

}  // namespace

void measure_python(Suite& suite) {
  const PythonJobs jobs(suite);
  compare_frames(suite, jobs);
  compare_parquet(suite, jobs);
  const auto score = [&](const std::string& what, const std::string& peer, const char* module,
                         const std::string& job, const std::string& peers_job, double most) {
    const std::vector<Contender> both{jobs.contender(kFromPython, module, {job}),
                                      jobs.contender(peer, module, {peers_job})};
    suite.scores.score(what + ": Python / " + peer,
                       jobs.compare(what + "; seconds", both, 1e-2).front(), at_most(most));
  };
  score("PageRank on ten edges", "the command", "pandas", "small_call", "small_command", 2);
  score("a million all-reduces of a number", "mpi4py's allreduce", "mpi4py", "sums", "mpi_sums", 2);
  score("the same", "mpi4py's Allreduce of a buffer", "mpi4py", "sums", "mpi_buffer_sums", 2);
  score("400 steps of the PyTorch example", "DDP on gloo", "torch", "training", "ddp_training",
        1.1);
}

}  // namespace understudy::benchmarks
