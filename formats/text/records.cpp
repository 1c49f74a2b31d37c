#include "formats/text/records.hpp"

#include "formats/bytes/content.hpp"
#include "formats/text/cells.hpp"
#include "formats/writers/escapes.hpp"

namespace understudy::engine {
namespace {

const char* skip_padding(const char* at, const char* end, char delimiter) {
  while (at != end && is_padding(*at) && (*at != delimiter || delimiter == kWhitespace)) ++at;
  return at;
}

const char* end_of_field(const char* at, const char* end, char delimiter) {
  if (delimiter == kWhitespace) return std::find_if(at, end, is_padding);
  return std::find(at, end, delimiter);
}

// The quote that closes the one at `at`, or null. `escape` is a quote or a backslash.
const char* closing_quote(const char* at, const char* end, char escape) {
  for (++at; at != end; ++at) {
    if (*at == escape && at + 1 != end && (at[1] == '"' || at[1] == escape)) {
      ++at;
    } else if (*at == '"') {
      return at;
    }
  }
  return nullptr;
}

// The end of the field that `quote` closes, or null if more of the field follows.
const char* end_after(const char* quote, const char* end, char delimiter) {
  if (quote == nullptr) return nullptr;
  const char* at = delimiter == kWhitespace ? quote + 1 : skip_padding(quote + 1, end, delimiter);
  const bool ends = at == end || *at == delimiter || *at == '\t' || *at == '\n' || *at == '\r';
  return ends ? at : nullptr;
}

// Two stray quotes in one column would make one `field` of all the rows between them.
bool lines_look_like_rows(std::string_view text, std::string_view field, char delimiter) {
  const auto shape = [&](std::string_view line) {
    return std::pair(std::ranges::count(line, delimiter), !line.empty() && is_digit(line.front()));
  };
  const auto first = shape(take_line(text));
  if (first.first < (delimiter == '\t' ? 1 : 2)) return false;
  if (shape(field).first != first.first * static_cast<std::ptrdiff_t>(count_line_ends(field)))
    return false;
  while (!text.empty()) {
    if (shape(take_line(text)) != first) return false;
  }
  return true;
}

// An editor may have put spaces in the place of a line's tabs.
bool is_spaced_numbers(std::string_view line) {
  if (trim(line).find('\t') != kNowhere) return false;
  const std::string_view first = take_word(line);
  return parse_number(first) && parse_number(take_word(line));
}

// Spark writes "(1,2)", and Python "('a', 'b')" or "[1, 2],".
void unwrap_tuple(std::vector<Field>& fields) {
  if (fields.size() > 1 && fields.back().text.empty()) fields.pop_back();
  std::string_view& first = fields.front().text;
  std::string_view& last = fields.back().text;
  if (first.starts_with('(') || first.starts_with('[')) first = trim(first.substr(1));
  if (last.ends_with(')') || last.ends_with(']')) last = trim(last.substr(0, last.size() - 1));
  for (Field& field : fields) {
    std::string_view& text = field.text;
    const bool quoted =
        text.size() > 1 && (text[0] == '\'' || text[0] == '"') && text.back() == text[0];
    if (quoted && field.escape == 0) text = text.substr(1, text.size() - 2);
  }
}

}  // namespace

std::string Field::value() const {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool escapes = escape != 0 && text[at] == escape && at + 1 < text.size() &&
                         (text[at + 1] == '"' || text[at + 1] == escape);
    plain += text[escapes ? ++at : at];
  }
  return plain;
}

bool Records::next() {
  while (!rest_.empty()) {
    // Files that were joined keep their byte order marks, and DOS ends a file with Ctrl-Z.
    text_ = without_byte_order_mark(take_line(rest_));
    const std::string_view line = trim(text_);
    if (line.empty() || line == "\x1a" || is_comment(line)) continue;
    is_split_ = false;
    if (line.find('"') == kNowhere && line.front() != syntax_->delimiter) return true;
    if (!fields().empty() || too_wide_) return true;
  }
  return false;
}

bool Records::is_comment(std::string_view line) {
  may_be_comment_ = false;
  if (syntax_->comment_marks) return syntax_->comment_marks->find(line.front()) != kNowhere;
  if ((line.front() != '#' && line.front() != '%') || starts_with_spreadsheet_error(line)) {
    return false;
  }
  may_be_comment_ = true;
  return line.size() == 1 || line[1] == ' ' || line[1] == line[0];
}

const std::vector<Field>& Records::fields() {
  if (!is_split_) split();
  return fields_;
}

void Records::split() {
  is_split_ = true;
  swallows_rows_ = too_wide_ = false;
  unclosed_field_ = kNowhere;
  fields_.clear();
  if (!syntax_->any_width && text_.size() > kMostLineBytes) {
    too_wide_ = true;
    return;
  }
  const char delimiter =
      syntax_->delimiter == '\t' && is_spaced_numbers(text_) ? kWhitespace : syntax_->delimiter;
  for (const char* at = text_.begin(); !too_wide_; ++at) {
    const char* begin = skip_padding(at, text_.end(), delimiter);
    if (begin != text_.end() && *begin == '"' && syntax_->quotes != false) {
      at = take_quoted(begin, delimiter);
    } else {
      at = end_of_field(begin, text_.end(), delimiter);
      fields_.push_back({trim({begin, at})});
    }
    too_wide_ = !syntax_->any_width && fields_.size() > kMostFields;
    if (at == text_.end()) break;
  }
  if (syntax_->tuples) unwrap_tuple(fields_);
  for (std::size_t at = 0; syntax_->guarded && at < fields_.size(); ++at) {
    std::string_view& text = fields_[at].text;
    if (text.starts_with('\'') && looks_like_formula(text.substr(1))) text.remove_prefix(1);
  }
  while (!fields_.empty() && fields_.back().bare().empty()) fields_.pop_back();
}

// Adds the field, and returns its end. Spark writes a backslash before a quote.
const char* Records::take_quoted(const char* quote, char delimiter) {
  const char* first_close = closing_quote(quote, text_.end(), '"');
  for (const char escape : {'"', '\\'}) {
    const char* close = escape == '"' ? first_close : closing_quote(quote, text_.end(), escape);
    if (const char* end = end_after(close, text_.end(), delimiter)) {
      fields_.push_back({{quote + 1, close}, escape});
      return end;
    }
  }
  if (first_close == nullptr) {
    if (const char* end = close_on_later_line(quote, delimiter)) return end;
    unclosed_field_ = std::min(unclosed_field_, fields_.size());
  }
  const char* end =
      end_of_field(first_close != nullptr ? first_close : quote, text_.end(), delimiter);
  fields_.push_back({trim({quote, end})});
  return end;
}

const char* Records::close_on_later_line(const char* quote, char delimiter) {
  if (delimiter == kWhitespace || may_be_comment_) return nullptr;
  met_open_quote_ = true;
  if (syntax_->content != nullptr) syntax_->content->fetch_all();
  const char* close = closing_quote(quote, whole_end_, '"');
  const char* end = end_after(close, whole_end_, delimiter);
  if (end == nullptr) return nullptr;
  std::string_view rest(end, whole_end_);
  const std::string_view record(text_.begin(), take_line(rest).end());
  if (record.size() > kMostLineBytes) return nullptr;
  if (!syntax_->quotes && lines_look_like_rows(record, {quote, close}, delimiter)) {
    swallows_rows_ = true;
    return nullptr;
  }
  if (rest.begin() > rest_.end()) return nullptr;  // The piece was cut within this record.
  text_ = record;
  rest_ = {rest.begin(), rest_.end()};
  fields_.push_back({{quote + 1, close}, '"'});
  return end;
}

std::optional<std::string> Records::fault(std::size_t used) {
  fields();
  if (too_wide_) {
    return text_.size() > kMostLineBytes ? kLineTooLong
                                         : "the line has more fields than the limit of 1,000,000";
  }
  if (swallows_rows_) {
    return "a quote opens here and closes on a later line, but the lines between look like rows; "
           "use --quotes on if they are one field, or --quotes off";
  }
  if (unclosed_field_ >= used) return std::nullopt;
  return "a quoted field is not closed; use --quotes off if its quote is part of the text";
}

std::size_t next_record_start(std::string_view text, std::size_t offset, const Syntax& syntax) {
  const std::size_t line_start = next_line_start(text, offset);
  Records records(text, syntax);
  for (std::size_t done = 0;; done = text.size() - records.rest().size()) {
    if (done >= line_start) return done;
    const std::string_view ahead = text.substr(done, line_start - done);
    const std::size_t quote = ahead.find('"');
    if (quote == kNowhere) return line_start;
    records.skip_to(ahead.data() + (ahead.find_last_of("\r\n", quote) + 1));
    records.next();
  }
}

}  // namespace understudy::engine
