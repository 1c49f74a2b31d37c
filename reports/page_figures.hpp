// The timeline and the plots of a run's HTML report.
#pragma once

#include <string>

#include "reports/timeline.hpp"

namespace understudy::engine {

/// A lane for each worker, between an axis of time and one of supersteps.
std::string lanes_figure(const Timeline& timeline);

/// Supersteps, bytes, memory and each of the job's counters, against time.
std::string plot_figures(const Timeline& timeline);

}  // namespace understudy::engine
