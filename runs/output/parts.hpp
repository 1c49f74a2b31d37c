// One worker's part of one output, in a file of its own, and the joining of those files.
#pragma once

#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <tuple>

#include "formats/bytes/compression.hpp"
#include "formats/writers/id_columns.hpp"
#include "formats/writers/result_encoder.hpp"
#include "formats/writers/result_top.hpp"
#include "messages/protocol/records.hpp"
#include "persistence/run_store.hpp"
#include "understudy/output.hpp"

namespace understudy::engine {

/// What the workers need to know of an output.
struct ResultShape {
  ResultFormat format = ResultFormat::kTsv;
  std::optional<std::uint64_t> top;
  std::string_view compression;  ///< See `compression_for`. Only the root needs it.
};

/// The counter, in the run's report, of the CSV cells that got an apostrophe.
inline constexpr const char* kGuardedCells = "csv_cells_guarded";

/// Which columns of an output are written as the texts of vertex ids.
struct TextIds {
  bool are_in(const Column& column) const;
  std::optional<std::string_view> operator()(std::int64_t id) const {
    return texts.has(id) ? std::optional(texts.of(id)) : std::nullopt;
  }

  detail::IdTexts texts;
  std::set<std::string, std::less<>> columns{"id"};
};

/// Its file is removed with it, unless `finish` has returned.
class PartWriter {
 public:
  /// `output` is the output's name, and `file` the part's in `store.parts()`.
  PartWriter(const RunStore& store, std::string output, const std::string& file,
             const ResultShape& shape, TextIds ids);
  PartWriter(const PartWriter&) = delete;
  PartWriter& operator=(const PartWriter&) = delete;
  ~PartWriter();

  /// As in `Output`. Throws FatalError for rows that do not fit, and std::system_error.
  void append(std::span<const Column> columns, std::size_t width);
  Part finish();
  std::uint64_t guarded_cells() const { return encoder_ ? encoder_->guarded_cells() : 0; }

 private:
  void begin(std::span<const Column> columns, std::size_t width);
  template <class Value>
  void store_top(TopRows<Value>& top);
  void store(std::string_view block);
  void check_no_gap() const;

  FileSystem& files_;
  std::filesystem::path path_;
  ResultShape shape_;
  TextIds ids_;
  ResultLayout given_;   ///< As the job writes it.
  ResultLayout layout_;  ///< With text for its ids.
  std::optional<ResultEncoder> encoder_;
  std::tuple<TopRows<double>, TopRows<std::int64_t>> top_;
  std::unique_ptr<File> file_;
  bool write_failed_ = false;  ///< A job that catches the error must not yield a part with a gap.
  Part part_;
};

struct Joined {
  std::uint64_t rows = 0;
  std::uint64_t guarded_cells = 0;  ///< Under --top. Otherwise the workers have counted them.
};

/// Gives one whole output to `sink`. Throws DamagedFile, perhaps after wrong bytes have gone to the
/// sink, or FatalError if the parts do not fit together.
Joined join_parts(const RunStore& store, std::span<const WorkerOutput> workers,
                  const std::string& output, const ResultShape& shape, const ByteSink& sink);

}  // namespace understudy::engine
