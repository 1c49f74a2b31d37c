#include "benchmarks/suite/graph.hpp"

#include "benchmarks/suite/plain_jobs.hpp"

namespace understudy::benchmarks {

const PlainGraph& Graph::plain() {
  if (!plain_) {
    plain_.emplace(files_.weighted.empty() ? files_.edges : files_.weighted, files_.directed);
  }
  return *plain_;
}

const Graph::Answer& Graph::answer(const GraphJob& job) {
  Answer& answer = answers_[{job.name, job.rounds}];
  if (answer.values.empty()) {
    const PlainGraph& graph = plain();
    const Stopwatch stopwatch;
    answer.values = run_plain_job(job.name, graph, job.rounds);
    answer.seconds = stopwatch.seconds();
  }
  return answer;
}

Reading Graph::run(const Runner& runner, const GraphJob& job, Run run) {
  const Answer& expected = answer(job);
  if (run.job.empty()) run.job = {job.name};
  run.job.push_back(path_for(job));
  if (!files_.directed) run.job.emplace_back("--undirected");
  // The peers and the plain loops get a graph without self-loops.
  run.job.emplace_back("--self-loops=drop");
  if (job.has_rounds()) run.job.push_back("--iterations=" + std::to_string(job.rounds));
  if (job.has_source()) run.job.push_back("--source=" + source_id());
  Reading reading = runner.understudy(run);
  plain().check(runner.file(run.result), expected.values);
  return reading;
}

}  // namespace understudy::benchmarks
