#include "formats/detection.hpp"

#include <fmt/core.h>

#include "formats/bytes/foreign_formats.hpp"
#include "formats/graphs/matrix_market_dimacs.hpp"
#include "formats/graphs/metis.hpp"
#include "formats/text/cells.hpp"
#include "formats/text/text_lines.hpp"

namespace understudy::engine {
namespace {

constexpr std::size_t kHeadLines = 1000;

// Such as "+1 3:0.5 7:1". A row may have no feature, and a time of day has a colon too.
bool is_libsvm(std::string_view text) {
  std::size_t with_pairs = 0;
  std::size_t others = 0;
  for (std::size_t index = 0; index < kHeadLines && !text.empty(); ++index) {
    const std::string_view line = take_line(text);
    const std::vector<std::string_view> words = first_words(line.substr(0, line.find('#')), 2);
    if (words.size() < 2) continue;
    const std::size_t colon = words[1].find(':');
    const bool pair = colon != kNowhere && parse_number(words[0]) &&
                      words[1].find(':', colon + 1) == kNowhere &&
                      (words[1].starts_with("qid:") || parse_id(words[1].substr(0, colon)));
    ++(pair ? with_pairs : others);
  }
  return with_pairs != 0 && with_pairs >= others;
}

Format detect(const Content& content, Purpose purpose) {
  if (content.columns() != nullptr) return Format::kColumns;
  if (is_numpy(content.bytes())) return Format::kNumpy;
  if (const std::optional<Format> given = content.options().format) return *given;
  if (is_matrix_market(content)) return Format::kMatrixMarket;
  if (const auto language = foreign_language(content.bytes())) content.refuse(*language);
  if (content.options().delimiter) return Format::kDelimited;
  if (is_dimacs(content)) return Format::kDimacs;
  if (is_libsvm(content.bytes())) return Format::kLibsvm;
  return purpose == Purpose::kGraph && is_metis(content) ? Format::kMetis : Format::kDelimited;
}

}  // namespace

Format find_format(const Content& content, Purpose purpose) {
  const Format format = detect(content, purpose);
  const bool either =
      format == Format::kDelimited || format == Format::kNumpy || format == Format::kColumns;
  if (either || (format == Format::kLibsvm) == (purpose == Purpose::kTable)) return format;
  content.refuse(fmt::format("this is {}, and not a {}; --format csv reads it as delimited text",
                             name_of(format), purpose == Purpose::kGraph ? "graph" : "table"));
}

}  // namespace understudy::engine
