#include "runs/directory/part_names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <vector>

namespace understudy::engine {
namespace {

// The name with one zero for each run of digits.
std::string shape_of(const std::string& name) {
  std::string shape;
  for (const char letter : name) {
    const bool digit = letter >= '0' && letter <= '9';
    if (!digit || !shape.ends_with('0')) shape += digit ? '0' : letter;
  }
  return shape;
}

std::vector<std::string> names_like(FileSystem& files, const std::filesystem::path& folder,
                                    const std::string& sample) {
  std::vector<std::string> names = files.list(folder);
  std::erase_if(names,
                [shape = shape_of(sample)](const auto& name) { return shape_of(name) != shape; });
  return names;
}

}  // namespace

std::string part_name(const PartOwner& owner, std::size_t output) {
  return fmt::format("s{}-o{}-w{}-e{}-a{}.part", owner.superstep, output, owner.worker.value,
                     owner.epoch.value, owner.attempt.value);
}

std::string failure_name(Epoch epoch, std::uint64_t number, WorkerId worker, Attempt attempt) {
  return fmt::format("{:010}-{:08}-w{}-a{}.txt", epoch.value >> 32U, number, worker.value,
                     attempt.value);
}

void remove_parts(const RunStore& store, std::uint64_t last) {
  for (const std::string& name : names_like(*store.files, store.parts(), part_name({}, 0))) {
    std::uint64_t superstep = 0;
    std::from_chars(name.data() + 1, name.data() + name.size(), superstep);
    if (superstep <= last) store.files->remove(store.parts() / name);
  }
}

void remove_failures(const RunStore& store, std::size_t kept) {
  std::vector<std::string> names =
      names_like(*store.files, store.failures(), failure_name({}, 0, {}, {}));
  names.resize(names.size() - std::min(kept, names.size()));
  for (const std::string& name : names) store.files->remove(store.failures() / name);
}

}  // namespace understudy::engine
