// The compiled side of `Input`.
#include "formats/foreign_formats.hpp"
#include "formats/mapped_file.hpp"
#include "formats/matrix_market.hpp"
#include "formats/table_reader.hpp"
#include "formats/text_lines.hpp"
#include "understudy/parameter.hpp"

namespace understudy {
namespace {

std::pair<std::size_t, std::size_t> share_of(const Job& job, Input::Part part) {
  if (part == Input::kWhole) return {0, 1};
  return {job.worker(), job.workers()};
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

Lines Input::lines(Part part) const {
  const auto file = std::make_shared<const engine::MappedFile>(path_);
  const std::string_view text = engine::without_byte_order_mark(file->text());
  engine::refuse_binary_formats(path_, text);
  const auto [index, count] = share_of(job(), part);
  Lines lines;
  lines.file_ = file;
  lines.text_ = engine::share_of_lines(text, index, count);
  lines.lines_before_ =
      static_cast<std::int64_t>(engine::line_number(text, lines.text_.data())) - 1;
  return lines;
}

Table Input::table(std::string_view label, Part part) const {
  const auto [index, count] = share_of(job(), part);
  return engine::read_table(path_, label, index, count);
}

SparseMatrix Input::sparse_matrix(Part part) const {
  const auto [index, count] = share_of(job(), part);
  return engine::read_matrix_market(path_, index, count);
}

}  // namespace understudy
