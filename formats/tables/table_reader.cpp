#include "formats/tables/table_reader.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/checksum.hpp"
#include "base/process/memory_need.hpp"
#include "formats/bad_records.hpp"
#include "formats/detection.hpp"
#include "formats/tables/row_counts.hpp"
#include "formats/tables/row_store.hpp"
#include "formats/tables/table_rows.hpp"
#include "understudy/detail/parallel.hpp"

namespace understudy::engine {
namespace {

constexpr std::size_t kRunBytes = std::size_t{256} << 10;

// A job that keeps its sparse rows by column too has 24 bytes for each value, and not 8.
constexpr double kLeastCellsPerSparseValue = 3;

/// Records that one thread takes at a time.
struct Run : RowCounts {
  std::string_view text;
  std::size_t first_row = 0;  ///< Within the share.
};

/// Where shares begin. To find a record's start, all the text before it must be scanned for quotes.
/// So that is done only if some line at which a share would begin lies within a quoted field.
enum class Cuts : std::uint8_t { kAtLines, kAtRecords };

template <class T>
class TableReader {
 public:
  TableReader(const Content& content, Format format, const RowOptions& options)
      : content_(content),
        dialect_(find_table_dialect(content, format, options)),
        layout_(options.layout),
        reading_(
            fmt::format("{} {}\n{}", kFloats, options.label, fmt::join(options.features, "\n"))) {}

  Described<TableRows<T>> read(std::size_t part, std::size_t parts) {
    require_memory_for_table(content_, estimate_values(parts) * sizeof(T), parts);
    std::vector<Run> runs = skim_all(part, parts);
    name_columns();
    RowStore<T> store(table_, choose_sparse(), runs.size());
    if (dialect_.libsvm || dialect_.columns.label) table_.labels.resize(table_.shape.rows);
    detail::parallel_for(runs.size(), [&](std::size_t index) { fill(runs[index], index, store); });
    if (!skips_bad()) refuse_first_bad(runs);
    store.finish();
    list_bad_records(content_, skipped_, [this](std::size_t offset) { return cause_at(offset); });
    return {std::move(table_), dialect_.libsvm ? name_of(Format::kLibsvm) : dialect_.describe()};
  }

  // `read` has refused a file with a bad row that is not to be skipped.
  std::vector<std::string> read_ids(std::size_t part, std::size_t parts) {
    std::vector<std::string> ids;
    const std::size_t column = *dialect_.columns.id;
    for (const Run& run : skim_all(part, parts)) {
      for (Records record(run.text, dialect_.syntax, dialect_.body); record.next();) {
        if (!is_good_row(run, record)) continue;
        ids.push_back(column < record.fields().size() ? record.fields()[column].value() : "");
      }
    }
    return ids;
  }

 private:
  static constexpr bool kFloats = std::is_same_v<T, float>;

  bool skips_bad() const { return content_.options().bad_records.has_value(); }

  bool is_good_row(const Run& run, Records& record) const {
    return dialect_.is_row(record) &&
           !std::ranges::binary_search(run.bad, content_.offset_of(record.text()));
  }

  // At least about how many values will be stored, from a few runs. A small file is not worth it.
  double estimate_values(std::size_t parts) const {
    constexpr std::size_t kRuns = 16;
    constexpr double kSampleMargin = 0.8;
    const std::string_view body = dialect_.body;
    const auto bytes = static_cast<double>(body.size());
    const bool drops_zeros = layout_ == Layout::kSparse && !dialect_.libsvm;
    if (drops_zeros || body.size() < 4 * kRuns * kRunBytes) return 0;
    if (bytes * sizeof(T) <= most_bytes_of_worker() * static_cast<double>(parts)) return 0;
    double values = 0;
    for (std::size_t part = 0; part < kRuns; ++part) {
      const std::string_view rest = body.substr(start_of(2 * part + 1, 2 * kRuns, Cuts::kAtLines));
      Run run;
      run.text = rest.substr(0, next_record_start(rest, kRunBytes, dialect_.syntax));
      count(run, false);
      const std::size_t found =
          dialect_.libsvm ? run.indices.listed : run.rows * dialect_.columns.names.size();
      if (found != 0) values += static_cast<double>(found) / static_cast<double>(run.text.size());
    }
    return kSampleMargin * values / kRuns * bytes;
  }

  std::size_t start_of(std::size_t part, std::size_t parts, Cuts cuts) const {
    const std::string_view body = dialect_.body;
    const std::size_t offset = share_start(body.size(), part, parts);
    return cuts == Cuts::kAtLines ? next_line_start(body, offset)
                                  : next_record_start(body, offset, dialect_.syntax);
  }

  bool ends_within_record(std::string_view share) const {
    const std::string_view rest(share.begin(), dialect_.body.end());
    return next_record_start(rest, share.size(), dialect_.syntax) != share.size();
  }

  // Counts the rows of all shares, and returns the runs of this worker's.
  std::vector<Run> skim_all(std::size_t part, std::size_t parts, Cuts cuts = Cuts::kAtLines) {
    const auto share = [&](std::size_t index) {
      const std::size_t start = start_of(index, parts, cuts);
      return dialect_.body.substr(start, start_of(index + 1, parts, cuts) - start);
    };
    std::optional<std::vector<Run>> own;
    std::vector<RowCounts> shares(parts);
    // Its own share comes first, since the other workers are about to ask for it.
    for (std::size_t turn = 0; turn < parts; ++turn) {
      const std::size_t index = (part + turn) % parts;
      shares[index] = count_once(file_of_counts(index, parts, cuts), [&] {
        const std::string_view text = share(index);
        std::vector<Run> runs = skim(text, skips_bad());
        RowCounts counts;
        for (const Run& run : runs) counts.add(run);
        counts.ends_within_record =
            cuts == Cuts::kAtLines && index + 1 < parts && ends_within_record(text);
        if (index == part) own = std::move(runs);
        return counts;
      });
      if (shares[index].ends_within_record) return skim_all(part, parts, Cuts::kAtRecords);
    }
    RowCounts all;
    for (std::size_t index = 0; index < parts; ++index) {
      if (index == part) table_.shape.first_row = all.rows;
      all.add(shares[index]);
    }
    table_.shape.rows = shares[part].rows;
    table_.shape.total_rows = all.rows;
    indices_ = all.indices;
    skipped_ = std::move(all.bad);
    if (!skipped_.empty()) check_bad_count(skipped_.size(), skipped_.front());
    return own ? std::move(*own) : skim(share(part), skips_bad());
  }

  // Empty if counting a share again is as fast as reading a file.
  std::string file_of_counts(std::size_t part, std::size_t parts, Cuts cuts) const {
    const std::string& shared = content_.source().unpacked;
    if (shared.empty() || parts == 1 || dialect_.body.size() / parts < 4 * kRunBytes) return "";
    return fmt::format(
        "{}.rows-{:x}-{}-of-{}", shared,
        checksum(std::as_bytes(std::span(reading_)), 1 + static_cast<unsigned>(cuts)), part, parts);
  }

  std::vector<Run> skim(std::string_view text, bool checks) const {
    std::vector<Run> runs;
    for (; !text.empty(); text.remove_prefix(runs.back().text.size())) {
      runs.emplace_back().text =
          text.substr(0, next_record_start(text, kRunBytes, dialect_.syntax));
    }
    detail::parallel_for(runs.size(), [&](std::size_t index) { count(runs[index], checks); });
    for (std::size_t rows = 0; Run & run : runs)
      run.first_row = std::exchange(rows, rows + run.rows);
    return runs;
  }

  void count(Run& run, bool checks) const {
    RowParser parser(dialect_, kFloats);
    for (Records record(run.text, dialect_.syntax, dialect_.body); record.next();) {
      if (!dialect_.is_row(record)) continue;
      if (checks && parser.parse(record)) {
        run.bad.push_back(content_.offset_of(record.text()));
        if (!skips_bad()) return;
        continue;
      }
      ++run.rows;
      if (dialect_.libsvm) run.indices.include(record.text());
    }
  }

  void name_columns() {
    if (table_.shape.total_rows == 0) content_.refuse("the table has no rows of numbers");
    table_.names = dialect_.columns.names;
    table_.has_header = !dialect_.header.empty();
    table_.shape.columns = table_.names.size();
    if (dialect_.libsvm) {
      const std::uint64_t most = most_declared_vertices(content_.bytes().size());
      if (static_cast<std::uint64_t>(indices_.last) > most) {
        content_.refuse(
            fmt::format("the index {} is too large: the limit for a file of its size is {}; "
                        "renumber the features",
                        indices_.last, most));
      }
      table_.first_index = indices_.first;
      table_.shape.columns = indices_.last + 1 - indices_.first;
    }
    if (table_.shape.columns == 0) content_.refuse("the table has no column of numbers");
  }

  bool choose_sparse() const {
    if (!dialect_.libsvm || layout_ == Layout::kSparse) return layout_ == Layout::kSparse;
    const double cells =
        static_cast<double>(table_.shape.total_rows) * static_cast<double>(indices_.last);
    if (layout_ == Layout::kAuto) {
      return cells >= kLeastCellsPerSparseValue * static_cast<double>(indices_.listed);
    }
    if (fits_with_zeros(content_, table_.shape.total_rows, indices_.last)) return false;
    content_.refuse(
        fmt::format("{} rows with indices up to {} are too sparse for this job, which stores their "
                    "zeros; renumber the features, or keep fewer",
                    table_.shape.total_rows, indices_.last));
  }

  void fill(Run& run, std::size_t number, RowStore<T>& store) {
    RowParser parser(dialect_, kFloats);
    std::size_t row = run.first_row;
    const std::size_t end = row + run.rows;
    for (Records record(run.text, dialect_.syntax, dialect_.body); row < end && record.next();) {
      if (!is_good_row(run, record)) continue;
      if (parser.parse(record)) return run.bad.push_back(content_.offset_of(record.text()));
      store.put(number, row, parser.values(), parser.indices());
      if (!table_.labels.empty()) table_.labels[row] = std::move(parser.label());
      ++row;
    }
  }

  // An earlier share may have a bad row too, and all workers must name the same one.
  void refuse_first_bad(const std::vector<Run>& own) const {
    const auto is_bad = [](const Run& run) { return !run.bad.empty(); };
    const auto bad = std::ranges::find_if(own, is_bad);
    if (bad == own.end()) return;
    const std::vector<Run> before = skim({dialect_.body.begin(), own.front().text.begin()}, true);
    const auto earlier = std::ranges::find_if(before, is_bad);
    check_bad_count(1, (earlier != before.end() ? *earlier : *bad).bad.front());
  }

  void check_bad_count(std::size_t bad, std::size_t first) const {
    check_bad_records(content_, bad, table_.shape.total_rows + bad, first,
                      [this](std::size_t offset) { return cause_at(offset); });
  }

  std::string cause_at(std::size_t offset) const {
    Records record(content_.bytes().substr(offset), dialect_.syntax);
    record.next();
    return RowParser(dialect_, kFloats).parse(record).value_or(kFileChanged);
  }

  const Content& content_;
  TableDialect dialect_;
  Layout layout_;
  std::string reading_;  ///< What the counts of rows depend on, beside the input's options.
  IndexRange indices_;
  std::vector<std::uint64_t> skipped_;
  TableRows<T> table_;
};

}  // namespace

void require_memory_for_table(const Content& content, double bytes, std::size_t parts) {
  constexpr double kWholeRunPerValueByte = 1.5;
  const double each = bytes / static_cast<double>(parts);
  require_memory(content.name(), {each, kWholeRunPerValueByte * each});
}

bool fits_with_zeros(const Content& content, std::size_t rows, std::size_t columns) {
  constexpr double kMostCellsOfAnyFile = 0x1p28;
  constexpr double kMostCellsPerByte = 16;
  const double most = std::max(kMostCellsOfAnyFile,
                               kMostCellsPerByte * static_cast<double>(content.bytes().size()));
  return columns <= kMostFields && static_cast<double>(rows) * static_cast<double>(columns) <= most;
}

template <class T>
Described<TableRows<T>> read_rows(const Content& content, const RowOptions& options,
                                  std::size_t part, std::size_t parts) {
  const Format format = find_format(content, Purpose::kTable);
  if (format == Format::kNumpy) return read_numpy_table<T>(content, options, part, parts);
  if (format == Format::kColumns) return read_column_table<T>(content, options, part, parts);
  return TableReader<T>(content, format, options).read(part, parts);
}

template Described<TableRows<double>> read_rows(const Content&, const RowOptions&, std::size_t,
                                                std::size_t);
template Described<TableRows<float>> read_rows(const Content&, const RowOptions&, std::size_t,
                                               std::size_t);

Described<Table> read_table(const Content& content, std::string_view label, std::size_t part,
                            std::size_t parts) {
  auto [rows, form] = read_rows<double>(content, {std::string(label), Layout::kDense}, part, parts);
  Table table{rows.shape, std::move(rows.values), {}, std::move(rows.labels)};
  for (std::size_t at = 0; at < rows.shape.columns; ++at) table.names.push_back(rows.name(at));
  return {std::move(table), std::move(form)};
}

std::vector<std::string> read_row_ids(const Content& content, const RowOptions& options,
                                      std::size_t part, std::size_t parts) {
  const Format format = find_format(content, Purpose::kTable);
  if (content.is_text()) return TableReader<double>(content, format, options).read_ids(part, parts);
  std::vector<std::string> ids;
  const auto read = format == Format::kNumpy ? read_numpy_table<double> : read_column_table<double>;
  read(content, options, part, parts, &ids);
  return ids;
}

}  // namespace understudy::engine
