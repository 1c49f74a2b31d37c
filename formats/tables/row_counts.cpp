#include "formats/tables/row_counts.hpp"

#include <fmt/format.h>

#include <fstream>
#include <optional>

#include "base/files/atomic_file.hpp"
#include "formats/bytes/unpacking_lock.hpp"
#include "understudy/errors.hpp"

namespace understudy::engine {
namespace {

std::optional<RowCounts> stored_counts(const std::string& path) {
  RowCounts counts;
  std::size_t bad = 0;
  std::ifstream file(path);
  file >> counts.ends_within_record >> counts.rows >> counts.indices.first >> counts.indices.last >>
      counts.indices.listed >> bad;
  for (std::uint64_t offset = 0; counts.bad.size() < bad && file >> offset;) {
    counts.bad.push_back(offset);
  }
  return file ? std::optional(std::move(counts)) : std::nullopt;
}

}  // namespace

void RowCounts::add(const RowCounts& later) {
  rows += later.rows;
  indices.include(later.indices);
  bad.insert(bad.end(), later.bad.begin(), later.bad.end());
}

RowCounts count_once(const std::string& path, const std::function<RowCounts()>& count) {
  if (path.empty()) return count();
  std::optional<RowCounts> counts = stored_counts(path);
  if (counts) return std::move(*counts);
  try {
    const Descriptor lock = lock_for_unpacking(path + ".lock");
    counts = stored_counts(path);
    if (counts) return std::move(*counts);
    const auto& [rows, indices, bad, cut] = counts.emplace(count());
    write_atomically(path,
                     fmt::format("{:d} {} {} {} {} {} {}\n", cut, rows, indices.first, indices.last,
                                 indices.listed, bad.size(), fmt::join(bad, " ")),
                     kNeedsRoom);
  } catch (const std::runtime_error&) {
    // A full disk costs only time. An error of `count` itself comes again below.
  }
  return counts ? std::move(*counts) : count();
}

}  // namespace understudy::engine
