// Implements the readers of `Input`: lines, tables and sparse matrices.

#include <mutex>

#include "base/words.hpp"
#include "formats/bytes/foreign_formats.hpp"
#include "formats/bytes/local_copy.hpp"
#include "formats/tables/table_reader.hpp"
#include "formats/text/text_lines.hpp"
#include "understudy/parameter.hpp"
#include "understudy/row_ids.hpp"

namespace understudy {
namespace {

std::pair<std::size_t, std::size_t> part_and_parts(const Job& job, Input::Part part) {
  if (part == Input::kWhole) return {0, 1};
  return {job.worker(), job.workers()};
}

// Every worker learns of all bad records, and one lists them.
engine::Source source_of(const Input& input, const Job& job) {
  if (!input.given()) {
    throw FatalError("the job reads its optional input '" + input.name() +
                     "', which was not given; check Input::given first");
  }
  engine::Source source = engine::make_source(input.location(), input.setup());
  if (job.worker() != 0) source.bad_list.clear();
  return source;
}

std::string rows_and_columns(const Shape& shape) {
  return engine::count_text(shape.total_rows, "row", "rows") + " and " +
         engine::count_text(shape.columns, "column", "columns");
}

}  // namespace

Lines::Iterator& Lines::Iterator::operator++() {
  done_ = rest_.empty();
  line_ = {engine::take_line(rest_), line_.number + 1};
  return *this;
}

Lines::Iterator Lines::begin() const {
  Iterator first;
  first.rest_ = text_;
  first.line_.number = lines_before_;
  return ++first;
}

const std::string& Input::copy_here() const {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  if (local_copy_.empty()) local_copy_ = engine::local_copy(engine::make_source(path_, setup_));
  return local_copy_;
}

Lines Input::lines(Part part) const {
  const auto content = std::make_shared<const engine::Content>(source_of(*this, job()));
  const std::string_view text = content->bytes();
  if (engine::is_numpy(text)) content->refuse("this is a NumPy array, but the job reads text");
  if (!content->is_text()) content->refuse("this is a table of columns, but the job reads text");
  const auto [index, count] = part_and_parts(job(), part);
  const std::size_t begin =
      engine::next_line_start(text, engine::share_start(text.size(), index, count));
  const std::size_t end =
      engine::next_line_start(text, engine::share_start(text.size(), index + 1, count));
  Lines lines;
  lines.file_ = content;
  lines.text_ = text.substr(begin, end - begin);
  lines.lines_before_ = static_cast<std::int64_t>(engine::count_line_ends(text.substr(0, begin)));
  note_ = content->note(engine::count_text(text.size(), "byte", "bytes"), "lines of text");
  return lines;
}

Table Input::table(std::string_view label, Part part) const {
  const engine::Content content(source_of(*this, job()));
  const auto [index, count] = part_and_parts(job(), part);
  engine::Described<Table> table = engine::read_table(content, label, index, count);
  note_ = content.note(rows_and_columns(table.data.shape), table.form);
  return std::move(table.data);
}

template <class T>
TableRows<T> Input::rows(const RowOptions& options, Part part) const {
  const engine::Content content(source_of(*this, job()));
  const auto [index, count] = part_and_parts(job(), part);
  engine::Described<TableRows<T>> table = engine::read_rows<T>(content, options, index, count);
  note_ = content.note(rows_and_columns(table.data.shape),
                       table.form + (table.data.is_sparse() ? ", kept sparse" : ""));
  return std::move(table.data);
}

template TableRows<double> Input::rows(const RowOptions&, Part) const;
template TableRows<float> Input::rows(const RowOptions&, Part) const;

SavedTable Input::saved_table() const {
  engine::Source source = source_of(*this, job());
  source.options = {};
  return engine::read_saved_table(engine::Content(std::move(source)));
}

std::optional<std::vector<std::string>> row_ids(const Job& job, const Input& input,
                                                std::string_view label, Input::Part part) {
  return row_ids(job, input, RowOptions{std::string(label)}, part);
}

std::optional<std::vector<std::string>> row_ids(const Job& job, const Input& input,
                                                const RowOptions& options, Input::Part part) {
  engine::Source source = engine::make_source(input.location(), input.setup());
  if (source.options.id.value_or("").empty()) return std::nullopt;
  source.bad_list.clear();
  const auto [index, count] = part_and_parts(job, part);
  return engine::read_row_ids(engine::Content(std::move(source)), options, index, count);
}

SparseMatrix Input::sparse_matrix(Part part) const {
  const engine::Content content(source_of(*this, job()));
  const auto [index, count] = part_and_parts(job(), part);
  engine::Described<SparseMatrix> matrix = engine::read_sparse_matrix(content, index, count);
  note_ = content.note(rows_and_columns(matrix.data.shape), matrix.form);
  return std::move(matrix.data);
}

}  // namespace understudy
