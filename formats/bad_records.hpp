// Records that cannot be parsed. They fail the run, unless --max-bad-records allows skipping them.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>

#include "formats/bytes/content.hpp"

namespace understudy::engine {

/// What is wrong with the record at an offset.
using CauseAt = std::function<std::string(std::size_t offset)>;

/// Throws InputError for the record at offset `first` if `bad` out of `all` exceeds the allowance.
void check_bad_records(const Content& content, std::uint64_t bad, std::uint64_t all,
                       std::size_t first, const CauseAt& cause_at);

/// Writes `Source::bad_list` as CSV, with a header and a line for each of the ascending `offsets`.
void list_bad_records(const Content& content, std::span<const std::uint64_t> offsets,
                      const CauseAt& cause_at);

}  // namespace understudy::engine
