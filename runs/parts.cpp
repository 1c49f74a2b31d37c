#include "runs/parts.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <set>
#include <vector>

#include "persistence/stored_name.hpp"

namespace understudy::engine {
namespace {

constexpr std::size_t kBlockBytes = ResultEncoder::kBlockBytes;

// With --top the root must compare rows, so parts hold them as the plain records of this format.
constexpr ResultFormat kRecords = ResultFormat::kNumpy;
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

[[noreturn]] void refuse_mixture(const std::string& output, const ResultLayout& first,
                                 const ResultLayout& second) {
  throw FatalError(fmt::format("the job wrote to its output{} both {} and {}",
                               output.empty() ? "" : " '" + output + "'", describe(first),
                               describe(second)));
}

std::size_t rows_in(std::span<const Column> columns, std::size_t width) {
  if (columns.empty()) throw FatalError("the job wrote rows of no columns");
  const Column& first = columns.front();
  for (const Column& column : columns) {
    if (column.size() == first.size()) continue;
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

template <class Value>
std::size_t encode(TopRows<Value>& top, ResultEncoder& encoder) {
  std::vector<std::int64_t> ids;
  std::vector<Value> values;
  for (const auto& [id, value] : top.take()) {
    ids.push_back(id);
    values.push_back(value);
  }
  encoder.append(std::vector<Column>{{"", ids}, {"", values}});
  return ids.size();
}

void read_part(const RunStore& store, const Part& part, const ByteSink& sink) {
  if (part.file.empty()) return;
  const std::filesystem::path path = store.parts() / part.file;
  const auto damaged = [&](const char* how) {
    return DamagedFile(fmt::format("{}, a part of the output, {}", path.native(), how));
  };
  const std::unique_ptr<File> file = store.files->open(path, FileSystem::Mode::kRead);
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

template <class Value>
void join_top(const RunStore& store, std::span<const Part> parts, std::uint64_t count,
              ResultEncoder encoder) {
  ResultRow<Value> row;
  static_assert(kBlockBytes % sizeof row == 0);
  TopRows<Value> top(count);
  for (const Part& part : parts) {
    read_part(store, part, [&](std::string_view block) {
      for (; block.size() >= sizeof row; block.remove_prefix(sizeof row)) {
        std::memcpy(&row, block.data(), sizeof row);
        top.add(row);
      }
    });
  }
  encode(top, encoder);
  encoder.finish();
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

PartWriter::PartWriter(const RunStore& store, std::string output, const std::string& file,
                       const ResultShape& shape)
    : files_(*store.files),
      path_(store.parts() / file),
      shape_(shape),
      top_(shape.top.value_or(0), shape.top.value_or(0)),
      part_{.output = std::move(output)} {}

PartWriter::~PartWriter() {
  if (file_) best_effort([this] { files_.remove(path_); });
}

void PartWriter::append(std::span<const Column> columns, std::size_t width) {
  const std::size_t rows = rows_in(columns, width);
  if (!encoder_) begin(layout_of(columns, width));
  if (!fits(layout_, columns, width)) {
    refuse_mixture(part_.output, layout_, layout_of(columns, width));
  }
  check_no_gap();
  if (!shape_.top) {
    encoder_->append(columns);
    part_.rows += rows;
  } else if (layout_.types == kIdAndDouble) {
    add_to(std::get<TopRows<double>>(top_), columns);
  } else {
    add_to(std::get<TopRows<std::int64_t>>(top_), columns);
  }
}

Part PartWriter::finish() {
  if (encoder_ && shape_.top) {
    part_.rows = encode(std::get<TopRows<double>>(top_), *encoder_) +
                 encode(std::get<TopRows<std::int64_t>>(top_), *encoder_);
  }
  if (encoder_) encoder_->finish();
  check_no_gap();
  if (file_) part_.file = path_.filename();
  file_.reset();
  part_.columns = layout_.columns;
  part_.types = layout_.types;
  part_.width = layout_.width;
  return part_;
}

void PartWriter::begin(ResultLayout layout) {
  const std::set<std::string> names(layout.columns.begin(), layout.columns.end());
  if (layout.width == 0 && (names.size() != layout.columns.size() || names.contains(""))) {
    throw FatalError("each column needs a name of its own, but the job wrote " + describe(layout));
  }
  const bool has_values = layout.types == kIdAndDouble || layout.types == kIdAndInteger;
  if (shape_.top && !(has_values && layout.columns[0] == "id")) {
    throw InputError("--top needs rows of an id and a value, but the job writes " +
                     describe(layout));
  }
  encoder_.emplace(shape_.top ? kRecords : shape_.format, layout,
                   [this](std::string_view block) { store(block); });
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
  if (write_failed_) throw TransientError("the job went on after its output had failed");
}

std::uint64_t join_parts(const RunStore& store, std::span<const WorkerOutput> workers,
                         const std::string& output, const ResultShape& shape,
                         const ByteSink& sink) {
  std::vector<Part> parts = parts_of(workers, output);
  std::erase_if(parts, [](const Part& part) { return part.columns.empty(); });
  const ResultLayout layout = parts.empty()
                                  ? ResultLayout{{"id", "value"}, std::string(kIdAndDouble)}
                                  : layout_of(parts[0]);
  std::uint64_t rows = 0;
  for (const Part& part : parts) {
    if (layout_of(part) != layout) refuse_mixture(output, layout, layout_of(part));
    rows += part.rows;
  }
  rows = std::min(rows, shape.top.value_or(rows));
  sink(result_header(shape.format, layout, rows));
  if (!shape.top) {
    for (const Part& part : parts) read_part(store, part, sink);
  } else if (layout.types == kIdAndDouble) {
    join_top<double>(store, parts, rows, {shape.format, layout, sink});
  } else {
    join_top<std::int64_t>(store, parts, rows, {shape.format, layout, sink});
  }
  return rows;
}

}  // namespace understudy::engine
