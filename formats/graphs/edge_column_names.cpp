#include "formats/graphs/edge_column_names.hpp"

#include <vector>

#include "formats/text/dialect.hpp"
#include "understudy/errors.hpp"

namespace understudy::engine {
namespace {

using Names = std::initializer_list<std::string_view>;
using Keys = std::vector<std::string>;

// "FromNodeId", "from_node" and ":START_ID" become "from", "from" and "start".
std::string key_of(std::string_view name) {
  std::string key = lower_case(name.substr(0, name.find_first_of("([")));
  std::erase_if(key,
                [](char letter) { return !is_digit(letter) && (letter < 'a' || letter > 'z'); });
  for (const std::string_view word : {"id", "name", "node", "vertex"}) {
    if (key.size() > word.size() && key.ends_with(word)) key.resize(key.size() - word.size());
  }
  return key;
}

Keys keys_of(std::span<const std::string> names) {
  Keys keys;
  for (const std::string& name : names) keys.push_back(key_of(name));
  return keys;
}

// If several match, the earliest in `names` wins.
std::optional<std::size_t> find_key(const Keys& keys, Names names) {
  for (const std::string_view name : names) {
    const auto found = std::ranges::find(keys, name);
    if (found != keys.end()) return found - keys.begin();
  }
  return std::nullopt;
}

std::optional<std::size_t> find_source(const Keys& keys) {
  return find_key(keys, {"source", "src", "from", "origin", "sender", "nodefrom", "idfrom"});
}

std::optional<std::size_t> find_target(const Keys& keys) {
  return find_key(keys, {"target", "dst", "dest", "destination", "to", "tgt", "trg", "receiver",
                         "recipient", "nodeto", "idto"});
}

bool names_weight(std::string_view key) {
  return is_among(key, {"weight", "edgeweight", "weights", "wt"});
}

bool may_name_weight(std::string_view key) {
  return is_among(key, {"w", "cost", "distance", "dist", "length", "value", "capacity", "score"});
}

bool names_something_else(std::string_view key) {
  return is_among(
      key, {"id", "row", "index", "idx", "no", "nr", "edge", "key", "unnamed0", "date", "timestamp",
            "year", "type", "label", "relation", "predicate", "interaction"});
}

// The source and target that the header names, or else the first two columns if their names allow.
std::optional<std::array<std::size_t, 2>> find_ends(std::span<const std::string> header) {
  if (const std::optional<NamedEnds> named = find_named_ends(header)) return named->fields;
  const Keys keys = keys_of(header);
  // An unnamed first column holds the row numbers of pandas or R.
  std::vector<std::size_t> left;
  for (std::size_t field = header[0].empty() ? 1 : 0; field < header.size(); ++field) {
    if (!names_weight(keys[field])) left.push_back(field);
  }
  if (left.size() < 2) left = {0, 1};
  const auto is_other = [&](std::size_t field) {
    return names_something_else(keys[field]) || may_name_weight(keys[field]) ||
           header[field] == "#";
  };
  const bool ambiguous = (left.size() > 2 && (is_other(left[0]) || is_other(left[1]))) ||
                         find_source(keys).value_or(left[0]) != left[0] ||
                         find_target(keys).value_or(left[1]) != left[1];
  return ambiguous ? std::nullopt : std::optional(std::array{left[0], left[1]});
}

// The column that is named as the weight, or else all the candidates.
std::vector<std::size_t> find_weights(std::span<const std::string> header,
                                      const EdgeColumns& chosen) {
  std::vector<std::size_t> others;
  std::vector<std::size_t> likely;
  for (std::size_t field = header[0].empty() ? 1 : 0; field < header.size(); ++field) {
    const std::string key = key_of(header[field]);
    if (std::ranges::count(chosen.ends, field) + std::ranges::count(chosen.further, field) != 0)
      continue;
    if (names_weight(key)) return {field};
    if (may_name_weight(key)) likely.push_back(field);
    if (!names_something_else(key)) others.push_back(field);
  }
  return likely.size() == 1 ? likely : others;
}

std::vector<std::size_t> find_further(const Content& content, std::span<const std::string> header,
                                      std::size_t width) {
  std::vector<std::size_t> fields;
  for (const auto& [column, option] : content.options().further) {
    if (column == option && !find_name(header, column)) {
      content.refuse("no column is named " + quoted_excerpt(column) + "; choose one with --" +
                     option + ", by its name or its number from 1");
    }
    fields.push_back(find_column(content, header, width, column));
  }
  return fields;
}

}  // namespace

std::optional<NamedEnds> find_named_ends(std::span<const std::string> names) {
  const Keys keys = keys_of(names);
  const auto source = find_source(keys);
  const auto target = find_target(keys);
  if (source && target) return NamedEnds{{*source, *target}, ""};
  const auto pair = [&](const std::string& one, const std::string& other, const std::string& stem) {
    const auto first = find_key(keys, {one});
    const auto second = find_key(keys, {other});
    return first && second ? std::optional(NamedEnds{{*first, *second}, stem}) : std::nullopt;
  };
  if (auto ends = pair("start", "end", "start")) return ends;
  for (const std::string stem : {"node", "vertex", "id", "name", "user", "person", "author", "gene",
                                 "protein", "item", "page", "nodeid", "userid"}) {
    if (auto ends = pair(stem + "1", stem + "2", stem)) return ends;
    if (auto ends = pair(stem + "a", stem + "b", stem)) return ends;
  }
  return std::nullopt;
}

bool name_two_kinds(std::string_view source, std::string_view target) {
  const Keys keys{key_of(source), key_of(target)};
  if (keys[0].substr(0, 3) == keys[1].substr(0, 3) ||
      find_key(keys, {"friend", "follower", "followee", "following", "parent", "child", "manager"}))
    return false;
  return (lower_case(source).ends_with("id") && lower_case(target).ends_with("id")) ||
         find_key(keys,
                  {"item", "movie", "film", "product", "book", "song", "track", "artist", "tag",
                   "course", "paper", "article", "post", "group", "business", "game", "word"});
}

EdgeColumns choose_columns(const Content& content, std::span<const std::string> header,
                           std::size_t width, bool weighted, std::optional<std::size_t> line) {
  const std::vector<std::string>& given = content.options().columns;
  const auto column = [&](std::size_t index) {
    return find_column(content, header, width, given[index]);
  };
  if (!given.empty() && (given.size() < 2 || given.size() > 3 || column(0) == column(1))) {
    throw InputError(
        "--columns needs two different columns for a graph, and optionally a third for the weight");
  }
  const auto refuse = [&](const char* cause) {
    line ? content.refuse(*line, cause) : content.refuse(cause);
  };
  EdgeColumns columns;
  if (!given.empty()) {
    columns.ends = {column(0), column(1)};
  } else if (const auto ends = header.empty() ? columns.ends : find_ends(header)) {
    columns.ends = *ends;
  } else {
    refuse("the header names no source and target; choose them by name or number with --columns");
  }
  columns.further = find_further(content, header, width);
  columns.weight = std::ranges::max(columns.ends) + 1;
  while (std::ranges::count(columns.further, columns.weight) != 0) ++columns.weight;
  if (weighted && given.size() == 3) columns.weight = column(2);
  if (!weighted || given.size() == 3 || header.empty()) return columns;
  const std::vector<std::size_t> weights = find_weights(header, columns);
  if (weights.empty())
    refuse(
        "the job needs weights, but the header names no weight; if there is one, list it third in "
        "--columns");
  if (weights.size() > 1)
    refuse(
        "the header names no weight, and several columns could be it; list it third in --columns");
  columns.weight = weights[0];
  return columns;
}

}  // namespace understudy::engine
