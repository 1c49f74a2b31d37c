#include "formats/foreign_formats.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <set>
#include <vector>

#include "formats/text_lines.hpp"
#include "understudy/errors.hpp"

namespace understudy::engine {
namespace {

constexpr std::size_t kHeadBytes = std::size_t{64} << 10;

struct Signature {
  std::string_view start;
  std::string_view what;
};

constexpr std::array kSignatures{
    Signature{"\x1f\x8b", "compressed with gzip; unpack it first"},
    Signature{"\x28\xb5\x2f\xfd", "compressed with zstd; unpack it first"},
    Signature{"\x04\x22\x4d\x18", "compressed with LZ4; unpack it first"},
    Signature{"BZh", "compressed with bzip2; unpack it first"},
    Signature{"\xfd\x37\x7a\x58\x5a", "compressed with xz; unpack it first"},
    Signature{"PK\x03\x04", "a ZIP archive or an Excel workbook; unpack it, or save it as CSV"},
    Signature{"PAR1", "a Parquet file; export it as CSV"},
    Signature{"\x93NUMPY", "a NumPy array; write it with numpy.savetxt"},
    Signature{"\xff\xfe", "UTF-16 text; save it as UTF-8"},
    Signature{"\xfe\xff", "UTF-16 text; save it as UTF-8"},
};

[[noreturn]] void refuse(const std::string& path, std::string_view what) {
  throw InputError(path + ": this is " + std::string(what));
}

[[noreturn]] void refuse_format(const std::string& path, const std::string& format) {
  refuse(path, "a " + format + " file, and only edge lists are read: one 'source target' a line");
}

bool starts_in_any_case(std::string_view text, std::string_view lower) {
  return std::ranges::equal(text.substr(0, lower.size()), lower,
                            [](unsigned char a, char b) { return std::tolower(a) == b; });
}

bool all_ids(const std::vector<std::string_view>& fields) {
  return std::ranges::all_of(fields, [](std::string_view id) { return parse_id(id).has_value(); });
}

// The numbers of fields in the first lines that hold only whole numbers, parted by blanks.
std::set<std::size_t> first_widths(std::string_view text) {
  std::set<std::size_t> widths;
  std::vector<std::string_view> fields;
  for (text = text.substr(0, kHeadBytes); text.find('\n') != std::string_view::npos;) {
    if (split_fields(take_line(text), Delimiter::kBlanks, fields) && all_ids(fields)) {
      widths.insert(fields.size());
    }
  }
  return widths;
}

// A METIS file opens with "vertices edges [format]" and then has one line for each vertex, in which
// every edge shows twice.
bool is_metis(const std::string& path, std::string_view header, std::string_view rest) {
  std::vector<std::string_view> fields;
  split_fields(header, Delimiter::kBlanks, fields);
  if (fields.size() < 2 || fields.size() > 4 || !all_ids(fields)) return false;
  const bool named = path.ends_with(".graph") || path.ends_with(".metis");
  if (!named && first_widths(rest).size() < 2) return false;

  std::int64_t vertices = *parse_id(fields[0]);
  const std::int64_t edges = *parse_id(fields[1]);
  std::int64_t numbers = 0;
  while (!rest.empty()) {
    const std::string_view line = take_line(rest);
    if (line.starts_with('%')) continue;
    if (!trim(line).empty()) {
      if (vertices <= 0) return false;
      split_fields(line, Delimiter::kBlanks, fields);
      numbers += std::ssize(fields);
    }
    if (vertices > 0) --vertices;
  }
  return named ? numbers / 2 >= edges : vertices == 0 && numbers / 2 == edges;
}

}  // namespace

void refuse_binary_formats(const std::string& path, std::string_view text) {
  for (const Signature& signature : kSignatures) {
    if (text.starts_with(signature.start)) refuse(path, signature.what);
  }
  if (text.substr(0, 64).find('\0') != std::string_view::npos) {
    refuse(path, "binary data or UTF-16 text; save it as UTF-8 text");
  }
}

void refuse_foreign_formats(const std::string& path, std::string_view text) {
  refuse_binary_formats(path, text);
  std::string_view line;
  while (!text.empty() && holds_no_data(line)) {
    line = trim(take_line(text));
    const std::string_view banner =
        line.substr(std::min(line.find_first_not_of("% "), line.size()));
    if (starts_in_any_case(banner, "matrixmarket")) refuse_format(path, "Matrix Market");
  }
  if (path.ends_with(".mtx")) refuse_format(path, "Matrix Market");
  if (starts_in_any_case(line, "*vertices")) refuse_format(path, "Pajek");
  if (is_metis(path, line, text)) refuse_format(path, "METIS");
  while (!text.empty() && (line.empty() || line.starts_with('c'))) line = trim(take_line(text));
  if (line.starts_with("p sp") || line.starts_with("p edge")) refuse_format(path, "DIMACS");
}

void refuse_adjacency_lists(const std::string& path, std::string_view text) {
  if (first_widths(text).size() < 3) return;
  throw InputError(path + ": the lines differ in length like lists of neighbours, and only edge " +
                   "lists are read; if each line is one edge, say so with --columns 1,2");
}

}  // namespace understudy::engine
