#include "runs/output/parts.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <map>
#include <vector>

#include "base/files/retrying_file.hpp"
#include "formats/columns/parquet.hpp"

namespace understudy::engine {
namespace {

constexpr std::size_t kBlockBytes = ResultEncoder::kBlockBytes;

// The types of the rows among which --top can choose.
constexpr std::string_view kIdAndDouble = "id";
constexpr std::string_view kIdAndInteger = "ii";

ResultLayout layout_of(std::span<const Column> columns, std::size_t width) {
  ResultLayout layout{.width = width};
  for (const Column& column : columns) {
    layout.columns.emplace_back(column.name());
    layout.types += static_cast<char>(column.type());
  }
  return layout;
}

ResultLayout layout_of(const Part& part) { return {part.columns, part.types, part.width}; }

bool fits(const ResultLayout& layout, std::span<const Column> columns, std::size_t width) {
  return layout.width == width &&
         std::ranges::equal(layout.columns, columns, {}, {}, &Column::name) &&
         std::ranges::equal(layout.types, columns, {}, {},
                            [](const Column& column) { return static_cast<char>(column.type()); });
}

[[noreturn]] void fail_on_mixed_layouts(const std::string& output, const ResultLayout& first,
                                        const ResultLayout& second) {
  throw FatalError(fmt::format("the job wrote to its output{} both {} and {}",
                               output.empty() ? "" : " '" + output + "'", describe(first),
                               describe(second)));
}

std::size_t rows_in(std::span<const Column> columns, std::size_t width) {
  if (columns.empty()) throw FatalError("the job wrote rows of no columns");
  const Column& first = columns.front();
  for (const Column& column : columns) {
    if (width != 0 || column.size() == first.size()) continue;
    throw FatalError(fmt::format("the job wrote {} rows of '{}' with {} of '{}'", first.size(),
                                 first.name(), column.size(), column.name()));
  }
  if (width == 0) return first.size();
  if (first.size() % width == 0) return first.size() / width;
  throw FatalError(fmt::format(
      "the job wrote {} numbers to an array, which are not whole rows of {}", first.size(), width));
}

template <class Value>
void add_to(TopRows<Value>& top, std::span<const Column> columns) {
  for (std::size_t row = 0; row < columns[0].size(); ++row) {
    detail::Cell id{};
    detail::Cell value{};
    columns[0].read(row, 1, &id);
    columns[1].read(row, 1, &value);
    top.add({static_cast<std::int64_t>(id.word), std::bit_cast<Value>(value.word)});
  }
}

// With --top the root must compare rows, so a part holds them in binary form. After the rows comes
// each of their ids that has a text, followed by the text's length and bytes.
template <class Plain>
void put_plain(std::string& bytes, const Plain& value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

template <class Plain>
Plain take_plain(std::string_view& bytes) {
  Plain value{};
  bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(&value), sizeof value));
  return value;
}

bool is_text(char type) { return type == static_cast<char>(detail::CellType::kText); }

void read_part(const RunStore& store, const Part& part, const ByteSink& sink) {
  if (part.file.empty()) return;
  const std::filesystem::path path = store.parts() / part.file;
  const auto damaged = [&](const char* how) {
    return DamagedFile(fmt::format("{}, a part of the output, {}", path.native(), how));
  };
  const std::unique_ptr<File> file = open_with_retries(*store.files, path);
  std::vector<char> buffer(std::min<std::uint64_t>(kBlockBytes, part.bytes));
  std::uint64_t sum = 0;
  for (std::uint64_t offset = 0; offset < part.bytes; offset += kBlockBytes) {
    const std::span block(buffer.data(), std::min<std::uint64_t>(kBlockBytes, part.bytes - offset));
    if (file->read(offset, std::as_writable_bytes(block)) != block.size()) {
      throw damaged("is cut short");
    }
    sum = XXH3_64bits_withSeed(block.data(), block.size(), sum);
    sink({block.data(), block.size()});
  }
  if (sum != part.checksum) throw damaged("has changed since it was written");
}

// Returns how many cells were guarded.
template <class Value>
std::uint64_t join_top(const RunStore& store, std::span<const Part> parts, std::uint64_t count,
                       const ResultLayout& layout, ResultEncoder encoder) {
  TopRows<Value> top(count);
  std::map<std::int64_t, std::string> texts;
  for (const Part& part : parts) {
    std::string bytes;
    read_part(store, part, [&](std::string_view block) { bytes += block; });
    std::string_view rest = bytes;
    for (std::uint64_t row = 0; row < part.rows; ++row) top.add(take_plain<ResultRow<Value>>(rest));
    while (!rest.empty()) {
      std::string& text = texts[take_plain<std::int64_t>(rest)];
      const auto length = take_plain<std::size_t>(rest);
      rest.remove_prefix((text = rest.substr(0, length)).size());
    }
  }
  std::vector<std::int64_t> ids;
  std::vector<Value> values;
  for (const auto& [id, value] : top.take()) {
    ids.push_back(id);
    values.push_back(value);
  }
  const auto text_of = [&](std::int64_t id) {
    return texts.contains(id) ? std::optional<std::string_view>(texts.at(id)) : std::nullopt;
  };
  const std::vector<Column> columns{{"", ids}, {"", values}};
  encoder.append(
      IdColumns(
          columns, [&](std::size_t place) { return is_text(layout.types[place]); }, text_of)
          .columns());
  encoder.finish();
  return encoder.guarded_cells();
}

std::vector<Part> parts_of(std::span<const WorkerOutput> workers, const std::string& output) {
  std::vector<Part> parts;
  for (const WorkerOutput& worker : workers) {
    const auto part = std::ranges::find(worker.parts, output, &Part::output);
    if (part != worker.parts.end()) parts.push_back(*part);
  }
  return parts;
}

}  // namespace

bool TextIds::are_in(const Column& column) const {
  const bool integers =
      column.type() == detail::CellType::kInteger || column.type() == detail::CellType::kUnsigned;
  return !texts.empty() && integers && columns.contains(column.name());
}

PartWriter::PartWriter(const RunStore& store, std::string output, const std::string& file,
                       const ResultShape& shape, TextIds ids)
    : files_(*store.files),
      path_(store.parts() / file),
      shape_(shape),
      ids_(std::move(ids)),
      top_(shape.top.value_or(0), shape.top.value_or(0)),
      part_{.output = std::move(output)} {}

PartWriter::~PartWriter() {
  if (file_) best_effort([this] { files_.remove(path_); });
}

void PartWriter::append(std::span<const Column> columns, std::size_t width) {
  const std::size_t rows = rows_in(columns, width);
  if (!encoder_) begin(columns, width);
  if (!fits(given_, columns, width))
    fail_on_mixed_layouts(part_.output, given_, layout_of(columns, width));
  check_no_gap();
  if (!shape_.top) {
    const auto holds_ids = [&](std::size_t place) {
      return layout_.types[place] != given_.types[place];
    };
    encoder_->append(layout_.types == given_.types
                         ? columns
                         : IdColumns(columns, holds_ids, std::cref(ids_)).columns());
    part_.rows += rows;
  } else if (given_.types == kIdAndDouble) {
    add_to(std::get<TopRows<double>>(top_), columns);
  } else {
    add_to(std::get<TopRows<std::int64_t>>(top_), columns);
  }
}

template <class Value>
void PartWriter::store_top(TopRows<Value>& top) {
  std::string bytes;
  std::set<std::int64_t> ids;
  for (const ResultRow<Value>& row : top.take()) {
    put_plain(bytes, row);
    ++part_.rows;
    if (is_text(layout_.types[0])) ids.insert(row.id);
    if (is_text(layout_.types[1])) ids.insert(static_cast<std::int64_t>(row.value));
  }
  for (const std::int64_t id : ids) {
    if (!ids_.texts.has(id)) continue;
    put_plain(bytes, id);
    put_plain(bytes, ids_.texts.of(id).size());
    bytes += ids_.texts.of(id);
  }
  for (std::size_t done = 0; done < bytes.size(); done += kBlockBytes) {
    store(std::string_view(bytes).substr(done, kBlockBytes));
  }
}

Part PartWriter::finish() {
  store_top(std::get<TopRows<double>>(top_));
  store_top(std::get<TopRows<std::int64_t>>(top_));
  if (encoder_) encoder_->finish();
  check_no_gap();
  if (file_) {
    file_->close();
    part_.file = path_.filename();
  }
  file_.reset();
  part_.columns = layout_.columns;
  part_.types = layout_.types;
  part_.width = layout_.width;
  return part_;
}

void PartWriter::begin(std::span<const Column> columns, std::size_t width) {
  ResultLayout layout = layout_of(columns, width);
  const std::set<std::string> names(layout.columns.begin(), layout.columns.end());
  if (layout.width == 0 && (names.size() != layout.columns.size() || names.contains(""))) {
    throw FatalError("each column needs a name of its own, but the job wrote " + describe(layout));
  }
  const bool has_values = layout.types == kIdAndDouble || layout.types == kIdAndInteger;
  if (shape_.top && !(has_values && layout.columns[0] == "id")) {
    throw InputError("--top needs rows of an id and a value, but the job writes " +
                     describe(layout));
  }
  given_ = layout;
  for (std::size_t place = 0; place < columns.size(); ++place) {
    if (ids_.are_in(columns[place]))
      layout.types[place] = static_cast<char>(detail::CellType::kText);
  }
  encoder_.emplace(shape_.format, layout, [this](std::string_view block) { store(block); });
  layout_ = std::move(layout);
}

void PartWriter::store(std::string_view block) {
  const bool failed_before = std::exchange(write_failed_, true);
  if (!file_) file_ = files_.open(path_, FileSystem::Mode::kCreate);
  const std::span<const std::byte> bytes = std::as_bytes(std::span(block));
  file_->write(part_.bytes, {&bytes, 1});
  part_.bytes += bytes.size();
  part_.checksum = XXH3_64bits_withSeed(block.data(), block.size(), part_.checksum);
  write_failed_ = failed_before;
}

void PartWriter::check_no_gap() const {
  if (write_failed_)
    throw TransientError("the job continued after a write to its output had failed");
}

Joined join_parts(const RunStore& store, std::span<const WorkerOutput> workers,
                  const std::string& output, const ResultShape& shape, const ByteSink& sink) {
  std::vector<Part> parts = parts_of(workers, output);
  std::erase_if(parts, [](const Part& part) { return part.columns.empty(); });
  const ResultLayout layout = parts.empty()
                                  ? ResultLayout{{"id", "value"}, std::string(kIdAndDouble)}
                                  : layout_of(parts[0]);
  std::uint64_t rows = 0;
  for (const Part& part : parts) {
    if (layout_of(part) != layout) fail_on_mixed_layouts(output, layout, layout_of(part));
    rows += part.rows;
  }
  Joined joined{std::min(rows, shape.top.value_or(rows))};
  const auto write = [&](const ByteSink& plain) {
    plain(result_header(shape.format, layout, joined.rows));
    bool before_comma = shape.format == ResultFormat::kJson;
    const ByteSink body = [&](std::string_view bytes) {
      plain(bytes.substr(std::exchange(before_comma, false) ? 1 : 0));
    };
    if (shape.top) {
      const auto join =
          layout.types[1] == kIdAndDouble[1] ? join_top<double> : join_top<std::int64_t>;
      joined.guarded_cells = join(store, parts, joined.rows, layout, {shape.format, layout, body});
    } else {
      for (const Part& part : parts) read_part(store, part, body);
    }
    plain(result_footer(shape.format));
  };
  shape.format == ResultFormat::kParquet ? write_parquet(write, sink)
                                         : compress(shape.compression, write, sink);
  return joined;
}

}  // namespace understudy::engine
