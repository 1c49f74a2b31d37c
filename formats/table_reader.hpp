// A share of a table's rows. No worker needs another for it, so a restarted one can read it alone.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "understudy/input_data.hpp"

namespace understudy::engine {

/// See `Input::table`. It parses only its share, and skims the other lines to count the rows.
Table read_table(const std::string& path, std::string_view label, std::size_t part,
                 std::size_t parts);

}  // namespace understudy::engine
