// The receiving half of a worker's protocol: it gathers batches until a mailbox can be sealed.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "actors/outgoing.hpp"
#include "messages/protocol.hpp"

namespace understudy::engine {

class Incoming {
 public:
  /// Batches for any mailbox up to `doubtful` may have been sent before this attempt could get
  /// them.
  Incoming(Round first, Round doubtful, std::uint64_t credit_bytes, PostLetter post);

  /// The first mailbox that is not sealed.
  Round open() const { return open_; }

  void on_delivery(WorkerId peer, Round mailbox, Delivery delivery);

  /// Takes a sender's whole share of a mailbox from this side: the worker's own, or the log's.
  void put(WorkerId sender, Round mailbox, std::vector<Batch> batches);

  /// The peer has a new attempt, which may not send what its earlier ones did.
  void discard(WorkerId peer);

  /// Batches from the peer, for mailboxes up to `doubtful`, may never come unless they are asked
  /// for.
  void doubt(WorkerId peer, Round doubtful);

  /// Whether the open mailbox lacks some of `count` batches from `sender`.
  bool lacks(WorkerId sender, std::uint32_t count) const;

  /// Seals the open mailbox if it is complete; otherwise asks for what may not be under way.
  std::optional<Mailbox> seal(const BatchCounts& expected);

  /// Whether another `seal` would do nothing: what it last found missing is still on its way.
  bool awaits_batches() const { return !awaited_.empty(); }

  std::size_t unsealed_mailboxes() const { return gathered_.size(); }

 private:
  struct Stream {
    std::vector<Batch> batches;                 ///< With no gap.
    std::map<std::uint32_t, Batch> overtakers;  ///< Those behind a gap.
    std::uint64_t unreceipted_bytes = 0;
    bool requested = false;
  };

  void request(WorkerId peer);

  std::uint64_t credit_bytes_;
  PostLetter post_;
  Round open_;
  Round doubtful_from_all_;
  std::map<WorkerId, Round> doubtful_;
  std::map<Round, std::map<WorkerId, Stream>> gathered_;
  BatchCounts awaited_;  ///< What the open mailbox expects of the senders that it lacks.
};

}  // namespace understudy::engine
