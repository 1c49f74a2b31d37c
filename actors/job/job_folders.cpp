#include "actors/job/job_folders.hpp"

#include <fmt/core.h>

#include "understudy/job.hpp"

namespace understudy::engine {
namespace {

[[noreturn]] void refuse_folder_in_bucket(const char* call) {
  throw FatalError(fmt::format(
      "the job calls {}, which a bucket cannot provide; name a folder as the --run-dir", call));
}

}  // namespace

void give_folders(Job& job, const RunStore& store, Epoch epoch, Address address) {
  // The names sort by age, so an attempt that was wrongly presumed dead removes nothing newer.
  const std::string name = fmt::format("{:016x}-{:08x}", epoch.value, address.attempt.value);
  const std::filesystem::path own = store.job_folders() / fmt::format("w{}", address.worker.value);
  detail::JobAccess::folders(job) = [name, own, files = store.files,
                                     in_bucket = is_url(store.folder)](bool lasting) {
    if (lasting && in_bucket) refuse_folder_in_bucket("lasting_folder");
    const std::filesystem::path folder = lasting ? own / "lasting" : own / "temporary" / name;
    files->make_folder(folder);
    if (lasting) return folder.native();
    for (const std::string& other : files->list(folder.parent_path())) {
      std::error_code ignored;
      if (other < name) remove_all(folder.parent_path() / other, ignored);
    }
    return folder.native();
  };
}

void give_folders_for_replay(Job& job, const RunStore& store, WorkerId worker) {
  const std::filesystem::path own = store.job_folders() / fmt::format("w{}", worker.value);
  std::error_code ignored;
  remove_all(own / "replay", ignored);
  detail::JobAccess::folders(job) = [own, files = store.files](bool lasting) {
    if (is_url(own)) refuse_folder_in_bucket("temporary_folder in a replay");
    const std::filesystem::path folder = own / (lasting ? "lasting" : "replay");
    files->make_folder(folder);
    return folder.native();
  };
}

}  // namespace understudy::engine
