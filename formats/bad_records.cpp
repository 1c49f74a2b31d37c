#include "formats/bad_records.hpp"

#include <fmt/core.h>

#include <utility>

#include "base/files/atomic_file.hpp"
#include "formats/bytes/object_listing.hpp"
#include "formats/text/text_lines.hpp"
#include "formats/writers/escapes.hpp"
#include "storage/storage.hpp"

namespace understudy::engine {
namespace {

void write_bad_records(const Content& content, std::span<const std::uint64_t> offsets,
                       const CauseAt& cause_at, const ByteSink& sink) {
  constexpr std::size_t kLongestText = 4096;
  content.fetch_lines(0, offsets.back() + kLongestText);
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
    if (rows.size() > 16 * kLongestText) sink(std::exchange(rows, ""));
  }
  sink(rows);
}

}  // namespace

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
  const std::string& path = content.source().bad_list;
  if (offsets.empty() || path.empty()) return;
  if (is_url(path)) {
    try {
      const std::unique_ptr<Upload> list = storage().s3().begin_upload(path);
      write_bad_records(content, offsets, cause_at, [&](auto rows) { list->append(rows); });
      list->flush();
      return list->complete();
    } catch (const std::system_error& error) {
      throw_as_input_failure(error);
    }
  }
  AtomicFile list(path, {"name another file with --bad-records"});
  write_bad_records(content, offsets, cause_at, [&](auto rows) { list.append(rows); });
  list.publish();
}

}  // namespace understudy::engine
