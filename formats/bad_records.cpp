#include "formats/bad_records.hpp"

#include <fmt/core.h>
#include <utility>

#include "base/files/atomic_file.hpp"
#include "formats/text/text_lines.hpp"
#include "formats/writers/escapes.hpp"

namespace understudy::engine {

void check_bad_records(const Content& content, std::uint64_t bad, std::uint64_t all,
                       std::size_t first, const CauseAt& cause_at) {
  if (bad == 0) return;
  const std::optional<ReadOptions::Allowance>& allowance = content.options().bad_records;
  if (!allowance)
    content.refuse(first, cause_at(first) + " (--max-bad-records skips bad " +
                              (content.is_text() ? "lines)" : "rows)"));
  const double most = allowance->amount * (allowance->percent ? static_cast<double>(all) : 100);
  if (100 * static_cast<double>(bad) <= most && bad < all) return;
  content.refuse(
      first, fmt::format("{} ({} of {} records are bad, which is {})", cause_at(first), bad, all,
                         bad < all ? "more than --max-bad-records allows" : "all of them"));
}

void list_bad_records(const Content& content, std::span<const std::uint64_t> offsets,
                      const CauseAt& cause_at) {
  constexpr std::size_t kLongestText = 4096;
  if (offsets.empty() || content.source().bad_list.empty()) return;
  AtomicFile list(content.source().bad_list, {"name another file with --bad-records"});
  std::string rows = "file,line,cause,text\n";
  Content::Place place;
  for (const std::uint64_t offset : offsets) {
    place = content.locate(offset, place);
    const std::string_view text =
        content.is_text() ? first_line(content.bytes().substr(offset, kLongestText)) : "";
    // The run counts skipped records by counting lines, so a file name must not add one.
    std::string file = content.parts()[place.part].name;
    std::ranges::replace_if(
        file, [](char letter) { return letter == '\n' || letter == '\r'; }, '?');
    rows += fmt::format("{},{},{},{}\n", csv_cell(file), place.line, csv_cell(cause_at(offset)),
                        csv_cell(text));
    if (rows.size() > 16 * kLongestText) list.append(std::exchange(rows, ""));
  }
  list.append(rows);
  list.publish();
}

}  // namespace understudy::engine
