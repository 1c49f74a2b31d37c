#include "runs/inputs/bad_record_lists.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "base/files/atomic_file.hpp"
#include "base/files/mapped_file.hpp"
#include "base/files/paths.hpp"
#include "base/words.hpp"
#include "formats/text/text_lines.hpp"
#include "persistence/run_store.hpp"
#include "storage/storage.hpp"

namespace understudy::engine {
namespace {

namespace fs = std::filesystem;

// Brings the list to its place, and counts its lines. Nothing if no worker has written one.
std::optional<std::uint64_t> deliver_bad_list(const std::string& written, const std::string& list) {
  if (const auto text = is_url(written) ? storage().get(written) : std::nullopt) {
    if (written != list) write_atomically(list, *text, "name another file with --bad-records");
    return count_line_ends(*text);
  }
  if (is_url(list) || !fs::is_regular_file(list)) return std::nullopt;
  return count_line_ends(MappedFile(list).text());
}

}  // namespace

// It is not in the staging folder, since a run that resumes from a checkpoint does not load again.
std::string bad_list_of_workers(const JobDescription& job, const std::string& input) {
  const std::string& list = job.setups.at(input).bad_list;
  if (list.empty() || is_url(list) || !is_url(job.staging_folder)) return list;
  const RunStore store{.folder = fs::path(job.staging_folder).parent_path()};
  return store.job_folders() / ("bad-records-" + input + ".csv");
}

void check_bad_lists(const RunRequest& request, const JobDescription& job) {
  for (const auto& [name, setup] : job.setups) {
    const fs::path list = setup.bad_list;
    if (list.empty()) continue;
    const fs::file_status status = fs::symlink_status(list);
    bool taken =
        (exists(status) && !is_regular_file(status)) || same_regular_file(list, request.output);
    for (const auto& [input, stamp] : job.stamps) taken = taken || same_regular_file(list, input);
    for (const auto& [output, path] : request.outputs)
      taken = taken || same_regular_file(list, path);
    if (!taken && (is_url(list) || ::access(fs::absolute(list).parent_path().c_str(), W_OK) == 0))
      continue;
    throw InputError(fmt::format(
        "the list of bad records cannot go to {}: {}; name another file with --bad-records",
        list.native(),
        taken ? "it is not a regular file, or the run has another use for it" : last_error()));
  }
}

void remove_bad_lists(const JobDescription& job) {
  for (const auto& [name, setup] : job.setups) {
    if (!is_url(setup.bad_list)) ::unlink(setup.bad_list.c_str());
    if (const std::string list = bad_list_of_workers(job, name); is_url(list))
      storage().remove(list);
  }
}

void report_bad_lists(const JobDescription& job, EventStream& events, RunEnd& end) {
  for (const auto& [name, setup] : job.setups) {
    if (setup.bad_list.empty()) continue;
    double& total = end.results["bad_records"];
    const auto lines = deliver_bad_list(bad_list_of_workers(job, name), setup.bad_list);
    if (!lines) continue;
    const std::uint64_t records = *lines - 1;
    total += static_cast<double>(records);
    events.warn(fmt::format("skipped {} of {}; see {}",
                            count_text(records, "bad record", "bad records"),
                            setup.name.empty() ? job.inputs.at(name) : setup.name, setup.bad_list));
  }
}

}  // namespace understudy::engine
