// Records that cannot be read: they end the run, or under --max-bad-records are counted and listed.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>

#include "formats/content.hpp"

namespace understudy::engine {

/// What is wrong with the record at an offset.
using CauseAt = std::function<std::string(std::size_t offset)>;

/// Throws InputError, which names the `first`, if `bad` of `all` records are more than is allowed.
void check_bad_records(const Content& content, std::uint64_t bad, std::uint64_t all,
                       std::size_t first, const CauseAt& cause_at);

/// Writes the source's list, as CSV with a header and one line for each of the ascending offsets.
void list_bad_records(const Content& content, std::span<const std::uint64_t> offsets,
                      const CauseAt& cause_at);

}  // namespace understudy::engine
