// Gathers the records of workers on other hosts, and asks for what may have been lost.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "messages/protocol/worker_messages.hpp"

namespace understudy::engine {

/// A record from another host, with the batches that it has for this worker.
struct ReceivedRecord {
  Payload head;
  std::vector<std::uint8_t> receivers;
  Batches batches;
};

class Incoming {
 public:
  using Ask = std::function<void(WorkerId peer, Round round, Request request)>;

  Incoming(std::uint32_t window_pieces, Ask ask) : window_(window_pieces), ask_(std::move(ask)) {}

  void on_delivery(WorkerId peer, Round round, Delivery delivery);
  void on_pending(WorkerId peer, Pending pending);

  /// The peer has a new attempt, whose pieces may not fit those of the earlier ones.
  void discard(WorkerId peer);

  /// What the peer has published so far may never come unless it is asked for.
  void resync(WorkerId peer);

  /// The peer's record, if it is complete.
  std::optional<ReceivedRecord> take(WorkerId peer, Round round);

  /// Asks for the record, once, unless it is certain to come. With `pushed`, the peer sends it
  /// unasked.
  void expect(WorkerId peer, Round round, bool pushed);

  /// Later deliveries of the rounds before this one are ignored.
  void drop_before(Round round);

 private:
  struct Pieces {
    std::map<std::uint32_t, Delivery> by_number;
    std::uint32_t without_gap = 0;
    std::uint32_t asked_until = 0;
  };

  /// A new attempt cannot know what was sent before it began, so it starts out asking.
  struct Peer {
    bool asking = true;
    std::uint32_t token = 0;
    std::optional<Round> asked;
  };

  Pieces& pieces_of(WorkerId peer, Round round);

  std::uint32_t window_;
  Ask ask_;
  Round first_;
  std::map<WorkerId, Peer> peers_;
  std::map<Round, std::map<WorkerId, Pieces>> gathered_;
};

}  // namespace understudy::engine
