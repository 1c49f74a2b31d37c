// `row_ids`: the names of a table's rows, for a job's output.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "understudy/parameter.hpp"

namespace understudy {

/// If the user has named a column with `--id`: its text in each row that `input.table(label, part)`
/// gives to this worker of `job`. It reads the file, so call it from `finish` and store nothing.
///
///     if (const auto ids = row_ids(*this, input)) output.write({{"id", *ids}, {"score", scores}});
std::optional<std::vector<std::string>> row_ids(const Job& job, const Input& input,
                                                std::string_view label = "",
                                                Input::Part part = Input::kShare);

/// The same for the rows of `input.rows(options, part)`.
std::optional<std::vector<std::string>> row_ids(const Job& job, const Input& input,
                                                const RowOptions& options,
                                                Input::Part part = Input::kShare);

}  // namespace understudy
