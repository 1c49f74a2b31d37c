// Splits delimited text into records and fields. Only a quoted field can span several lines.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/source.hpp"
#include "formats/text/text_lines.hpp"

namespace understudy::engine {

class Content;

struct Syntax {
  char delimiter = ',';
  std::optional<std::string> comment_marks;  ///< As in `ReadOptions`.
  std::optional<bool> quotes;
  bool tuples = false;
  bool guarded = false;    ///< Whether an apostrophe was put before what looks like a formula.
  bool any_width = false;  ///< Lifts the limits on a line, for a file that a job has written.
  /// If set, it is fetched in full before a quote is followed beyond its line.
  const Content* content = nullptr;
};

struct Field {
  std::string_view text;  ///< Without the padding and quotes around it.
  char escape = 0;        ///< If it was quoted: the character that escapes a quote in it.

  std::string_view bare() const { return trim(text); }
  /// Without its escapes.
  std::string value() const;
};

class Records {
 public:
  /// `text` starts with a record, and `syntax` outlives this object. What a quote means may depend
  /// on the lines after `text`, up to the end of the `whole` that it is a piece of.
  Records(std::string_view text, const Syntax& syntax, std::string_view whole)
      : rest_(text), whole_end_(whole.end()), syntax_(&syntax) {}
  Records(std::string_view text, const Syntax& syntax) : Records(text, syntax, text) {}

  /// Moves to the next record that is neither empty nor surely a comment, if there is one.
  bool next();

  std::string_view text() const { return text_; }
  std::string_view rest() const { return rest_; }
  void skip_to(const char* place) { rest_ = {place, rest_.end()}; }

  /// Without the empty ones at the end.
  const std::vector<Field>& fields();
  /// "#ff0000,1" may be a row or a comment, unlike "# note".
  bool may_be_comment() const { return may_be_comment_; }
  /// What is wrong with the record, for a reader of its first `used` fields.
  std::optional<std::string> fault(std::size_t used);

  /// Whether a quote has been open at the end of a line, so that not every line starts a record.
  bool met_open_quote() const { return met_open_quote_; }

 private:
  bool is_comment(std::string_view line);
  void split();
  const char* take_quoted(const char* quote, char delimiter);
  const char* close_on_later_line(const char* quote, char delimiter);

  std::string_view rest_;
  const char* whole_end_;
  const Syntax* syntax_;
  std::string_view text_;
  std::vector<Field> fields_;
  bool is_split_ = false;
  bool may_be_comment_ = false;
  bool met_open_quote_ = false;
  bool swallows_rows_ = false;
  bool too_wide_ = false;
  std::size_t unclosed_field_ = kNowhere;
};

/// Where a record starts at or soon after `offset`. It reads all the records with quotes before it.
std::size_t next_record_start(std::string_view text, std::size_t offset, const Syntax& syntax);

}  // namespace understudy::engine
