#include "actors/memory_use.hpp"

#include <fstream>
#include <limits>
#include <string>

namespace understudy::engine {

std::optional<std::uint64_t> read_kernel_figure(const char* file, std::string_view key) {
  std::ifstream lines(file);
  for (std::string word; lines >> word;) {
    std::uint64_t figure = 0;
    if (word == key && lines >> figure) return figure;
    lines.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  }
  return std::nullopt;
}

}  // namespace understudy::engine
