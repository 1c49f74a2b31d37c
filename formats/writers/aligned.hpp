// Formats rows of cells as aligned columns for a terminal.
#pragma once

#include <string>
#include <vector>

namespace understudy::engine {

/// Each line starts with `indent`. A row's last cell widens no column, so it can be a remark.
std::string aligned(const std::vector<std::vector<std::string>>& rows,
                    const std::string& indent = "");

}  // namespace understudy::engine
