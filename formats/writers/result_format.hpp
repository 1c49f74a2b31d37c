// The file formats of a result, with their headers and footers.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace understudy::engine {

/// A stored job description holds these numbers, so a new format goes last.
enum class ResultFormat : std::uint8_t {
  kTsv,
  kCsv,
  kJsonLines,
  kNumpy,
  kJson,
  kColumns,
  kParquet
};

/// Goes by the extension, ignoring case and a suffix such as ".gz". The default is TSV.
ResultFormat result_format_for(const std::filesystem::path& output);

/// The parts of such a result are blocks of typed columns.
constexpr bool is_columnar(ResultFormat format) {
  return format == ResultFormat::kColumns || format == ResultFormat::kParquet;
}

/// Throws InputError if the name promises a well-known format that is not written.
void check_result_name(const std::filesystem::path& output);

/// What every row of a result holds: named columns, or else the numbers of an array.
struct ResultLayout {
  std::vector<std::string> columns;  ///< An array has "", and then any names for its numbers.
  std::string types;                 ///< A `detail::CellType` for each.
  std::uint64_t width = 0;           ///< Of an array.

  bool operator==(const ResultLayout&) const = default;
};

std::string describe(const ResultLayout& layout);

/// Starts the line of a TSV file that names the columns of an array.
inline constexpr const char* kNamesMark = "# ";

std::string result_header(ResultFormat format, const ResultLayout& layout, std::uint64_t rows);
const char* result_footer(ResultFormat format);

}  // namespace understudy::engine
