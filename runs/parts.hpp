// One worker's part of one output, in a file of its own, and the joining of those files.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <tuple>

#include "formats/result_encoder.hpp"
#include "formats/result_top.hpp"
#include "messages/records.hpp"
#include "persistence/run_store.hpp"

namespace understudy::engine {

/// What the workers need to know of an output.
struct ResultShape {
  ResultFormat format = ResultFormat::kTsv;
  std::optional<std::uint64_t> top;
};

/// Its file is removed with it, unless `finish` has returned.
class PartWriter {
 public:
  /// `output` is the output's name, and `file` the part's in `store.parts()`.
  PartWriter(const RunStore& store, std::string output, const std::string& file,
             const ResultShape& shape);
  PartWriter(const PartWriter&) = delete;
  PartWriter& operator=(const PartWriter&) = delete;
  ~PartWriter();

  /// As in `Output`. Throws FatalError for rows that do not fit, and std::system_error.
  void append(std::span<const Column> columns, std::size_t width);
  Part finish();

 private:
  void begin(ResultLayout layout);
  void store(std::string_view block);
  void check_no_gap() const;

  FileSystem& files_;
  std::filesystem::path path_;
  ResultShape shape_;
  ResultLayout layout_;
  std::optional<ResultEncoder> encoder_;
  std::tuple<TopRows<double>, TopRows<std::int64_t>> top_;
  std::unique_ptr<File> file_;
  bool write_failed_ = false;  ///< A job that catches the error must not yield a part with a gap.
  Part part_;
};

/// Gives one whole output to `sink` and returns its number of rows. Throws DamagedFile, perhaps
/// after wrong bytes have gone to the sink, or FatalError if the parts do not fit together.
std::uint64_t join_parts(const RunStore& store, std::span<const WorkerOutput> workers,
                         const std::string& output, const ResultShape& shape, const ByteSink& sink);

}  // namespace understudy::engine
