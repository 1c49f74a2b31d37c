// The receiving half of a worker's protocol: it gathers batches until a mailbox can be sealed.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "actors/protocol/outgoing.hpp"
#include "messages/protocol/worker_messages.hpp"

namespace understudy::engine {

class Incoming {
 public:
  /// Batches for any mailbox up to `resync_through` may have been sent before this attempt could
  /// get them.
  Incoming(Round first, Round resync_through, std::uint64_t credit_bytes, SendPeerMessage send);

  /// The first mailbox that is not sealed.
  Round open() const { return open_; }

  void on_delivery(WorkerId peer, Round mailbox, Delivery delivery);

  /// Adds all of a sender's batches from a local source: this worker itself, or its log.
  void put(WorkerId sender, Round mailbox, std::vector<Batch> batches);

  /// The peer has a new attempt, which may not send what its earlier ones did.
  void discard(WorkerId peer);

  /// Batches from the peer, for mailboxes up to `resync_through`, may never come unless they are
  /// asked for.
  void resync(WorkerId peer, Round resync_through);

  /// Whether the open mailbox lacks some of `count` batches from `sender`.
  bool lacks(WorkerId sender, std::uint32_t count) const;

  /// Seals the open mailbox if it is complete; otherwise requests batches that may be lost.
  std::optional<Mailbox> seal(const BatchCounts& expected);

  /// Whether another `seal` would do nothing: what it last found missing is still on its way.
  bool awaits_batches() const { return !awaited_.empty(); }

  std::size_t unsealed_mailboxes() const { return gathered_.size(); }

 private:
  struct Stream {
    std::vector<Batch> batches;                   ///< With no gap.
    std::map<std::uint32_t, Batch> out_of_order;  ///< Those behind a gap.
    std::uint64_t unreceipted_bytes = 0;
    bool requested = false;
  };

  void request(WorkerId peer);

  std::uint64_t credit_bytes_;
  SendPeerMessage send_;
  Round open_;
  Round resync_all_through_;
  std::map<WorkerId, Round> resync_through_;
  std::map<Round, std::map<WorkerId, Stream>> gathered_;
  BatchCounts awaited_;  ///< The expected counts of the senders that are still incomplete.
};

}  // namespace understudy::engine
