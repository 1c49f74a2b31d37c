#include "persistence/log_reader.hpp"

#include <algorithm>
#include <iterator>

namespace understudy::engine {

std::optional<Mailbox> LogReader::read(Round round) {
  list_segments();
  for (auto& [attempt, segments] : segments_) {
    const auto later = segments.upper_bound(round);
    if (later == segments.begin()) continue;
    if (auto mailbox = read_from(std::prev(later)->second, round)) return mailbox;
  }
  return std::nullopt;
}

void LogReader::trim(Round round) {
  list_segments();
  for (auto& [attempt, segments] : segments_) {
    for (auto at = segments.begin(); at != segments.end() && at->first < round;) {
      at = remove_if_before(at->second, round) ? segments.erase(at) : std::next(at);
    }
  }
  std::erase_if(segments_, [](const auto& attempt) { return attempt.second.empty(); });
  open_ = nullptr;
  reader_.reset();
}

void LogReader::list_segments() {
  if (listed_) return;
  listed_ = best_effort([&] {
    for (const StoredName& name : list_stored(*store_.files, store_.logs())) {
      if (name.kind == FileKind::kLog && name.worker == owner_.worker &&
          name.epoch == owner_.epoch && name.attempt < owner_.attempt) {
        segments_[name.attempt][name.round].name = name;
      }
    }
  });
}

FrameReader& LogReader::open(const Segment& segment) {
  if (reader_ && open_ == &segment) return *reader_;
  open_ = &segment;
  return reader_.emplace(*store_.files, store_.logs(), store_.run, segment.name);
}

const LogReader::Index& LogReader::index_of(Segment& segment) {
  if (segment.index) return *segment.index;
  Index index;
  try {
    FrameReader& reader = open(segment);
    for (std::uint64_t offset = sizeof(FileHeader); offset < reader.size();
         offset = reader.offset()) {
      reader.open_section(offset);
      const LogEntry entry = decode_log_entry(reader.get_record());
      index.emplace_back(entry.round, offset);
      for (const BatchRecord& batch : entry.batches) reader.skip_blocks(batch.size);
    }
  } catch (const DamagedFile&) {
    // A segment ends at a torn tail, at damage, or at stale bytes from before it was recycled.
  }
  return segment.index.emplace(std::move(index));
}

std::optional<Mailbox> LogReader::read_from(Segment& segment, Round round) {
  try {
    const Index& index = index_of(segment);
    const auto found = std::ranges::lower_bound(index, round, {}, &Index::value_type::first);
    if (found == index.end() || found->first != round) return std::nullopt;
    FrameReader& reader = open(segment);
    reader.open_section(found->second);
    const LogEntry entry = decode_log_entry(reader.get_record());
    // An attempt that was presumed dead may since have overwritten a failed append.
    if (entry.round != round) return std::nullopt;
    return reader.get_batches(entry.batches);
  } catch (const DamagedFile&) {
    return std::nullopt;
  } catch (const std::system_error&) {
    return std::nullopt;
  }
}

bool LogReader::remove_if_before(Segment& segment, Round round) {
  try {
    const Index& index = index_of(segment);
    if (!index.empty() && index.back().first >= round) return false;
    store_.files->remove(store_.logs() / segment.name.text());
    return true;
  } catch (const NewerFormat&) {
    return false;
  } catch (const std::system_error& error) {
    return error.code() == std::errc::no_such_file_or_directory;
  }
}

}  // namespace understudy::engine
