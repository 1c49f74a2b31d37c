// The options of `bench`, and which of them each run gets.
#pragma once

#include <string>
#include <vector>

#include "benchmarks/sweep.hpp"
#include "cli/options/arguments.hpp"
#include "understudy/job.hpp"

namespace understudy::engine {

std::vector<Option> common_bench_options();

/// The job's own options, followed by the common ones.
std::vector<Option> bench_options(Job& job);

std::string bench_footer();

/// The job's parameters and the other options that go to every run as they are, in a fixed order.
std::vector<std::string> shared_words(Job& job, const Arguments& arguments);

/// Throws InputError.
harness::Sweep read_sweep(const Arguments& arguments);

}  // namespace understudy::engine
