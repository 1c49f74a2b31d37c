// A run from your own code, and the test kit. Both jobs below give the right answer while nothing
// fails. One of them has a member that it did not declare, and the kit finds it.
#include <iostream>

#include "understudy/actor.hpp"
#include "understudy/check.hpp"
#include "understudy/run.hpp"

struct Factorial : understudy::Actor<> {
  Parameter<int> n{this, "n", 5, "The last factor", {1, 20}};
  State<long> product{this, "product", 1};

  void superstep(Step& step) override {
    *product *= step.number() + 1;
    if (step.number() + 1 == *n) step.halt();
  }
  void finish(Output& output) override { output.result("product", static_cast<double>(*product)); }
};

struct Forgetful : Factorial {
  long factor = 0;  // Wrong: a restarted worker begins at 0 again.

  void superstep(Step& step) override {
    *product *= ++factor;
    if (step.number() + 1 == *n) step.halt();
  }
};

int main() {
  understudy::serve<Factorial>();  // Optional: gives this job's workers processes of their own.

  const auto result = understudy::run<Factorial>({"--n", "6", "--fault", "kill:1@3"});
  if (!result.ok()) {
    std::cerr << result.error << '\n';
    return 1;
  }
  std::cout << result.results.at("product") << " after " << result.recoveries.size()
            << " recovery\n";

  const auto sound = understudy::check<Factorial>({"--n", "3", "--workers", "1"});
  const auto faulty = understudy::check<Forgetful>();
  std::cout << sound.message << '\n' << faulty.message << '\n';
  return sound.ok() && !faulty.ok() ? 0 : 1;
}
