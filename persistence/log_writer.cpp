#include "persistence/log_writer.hpp"

#include "persistence/stored_records.hpp"

namespace understudy::engine {

std::uint64_t LogWriter::append(Round round, const Mailbox& mailbox) {
  FrameWriter& writer =
      writer_ && writer_->offset() < kSegmentBytes ? *writer_ : start_segment(round);
  const std::vector<std::byte> record = encode(LogEntry{round, batch_records(mailbox)});
  try {
    const std::uint64_t start = writer.begin_section();
    writer.put_record(record);
    writer.put_batches(mailbox);
    writer.flush();
    live_.back().last = round;
    return writer.offset() - start;
  } catch (...) {
    writer.rewind();
    throw;
  }
}

void LogWriter::trim(Round round) {
  // A little slack covers the swing in the number of segments from one checkpoint to the next.
  constexpr std::size_t kSlack = 2;
  while (spare_.size() > kSlack &&
         best_effort([&] { store_.files->remove(path(spare_.back())); })) {
    spare_.pop_back();
  }
  // The open segment stays until it is full, or a small log would change files at every trim.
  const std::size_t open = writer_ && writer_->offset() < kSegmentBytes ? 1 : 0;
  while (live_.size() > open && live_.front().last < round) {
    spare_.push_back(live_.front().name);
    live_.pop_front();
  }
  if (live_.empty()) writer_.reset();
}

FrameWriter& LogWriter::start_segment(Round round) {
  StoredName name = owner_;
  name.round = round;
  std::unique_ptr<File> file =
      spare_.empty() ? store_.files->open(path(name), FileSystem::Mode::kCreate) : recycle_as(name);
  writer_.reset();
  live_.push_back({name, round});
  return writer_.emplace(std::move(file), file_identity(store_.run, name));
}

std::unique_ptr<File> LogWriter::recycle_as(const StoredName& name) {
  const std::filesystem::path spare = path(spare_.back());
  spare_.pop_back();
  try {
    // The name seeds every checksum, so renaming invalidates the file's old content.
    store_.files->rename(spare, path(name));
    return store_.files->open(path(name), FileSystem::Mode::kOverwrite);
  } catch (const std::system_error&) {
    best_effort([&] { store_.files->remove(spare); });
    best_effort([&] { store_.files->remove(path(name)); });
    return store_.files->open(path(name), FileSystem::Mode::kCreate);
  }
}

}  // namespace understudy::engine
