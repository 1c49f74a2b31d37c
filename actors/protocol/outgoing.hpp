// Sends a worker's records to workers on other hosts, straight from its log.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "actors/protocol/log_reader.hpp"
#include "messages/protocol/worker_messages.hpp"

namespace understudy::engine {

/// Flow control: a record travels in pieces, of which only so many are under way at a time.
struct Window {
  std::uint64_t piece_bytes = std::uint64_t{1} << 20U;  ///< Or one batch, if that is larger.
  std::uint32_t pieces = 4;
};

/// It keeps nothing but its places in the log, so each thread may have one of its own.
class Outgoing {
 public:
  Outgoing(LogMemory& memory, SegmentStore& store, Address self, Epoch epoch, Window window,
           std::function<void(PeerMessage)> send)
      : memory_(&memory),
        store_(&store),
        self_(self),
        epoch_(epoch),
        window_(window),
        send_(std::move(send)) {}

  /// Sends the first window of a record that has just been published to each of `candidates` that
  /// needs more than its head, and to each that `wants_head`.
  void push(Round round, std::span<const WorkerId> candidates,
            const std::function<bool(WorkerId)>& wants_head);

  /// `message` holds a `Request`.
  void answer(const PeerMessage& message);

 private:
  LogReader& reader_for(WorkerId worker);
  void find_receivers(Record record);
  bool deliver(LogReader& reader, Address to, Round round, Request request);

  LogMemory* memory_;
  SegmentStore* store_;
  Address self_;
  Epoch epoch_;
  Window window_;
  std::function<void(PeerMessage)> send_;
  std::map<WorkerId, LogReader> readers_;  ///< Each peer that replays is at a round of its own.
  std::vector<std::uint8_t> receivers_;    ///< Of the record that is being sent.
};

}  // namespace understudy::engine
