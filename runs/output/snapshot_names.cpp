#include "runs/output/snapshot_names.hpp"

#include <fmt/core.h>

#include "base/words.hpp"
#include "formats/bytes/compression.hpp"

namespace understudy::engine {

namespace fs = std::filesystem;

fs::path snapshot_of(const fs::path& output, std::uint64_t superstep) {
  fs::path plain = without_compression_suffix(output.native());
  const std::string suffix = output.native().substr(plain.native().size());
  return plain.replace_extension(
      fmt::format(".{:06}{}{}", superstep, plain.extension().native(), suffix));
}

bool is_snapshot_of(const fs::path& output, const std::string& name, std::uint64_t first) {
  for (std::size_t dot = name.find('.'); dot != std::string::npos; dot = name.find('.', dot + 1)) {
    const auto superstep =
        number_in<std::uint64_t>(name.substr(dot + 1, name.find('.', dot + 1) - dot - 1));
    if (superstep >= first && snapshot_of(output, *superstep).filename() == name) return true;
  }
  return false;
}

}  // namespace understudy::engine
