#include "kernels/row_sorter.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>

namespace understudy::engine {

RowSorter::RowSorter() : sorter_(std::make_unique<hwy::Sorter>()) {}
RowSorter::~RowSorter() = default;

void RowSorter::sort(std::span<std::uint32_t> row) {
  if (!std::ranges::is_sorted(row)) (*sorter_)(row.data(), row.size(), hwy::SortAscending());
}

}  // namespace understudy::engine
