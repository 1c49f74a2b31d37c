// The files in which workers list the records that --max-bad-records lets them skip.
#pragma once

#include "runs/launch/event_stream.hpp"
#include "runs/launch/job_description.hpp"

namespace understudy::engine {

/// Where a worker writes an input's list. If the hosts share only a bucket, it is there until
/// `report_bad_lists` moves it to its place.
std::string bad_list_of_workers(const JobDescription& job, const std::string& input);

/// Throws InputError if a list would replace anything but a regular file that the run does not use.
void check_bad_lists(const RunRequest& request, const JobDescription& job);

/// Removes the lists of an earlier run.
void remove_bad_lists(const JobDescription& job);

/// Warns about each list, and adds the total number of skipped records to the results.
void report_bad_lists(const JobDescription& job, EventStream& events, RunEnd& end);

}  // namespace understudy::engine
