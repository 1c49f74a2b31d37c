// A first job: state, messages and output. Worker w starts with the number w + 1 and ends with the
// sum of all numbers up to its own. In superstep s it passes its sum on to the worker 2^s further.
//
//     first_job run --workers 8 --fault kill:5@2
#include "understudy/actor.hpp"
#include "understudy/main.hpp"

struct PrefixSum : understudy::Actor<int> {
  State<int> sum{this, "sum"};

  void load(Loading& /*loading*/) override { *sum = worker() + 1; }
  void superstep(Step& step) override {
    for (const int received : inbox()) *sum += received;
    const int next = worker() + (1 << step.number());
    if (next < workers()) send(next, *sum);
    step.halt();  // The run goes on while any message is under way.
  }
  void finish(Output& output) override { output.write_row({"worker", "sum"}, worker(), *sum); }
};

int main(int argc, char** argv) { return understudy::main<PrefixSum>(argc, argv); }
