// What the targets for the readers share. Any bytes are refused as bad input, or give the same
// graph or table however they are split.
#pragma once

#include <set>
#include <vector>

#include "formats/tables/table_reader.hpp"
#include "tests/formats/graphs/read_graph.hpp"
#include "tests/fuzz/fuzzing.hpp"

namespace understudy::testing {

/// The first bytes of an input choose how it is read, and where the rest goes in a valid sample.
struct Reading {
  Reading(std::string_view input, engine::Format format, std::string_view sample) {
    const unsigned flags = take_byte(input);
    const auto has = [&](unsigned bit) { return (flags >> bit & 1U) != 0; };
    if (has(0)) source.options.format = format;
    if (has(1)) source.options.bad_records = {50, true};
    if (has(2) && has(3)) source.options.columns = {"2", "1"};
    if (has(2) && has(4)) source.options.header = has(3);
    weights_or_label = has(5);
    parts += take_byte(input) % 8;
    const std::size_t place = take_byte(input) * sample.size() / 255;
    if (!has(6)) sample = "";
    const std::string_view before = sample.substr(0, place);
    const std::string_view after =
        sample.substr(std::min(sample.size(), before.size() + (has(7) ? input.size() : 0)));
    // In a block of its own size, so that a read past its end is caught.
    const std::string text = std::string(before).append(input).append(after);
    held = {text.begin(), text.end()};
  }

  std::string_view bytes() const { return {held.data(), held.size()}; }

  void check_graph() const {
    const GraphNeeds needs{.weights = weights_or_label};
    require(read_graph(source, bytes(), needs, 1) == read_graph(source, bytes(), needs, parts),
            "a graph is the same however it is split");
  }

  void check_table() const {
    require(table_in(1) == table_in(parts), "a table is the same however it is split");
  }

  /// The values and labels of all shares, or the error that all who fail agree on.
  std::string table_in(std::size_t count) const {
    std::string values;
    std::string labels;
    std::set<std::string> errors;
    for (std::size_t part = 0; part < count; ++part) {
      try {
        const Table table =
            read_table(engine::Content(source, bytes()), weights_or_label ? "1" : "", part, count)
                .data;
        for (const double value : table.values)
          values.append(reinterpret_cast<const char*>(&value), sizeof value);
        for (const std::string& label : table.labels) labels += label + "\n";
      } catch (const InputError& error) {
        errors.insert(error.what());
      }
    }
    require(errors.size() < 2, "all workers name the same error");
    return errors.empty() ? values + labels : *errors.begin();
  }

  engine::Source source{"input"};
  bool weights_or_label = false;
  std::size_t parts = 2;
  std::vector<char> held;
};

}  // namespace understudy::testing
