#include "formats/bytes/content.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <sstream>
#include <utility>

#include "base/files/atomic_file.hpp"
#include "base/files/descriptor.hpp"
#include "base/process/numa.hpp"
#include "base/words.hpp"
#include "formats/bytes/foreign_formats.hpp"
#include "formats/bytes/object_cache.hpp"
#include "formats/bytes/part_files.hpp"
#include "formats/bytes/parts_ahead.hpp"
#include "formats/bytes/unpack.hpp"
#include "formats/bytes/unpacking_lock.hpp"
#include "formats/columns/parquet.hpp"
#include "formats/text/text_lines.hpp"
#include "storage/url.hpp"
#include "understudy/errors.hpp"

namespace understudy::engine {
namespace {

namespace fs = std::filesystem;

// More would wait for the one thread that joins their parts.
constexpr std::size_t kMostUnpackers = 8;

struct HeadIsFull : std::exception {};

}  // namespace

Content::Content(Source source, std::optional<std::string_view> own) : source_(std::move(source)) {
  std::error_code unreadable;
  if (!own && is_url(source_.path)) {
    own = open_objects();
  } else if (!own && !fs::is_directory(source_.path, unreadable)) {
    own = original_.emplace(source_.path).text();
  }
  if (source_.name.empty()) source_.name = source_.path;
  if (open_columns(own)) return;
  if (own && !is_packed(*own) && options().encoding.empty()) {
    parts_ = {{0, name()}};
    bytes_ = without_byte_order_mark(*own);
    try {
      check_plain(bytes_);
    } catch (const BadBytes& error) {
      refuse(error.what());
    }
    if (objects_) fetch_plain_object();
  } else if (source_.unpacked.empty()) {
    unpack_in_memory(own);
  } else {
    unpack_once(own);
  }
  whole_ = source_.head_bytes == 0 || bytes_.size() <= source_.head_bytes;
  if (is_numpy(bytes_)) return;
  check_first_lines();
  if (whole_) return;
  const std::size_t last_end = bytes_.find_last_of("\r\n", source_.head_bytes);
  bytes_ = bytes_.substr(0, last_end != kNowhere ? last_end + 1 : source_.head_bytes);
}

std::vector<std::string> Content::part_names() const {
  if (!objects_) return part_files(source_.path);
  std::vector<std::string> urls;
  for (const ObjectInfo& object : objects_->objects()) urls.push_back(object.url);
  return urls;
}

// In this and the next two, the source is a folder if `own` is absent.
bool Content::open_columns(std::optional<std::string_view> own) try {
  std::vector<std::string> names{name()};
  if (own && own->starts_with(kColumnsMagic)) {
    if (objects_) objects_->fetch_all();
    columns_ = open_column_stream(bytes_ = *own);
  } else if (own) {
    if ((!original_ && !objects_) || !is_parquet(*own)) return false;
    columns_ = open_parquet(name(), source_.path, {source_.path}, objects_.get());
  } else {
    names = part_names();
    if (!is_parquet(objects_ ? objects_->bytes(0) : MappedFile(names.front()).text())) return false;
    packings_.insert(count_text(names.size(), "part file", "part files"));
    columns_ = open_parquet(name(), source_.path, names, objects_.get());
  }
  for (const std::size_t row : columns_->file_starts())
    parts_.push_back({row, names[parts_.size()]});
  const ColumnSchema& schema = columns_->schema();
  rows_ = schema.rows;
  if (source_.head_bytes != 0)
    rows_ = std::min(rows_, source_.head_bytes / sizeof(double) / (schema.fields.size() + 1) + 1);
  whole_ = rows_ == schema.rows;
  return true;
} catch (const BadBytes& error) {
  refuse(error.what());
}

bool Content::is_text() const { return !columns_ && !is_numpy(bytes_); }

void Content::unpack_all(std::optional<std::string_view> own, const ByteSink& sink) {
  std::size_t size = 0;
  bool line_is_open = false;
  const ByteSink counting = [&](std::string_view bytes) {
    size += bytes.size();
    line_is_open = bytes.back() != '\n';
    sink(bytes);
  };
  if (objects_ && source_.head_bytes == 0) objects_->fetch_all();
  const ByteSink prepare = [&](std::string_view piece) {
    if (objects_) objects_->fetch(piece);
  };
  const std::vector<std::string> names = own ? std::vector{name()} : part_names();
  if (!own) packings_.insert(count_text(names.size(), "part file", "part files"));
  const auto with_bytes = [&](std::size_t part, const auto& use) {
    if (own) return use(*own);
    return use(objects_ ? objects_->bytes(part) : MappedFile(names[part]).text());
  };
  // The other workers of the host wait meanwhile, so their cores are free.
  const bool in_parallel = names.size() > 1 && !source_.unpacked.empty() &&
                           source_.head_bytes == 0 && with_bytes(0, is_packed);
  PartsAhead ahead(names.size(), in_parallel ? std::min(kMostUnpackers, allowed_cores().size()) : 1,
                   source_.unpacked,
                   [&](std::size_t part, std::set<std::string>& packings, const ByteSink& to) {
                     try {
                       with_bytes(part, [&](std::string_view bytes) {
                         unpack(bytes, options().encoding, packings, prepare, to);
                       });
                     } catch (const BadBytes& error) {
                       throw InputError(names[part] + ": " + error.what());
                     }
                   });
  for (const std::string& part : names) {
    if (line_is_open) counting("\n");
    parts_.push_back({size, part});
    ahead.take_next(packings_, counting);
  }
}

void Content::unpack_in_memory(std::optional<std::string_view> own) {
  try {
    unpack_all(own, [&](std::string_view bytes) {
      held_ += bytes;
      if (source_.head_bytes != 0 && held_.size() > source_.head_bytes) throw HeadIsFull();
    });
  } catch (const HeadIsFull&) {
    // The rest is not wanted.
  }
  bytes_ = held_;
}

// The index is published last, so if it exists, both files are complete.
void Content::unpack_once(std::optional<std::string_view> own) {
  const std::string index_path = source_.unpacked + ".index";
  const Descriptor lock = lock_for_unpacking(source_.unpacked + ".lock");
  if (!fs::exists(index_path)) {
    AtomicFile plain(source_.unpacked, {kNeedsRoom});
    unpack_all(own, [&](std::string_view bytes) { plain.append(bytes); });
    plain.publish();
    std::string index;
    for (const std::string& packing : packings_) index += "undid " + packing + '\0';
    for (const Part& part : parts_) index += fmt::format("{} {}", part.offset, part.name) + '\0';
    write_atomically(index_path, index, kNeedsRoom);
  } else {
    std::istringstream index{std::string(MappedFile(index_path).text())};
    for (std::string key, text; std::getline(std::getline(index, key, ' '), text, '\0');) {
      if (const auto offset = parse_count(key)) {
        parts_.push_back({*offset, text});
      } else {
        packings_.insert(text);
      }
    }
  }
  bytes_ = unpacked_.emplace(source_.unpacked).text();
}

// Format detection takes more memory than these lines themselves, so their length is checked first.
// Only the one in which the sample ends can be too long.
void Content::check_first_lines() const {
  static_assert(kSampleBytes <= kMostLineBytes);
  const std::size_t start = bytes_.find_last_of("\r\n", kSampleBytes - 2) + 1;
  std::string_view rest = bytes_.substr(start, kMostLineBytes + 1);
  if (take_line(rest).size() > kMostLineBytes) refuse(start, kLineTooLong);
}

std::string Content::note(const std::string& what, const std::string& how) const {
  std::string layers;
  for (const std::string& packing : packings_) layers += packing + "; ";
  return fmt::format("read {}: {} ({}{})", name(), what, layers, how);
}

Content::Place Content::locate(std::size_t offset, Place earlier) const {
  if (is_numpy(bytes_)) return {offset, 0, offset + 1};
  while (earlier.part + 1 < parts_.size() && parts_[earlier.part + 1].offset <= offset) {
    earlier = {parts_[earlier.part + 1].offset, earlier.part + 1};
  }
  if (columns_) return {offset, earlier.part, offset - parts_[earlier.part].offset + 1};
  const std::string_view between = bytes_.substr(earlier.offset, offset - earlier.offset);
  fetch(between);
  return {offset, earlier.part, earlier.line + count_line_ends(between)};
}

void Content::refuse(const std::string& cause) const { throw InputError(name() + ": " + cause); }

void Content::refuse(std::size_t offset, const std::string& cause) const {
  const Place place = locate(offset);
  const std::string& file = is_numpy(bytes_) ? name() : parts_[place.part].name;
  if (!is_text()) throw InputError(fmt::format("{}: row {}: {}", file, place.line, cause));
  throw InputError(file, place.line, cause);
}

}  // namespace understudy::engine
