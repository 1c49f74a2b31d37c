// Sorts many runs of numbers, most of them short.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

namespace hwy {
class Sorter;
}

namespace understudy::engine {

/// For one thread.
class RowSorter {
 public:
  RowSorter();
  ~RowSorter();

  void sort(std::span<std::uint32_t> row);

 private:
  std::unique_ptr<hwy::Sorter> sorter_;
};

}  // namespace understudy::engine
