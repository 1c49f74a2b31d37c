// Reads the mailbox log segments that a worker's earlier attempts wrote.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "persistence/frame_reader.hpp"

namespace understudy::engine {

/// It lists the segments once and indexes each when it is first needed.
class LogReader {
 public:
  /// `owner` holds the worker, epoch and attempt of the reader.
  LogReader(RunStore store, StoredName owner) : store_(std::move(store)), owner_(owner) {}

  std::optional<Mailbox> read(Round round);
  /// Removes the segments that end before `round`.
  void trim(Round round);

 private:
  /// The round and the offset of each mailbox, in order.
  using Index = std::vector<std::pair<Round, std::uint64_t>>;

  struct Segment {
    StoredName name;
    std::optional<Index> index;
  };

  void list_segments();
  FrameReader& open(const Segment& segment);
  const Index& index_of(Segment& segment);
  std::optional<Mailbox> read_from(Segment& segment, Round round);
  bool remove_if_before(Segment& segment, Round round);

  RunStore store_;
  StoredName owner_;
  bool listed_ = false;
  std::map<Attempt, std::map<Round, Segment>> segments_;
  std::optional<FrameReader> reader_;
  const Segment* open_ = nullptr;  ///< The one that `reader_` reads.
};

}  // namespace understudy::engine
