// The first step of a launch: checking a request against its job, and finding what it names.
#pragma once

#include <set>

#include "runs/directory/declarations.hpp"
#include "runs/launch/devices.hpp"
#include "runs/output/publisher.hpp"

namespace understudy::engine {

/// The list of bad records, if the output is not a file that it could lie beside.
inline constexpr const char* kDefaultBadRecords = "understudy-bad-records.csv";

/// Checks the parameters, inputs and outputs, and stamps the inputs. Throws InputError.
JobDescription describe_job(const RunRequest& request);

/// Construction changes nothing on disk. Throws InputError or Unavailable.
struct ResolvedRequest {
  explicit ResolvedRequest(const RunRequest& given, const S3Client& s3 = S3Client())
      : request(given),
        job(describe_job(given)),
        devices(choose_devices(given, job)),
        publisher(given, job, s3) {}

  const RunRequest& request;
  JobDescription job;
  DeviceChoice devices;
  Publisher publisher;
};

struct PreRunResult {
  std::optional<std::uint64_t> expected_supersteps;
  Declarations declared;
  std::set<std::string> changeable;  ///< The options of the parameters that may differ on resume.
};

/// Calls `Job::before_run`, and changes `job` as that asks. Throws Skipped, or what the hook
/// throws. The hook may read a pipe, so this comes after pipes have been copied.
PreRunResult call_before_run(const RunRequest& request, JobDescription& job);

}  // namespace understudy::engine
