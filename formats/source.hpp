// An input, and how the user asked for it to be read.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "understudy/graph_needs.hpp"
#include "understudy/input_data.hpp"

namespace understudy::engine {

enum class Format : std::uint8_t {
  kDelimited,
  kMatrixMarket,
  kMetis,
  kDimacs,
  kLibsvm,
  kNumpy,
  kAdjacency,
  kColumns,
};

/// For messages, such as "a METIS file".
const char* name_of(Format format);

/// As a delimiter: any run of spaces and tabs.
inline constexpr char kWhitespace = ' ';

/// An option that is not set is detected from the content.
struct ReadOptions {
  /// How many records may be bad: a count, or a share of all.
  struct Allowance {
    double amount = 0;
    bool percent = false;
  };

  std::optional<Format> format;
  std::optional<char> delimiter;
  std::optional<bool> header;
  std::vector<std::string> columns;  ///< Names, or numbers from 1.
  std::optional<bool> text_ids;
  std::optional<char> decimal_mark;
  std::optional<std::string> comment_marks;
  std::optional<bool> quotes;
  std::string encoding;
  std::optional<Allowance> bad_records;
  bool tuples = false;       ///< Each line of delimited text is in brackets, as in "(1,2)".
  bool from_result = false;  ///< A run wrote the file, so its ids are exact.
  /// A table's column of row ids. It is empty if the user says that there is none.
  std::optional<std::string> id;

  /// A column that a graph job reads beside the ends and the weight.
  struct Further {
    std::string column;  ///< Its name, or its number from 1.
    std::string option;  ///< The job's option that chooses it, without the dashes.
  };
  std::vector<Further> further;
  /// Whether each edge is to have the offset of its record in place of a weight.
  bool wants_offsets = false;

  bool bipartite = false;
  bool directed = false;  ///< Whatever the file says.
  bool ignore_edge_count = false;
  /// These two override the job's rules.
  std::optional<GraphNeeds::Repeats> repeats;
  std::optional<bool> self_loops;
};

/// `texts` maps option names, such as "--format", to their values. Throws InputError.
ReadOptions parse_read_options(const std::map<std::string, std::string>& texts);

struct Source {
  std::string path;  ///< Of a regular file or a folder, or the URL of an object or a prefix.
  ReadOptions options;
  std::string name;      ///< For messages, if the path would mean nothing to the user.
  std::string unpacked;  ///< Where all workers share it if it must be unpacked; empty: in memory.
  std::string bad_list;  ///< Where skipped records are listed; empty: nowhere.
  std::string objects;   ///< As in `InputSetup`.
  /// If not 0, only the lines within this many bytes of the start are read.
  std::size_t head_bytes = 0;
  /// Whether the reader fetches what it needs of an object itself: see `Content::fetch`.
  bool by_range = false;
};

/// Adds --from-result to the options, if `path` is a run's result that is CSV or TSV.
void add_form_of_result(const std::string& path, detail::InputSetup& setup);

Source make_source(const std::string& path, const detail::InputSetup& setup);

}  // namespace understudy::engine
