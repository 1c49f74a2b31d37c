#include "formats/writers/result_format.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <span>

#include "formats/bytes/compression.hpp"
#include "formats/columns/column_stream.hpp"
#include "formats/text/text_lines.hpp"
#include "formats/writers/escapes.hpp"
#include "understudy/detail/column.hpp"
#include "understudy/errors.hpp"

namespace understudy::engine {
namespace {

using detail::CellType;

static_assert(std::endian::native == std::endian::little, "the NumPy header says little-endian");

struct TypeNames {
  const char* plural;
  const char* numpy;
};

TypeNames names_of(char type) {
  switch (static_cast<CellType>(type)) {
    case CellType::kInteger: return {"integers", "'<i8'"};
    case CellType::kUnsigned: return {"unsigned integers", "'<u8'"};
    case CellType::kDouble: return {"doubles", "'<f8'"};
    case CellType::kFloat: return {"floats", "'<f4'"};
    case CellType::kText: break;
  }
  return {"text", ""};
}

template <class TextOf>
std::string listed(std::uint64_t count, const char* between, const TextOf& text_of) {
  std::string list;
  for (std::uint64_t i = 0; i < count; ++i) list.append(i == 0 ? "" : between).append(text_of(i));
  return list;
}

// A table is an array of records, since an array of doubles could not hold every integer.
std::string numpy_fields(const ResultLayout& layout, std::uint64_t rows) {
  constexpr const char* kFields = "{{'descr': {}, 'fortran_order': False, 'shape': ({},{}), }}";
  if (layout.width != 0) {
    return fmt::format(kFields, names_of(layout.types[0]).numpy, rows,
                       fmt::format(" {}", layout.width));
  }
  const std::string record = listed(layout.columns.size(), ", ", [&](std::size_t i) {
    return fmt::format("({}, {})", string_literal(layout.columns[i]),
                       names_of(layout.types[i]).numpy);
  });
  return fmt::format(kFields, "[" + record + "]", rows, "");
}

std::string numpy_header(std::string fields) {
  // Version 1 is read everywhere, but holds neither UTF-8 nor more than 64 KiB.
  const bool plain = fields.size() < 60'000 &&
                     std::ranges::all_of(fields, [](unsigned char code) { return code < 0x80; });
  std::string header = {'\x93', 'N', 'U', 'M', 'P', 'Y', plain ? '\1' : '\3', '\0'};
  const std::size_t length_bytes = plain ? 2 : 4;
  fields.append(63 - (header.size() + length_bytes + fields.size()) % 64, ' ') += '\n';
  const std::size_t length = fields.size();
  return header.append(reinterpret_cast<const char*>(&length), length_bytes) + fields;
}

ColumnSchema schema_of(const ResultLayout& layout, std::uint64_t rows) {
  ColumnSchema schema{.rows = rows};
  for (std::size_t at = 0; at < layout.columns.size(); ++at) {
    if (layout.width != 0 && at != 0) {
      schema.element_names.push_back(layout.columns[at]);
    } else {
      schema.fields.push_back({layout.columns[at], names_of(layout.types[at]).plural,
                               static_cast<ColumnType>(layout.types[at]), layout.width});
    }
  }
  return schema;
}

std::string format_extension(const std::filesystem::path& output) {
  const std::filesystem::path plain = without_compression_suffix(output.native());
  return lower_case(plain.extension().native());
}

}  // namespace

ResultFormat result_format_for(const std::filesystem::path& output) {
  const std::string extension = format_extension(output);
  if (extension == ".csv") return ResultFormat::kCsv;
  if (extension == ".parquet" || extension == ".pq") return ResultFormat::kParquet;
  if (extension == ".json") return ResultFormat::kJson;
  if (extension == ".jsonl" || extension == ".ndjson") return ResultFormat::kJsonLines;
  return extension == ".npy" ? ResultFormat::kNumpy : ResultFormat::kTsv;
}

void check_result_name(const std::filesystem::path& output) {
  constexpr std::string_view kNotWritten =
      " .arrow .feather .ipc .orc .avro .xlsx .xlsm .xlsb .xls .ods .h5 .hdf5 .hdf .nc"
      " .zarr .npz .mat .pkl .pickle .pt .rds .rdata .dta .sav .db .sqlite .sqlite3 .duckdb .sql"
      " .xml .html .htm .yaml .yml .toml .geojson .msgpack .mtx .graphml .gexf .gml .dot .gv .net"
      " .libsvm .arff .png .jpg .jpeg .svg .pdf .zip .tar .tgz .tbz2 .txz .7z .rar .br .z .lzma .lz"
      " .lzo .snappy .gzip .bz .gz .bz2 .xz .zst .lz4 ";
  if (result_format_for(output) == ResultFormat::kParquet &&
      !compression_for(output.native()).empty()) {
    throw InputError("cannot write " + output.native() +
                     ": Parquet is compressed already, so end the name with .parquet");
  }
  const std::string extension = format_extension(output);
  if (extension.empty() || kNotWritten.find(" " + extension + " ") == kNowhere) return;
  throw InputError(fmt::format(
      "cannot write {}: results are not written as {} files; name a .parquet file, or a .tsv, "
      ".csv, .json, .jsonl or .npy file, which may end in .gz, .bz2, .xz, .zst or .lz4",
      output.native(), extension));
}

std::string describe(const ResultLayout& layout) {
  if (layout.width != 0) {
    return fmt::format("an array of {}, {} wide", names_of(layout.types[0]).plural, layout.width);
  }
  return "the columns " + listed(layout.columns.size(), ", ", [&](std::size_t i) {
           return fmt::format("'{}' ({})", layout.columns[i], names_of(layout.types[i]).plural);
         });
}

std::string result_header(ResultFormat format, const ResultLayout& layout, std::uint64_t rows) {
  if (format == ResultFormat::kNumpy) return numpy_header(numpy_fields(layout, rows));
  if (is_columnar(format)) return encode(schema_of(layout, rows));
  if (format == ResultFormat::kJson) return "[";
  const std::span names = std::span(layout.columns).subspan(layout.width != 0 ? 1 : 0);
  if (format == ResultFormat::kTsv && layout.width != 0 && !names.empty()) {
    return kNamesMark + listed(names.size(), "\t", [&](auto i) { return tsv_cell(names[i]); }) +
           "\n";
  }
  if (format != ResultFormat::kCsv) return "";
  const auto name = [&](std::size_t i) {
    return names.empty() ? fmt::format("c{}", i + 1) : csv_cell(names[i]);
  };
  return listed(names.empty() ? layout.width : names.size(), ",", name) + "\n";
}

const char* result_footer(ResultFormat format) {
  return format == ResultFormat::kJson ? "\n]\n" : "";
}

}  // namespace understudy::engine
