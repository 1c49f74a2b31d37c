// The files in which workers list the records that --max-bad-records lets them skip.
#pragma once

#include "runs/event_stream.hpp"
#include "runs/job_description.hpp"

namespace understudy::engine {

/// Throws InputError if a list would replace anything but a regular file that the run does not use.
void check_bad_lists(const RunRequest& request, const JobDescription& job);

/// Removes those of an earlier run.
void remove_bad_lists(const JobDescription& job);

/// Warns of each list, and puts the number of records in all among the results.
void report_bad_lists(const JobDescription& job, EventStream& events, RunEnd& end);

}  // namespace understudy::engine
