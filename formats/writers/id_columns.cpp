#include "formats/writers/id_columns.hpp"

namespace understudy::engine {

IdColumns::IdColumns(std::span<const Column> columns,
                     const std::function<bool(std::size_t)>& chosen, const TextOfId& text_of)
    : columns_(columns.begin(), columns.end()) {
  for (std::size_t place = 0; place < columns.size(); ++place) {
    if (!chosen(place)) continue;
    const Column& ids = columns[place];
    auto& texts = texts_.emplace_back(ids.size());
    for (std::size_t row = 0; row < ids.size(); ++row) {
      detail::Cell cell{};
      ids.read(row, 1, &cell);
      if (cell.is_empty) continue;
      const auto id = static_cast<std::int64_t>(cell.word);
      const std::optional<std::string_view> text = text_of(id);
      texts[row] = text ? *text : digits_.emplace_back(std::to_string(id));
    }
    columns_[place] = Column(ids.name(), texts);
  }
}

}  // namespace understudy::engine
