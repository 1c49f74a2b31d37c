// The formats of a result, and what stands before its rows.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace understudy::engine {

enum class ResultFormat : std::uint8_t { kTsv, kCsv, kJsonLines, kNumpy };

/// The format that an output's name asks for, in any case of letters; TSV if it asks for none.
ResultFormat result_format_for(const std::filesystem::path& output);

/// What every row of a result holds: named columns, or else the numbers of an array.
struct ResultLayout {
  std::vector<std::string> columns;  ///< An array has one, with no name.
  std::string types;                 ///< A `detail::CellType` for each.
  std::uint64_t width = 0;           ///< Of an array.

  bool operator==(const ResultLayout&) const = default;
};

/// In words, for messages.
std::string describe(const ResultLayout& layout);

std::string result_header(ResultFormat format, const ResultLayout& layout, std::uint64_t rows);

}  // namespace understudy::engine
