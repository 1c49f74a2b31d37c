#include "runs/inputs/bad_record_lists.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "base/files/mapped_file.hpp"
#include "base/files/paths.hpp"
#include "base/words.hpp"
#include "formats/text/text_lines.hpp"

namespace understudy::engine {

namespace fs = std::filesystem;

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
    if (!taken && ::access(fs::absolute(list).parent_path().c_str(), W_OK) == 0) continue;
    throw InputError(fmt::format(
        "the list of bad records cannot go to {}: {}; name another file with --bad-records",
        list.native(),
        taken ? "it is not a regular file, or the run has another use for it" : last_error()));
  }
}

void remove_bad_lists(const JobDescription& job) {
  for (const auto& [name, setup] : job.setups) ::unlink(setup.bad_list.c_str());
}

void report_bad_lists(const JobDescription& job, EventStream& events, RunEnd& end) {
  for (const auto& [name, setup] : job.setups) {
    if (setup.bad_list.empty()) continue;
    double& total = end.results["bad_records"];
    if (!fs::is_regular_file(setup.bad_list)) continue;
    const std::uint64_t records = count_line_ends(MappedFile(setup.bad_list).text()) - 1;
    total += static_cast<double>(records);
    events.warn(fmt::format("skipped {} of {}; see {}",
                            count_text(records, "bad record", "bad records"),
                            setup.name.empty() ? job.inputs.at(name) : setup.name, setup.bad_list));
  }
}

}  // namespace understudy::engine
