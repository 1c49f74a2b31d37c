// Checks the job's answer on a small graph, and that no crash changes it.
#include <iostream>
#include <understudy/check.hpp>

#include "job.hpp"

int main() {
  understudy::serve<MyJob>();  // Workers get processes of their own, so a crash is a real SIGKILL.

  const auto result = understudy::run<MyJob>({"graph.txt", "--no-registry"});
  if (!result.ok() || result.output != "1\t2\n2\t1\n3\t1\n4\t0\n") {
    std::cerr << "The answer is wrong:\n" << result.output << result.error << '\n';
    return 1;
  }
  const auto checked = understudy::check<MyJob>({"graph.txt"});
  std::cout << checked.message << '\n';
  return checked.ok() ? 0 : 1;
}
