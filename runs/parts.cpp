#include "runs/parts.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <cstring>
#include <tuple>
#include <vector>

#include "formats/result_top.hpp"
#include "persistence/stored_name.hpp"

namespace understudy::engine {
namespace {

// A part is written, checksummed and read in blocks of this size, which stay in the cache.
constexpr std::size_t kBlockBytes = std::size_t{256} << 10U;

// With --top the root must compare rows, so parts hold them as the plain records of this format.
constexpr ResultFormat kRecords = ResultFormat::kNumpy;

/// Encodes rows, and passes them on in whole blocks and one last, shorter one.
class RowBlocks {
 public:
  RowBlocks(ResultEncoder encoder, ByteSink sink)
      : encoder_(std::move(encoder)),
        sink_(std::move(sink)),
        buffer_(kBlockBytes + encoder_.max_row_bytes()) {}

  template <class Value>
  void add(std::int64_t id, Value value) {
    used_ = encoder_.encode(buffer_.data() + used_, id, value) - buffer_.data();
    while (used_ >= kBlockBytes) {
      sink_({buffer_.data(), kBlockBytes});
      used_ -= kBlockBytes;
      std::memmove(buffer_.data(), buffer_.data() + kBlockBytes, used_);
    }
  }

  void finish() {
    if (used_ != 0) sink_({buffer_.data(), std::exchange(used_, 0)});
  }

 private:
  ResultEncoder encoder_;
  ByteSink sink_;
  std::vector<char> buffer_;
  std::size_t used_ = 0;
};

void check_same_column(const Part& part, std::string_view column, bool whole_numbers) {
  if (part.column == column && part.whole_numbers == whole_numbers) return;
  const auto kind = [](bool whole) { return whole ? "integers" : "doubles"; };
  throw FatalError(fmt::format("the job wrote both '{}' of {} and '{}' of {} to its one column",
                               part.column, kind(part.whole_numbers), column, kind(whole_numbers)));
}

class PartOutput final : public Output {
 public:
  PartOutput(const RunStore& store, const std::string& name, const ResultShape& shape)
      : files_(*store.files),
        path_(store.parts() / name),
        shape_(shape),
        top_(shape.top.value_or(0), shape.top.value_or(0)) {}

  ~PartOutput() override {
    if (file_) best_effort([this] { files_.remove(path_); });
  }

  void write(std::string_view column, std::span<const std::int64_t> ids,
             std::span<const double> values) override {
    add(column, ids, values);
  }
  void write(std::string_view column, std::span<const std::int64_t> ids,
             std::span<const std::int64_t> values) override {
    add(column, ids, values);
  }
  void result(std::string_view name, double value) override {
    part_.results[std::string(name)] = value;
  }

  Part finish() {
    if (!rows_) return part_;
    for (const auto& row : std::get<TopRows<double>>(top_).take()) put(*rows_, row.id, row.value);
    for (const auto& row : std::get<TopRows<std::int64_t>>(top_).take()) {
      put(*rows_, row.id, row.value);
    }
    rows_->finish();
    if (write_failed_) throw TransientError("the job went on after its output had failed");
    if (file_) part_.file = path_.filename();
    file_.reset();
    return part_;
  }

 private:
  template <class Value>
  void add(std::string_view column, std::span<const std::int64_t> ids,
           std::span<const Value> values) {
    if (ids.size() != values.size()) {
      throw FatalError(
          fmt::format("the job wrote {} ids with {} values", ids.size(), values.size()));
    }
    RowBlocks& rows = rows_for(column, std::is_integral_v<Value>);
    for (std::size_t row = 0; row < ids.size(); ++row) {
      if (shape_.top) {
        std::get<TopRows<Value>>(top_).add({ids[row], values[row]});
      } else {
        put(rows, ids[row], values[row]);
      }
    }
  }

  template <class Value>
  void put(RowBlocks& rows, std::int64_t id, Value value) {
    rows.add(id, value);
    ++part_.rows;
  }

  RowBlocks& rows_for(std::string_view column, bool whole_numbers) {
    if (!rows_) {
      part_.column = column;
      part_.whole_numbers = whole_numbers;
      rows_ =
          std::make_unique<RowBlocks>(ResultEncoder(shape_.top ? kRecords : shape_.format, column),
                                      [this](std::string_view block) { store(block); });
    }
    check_same_column(part_, column, whole_numbers);
    if (write_failed_) throw TransientError("the job went on after its output had failed");
    return *rows_;
  }

  void store(std::string_view block) {
    const bool failed_before = std::exchange(write_failed_, true);
    if (!file_) file_ = files_.open(path_, FileSystem::Mode::kCreate);
    const std::span<const std::byte> bytes = std::as_bytes(std::span(block));
    file_->write(part_.bytes, {&bytes, 1});
    part_.bytes += bytes.size();
    part_.checksum = XXH3_64bits_withSeed(block.data(), block.size(), part_.checksum);
    write_failed_ = failed_before;
  }

  FileSystem& files_;
  std::filesystem::path path_;
  ResultShape shape_;
  std::tuple<TopRows<double>, TopRows<std::int64_t>> top_;
  std::unique_ptr<RowBlocks> rows_;
  std::unique_ptr<File> file_;
  bool write_failed_ = false;  ///< A job that catches the error must not yield a part with a gap.
  Part part_;
};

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
              RowBlocks rows) {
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
  for (const auto& [id, value] : top.take()) rows.add(id, value);
  rows.finish();
}

// The column of all the parts, with their rows added up.
Part total_of(std::span<const Part> parts) {
  Part total;
  for (const Part& part : parts) {
    if (part.rows == 0 && part.column.empty()) continue;
    if (total.rows == 0 && total.column.empty()) {
      total = {.column = part.column, .whole_numbers = part.whole_numbers};
    }
    check_same_column(total, part.column, part.whole_numbers);
    total.rows += part.rows;
  }
  return total;
}

}  // namespace

Part write_part(const RunStore& store, const std::string& name, const ResultShape& shape,
                const std::function<void(Output&)>& finish) {
  PartOutput output(store, name, shape);
  finish(output);
  return output.finish();
}

std::uint64_t join_parts(const RunStore& store, std::span<const Part> parts,
                         const ResultShape& shape, const ByteSink& sink) {
  const Part total = total_of(parts);
  const std::uint64_t rows = std::min(total.rows, shape.top.value_or(total.rows));
  const ResultEncoder encoder(shape.format, total.column);
  sink(encoder.header(rows, total.whole_numbers));
  if (!shape.top) {
    for (const Part& part : parts) read_part(store, part, sink);
  } else if (total.whole_numbers) {
    join_top<std::int64_t>(store, parts, rows, {encoder, sink});
  } else {
    join_top<double>(store, parts, rows, {encoder, sink});
  }
  return rows;
}

}  // namespace understudy::engine
