// The sending half of a worker's protocol: it retains batches, and sends them as credit allows.
#pragma once

#include <cstdint>
#include <functional>
#include <map>

#include "messages/protocol/worker_messages.hpp"

namespace understudy::engine {

/// Sends one message about a mailbox to the newest attempt of a peer.
using SendPeerMessage =
    std::function<void(WorkerId peer, Round mailbox, decltype(PeerMessage::body) body)>;

/// The memory that it takes to retain these batches for one receiver.
std::uint64_t retained_bytes_of(const std::vector<Batch>& batches);

class Outgoing {
 public:
  /// `first` is the first mailbox that this attempt will produce.
  Outgoing(Round first, std::uint64_t credit_bytes, SendPeerMessage send);

  /// Retains the next mailbox's batches. With `push` they are sent now; otherwise, as after a
  /// replayed round, only when their receivers ask.
  void retain(Round mailbox, Outbox outbox, bool push);

  void on_receipt(WorkerId peer, Round mailbox, Receipt receipt);
  void on_request(WorkerId peer, Round mailbox, Request request);

  /// The peer has a new attempt, which has received nothing and will ask for what it needs.
  void forget(WorkerId peer);

  /// Mailboxes before this one are logged everywhere.
  void drop_before(Round mailbox);
  /// The same for some receivers only.
  void drop_before(Round mailbox, WorkerRange receivers);

  std::size_t retained_mailboxes() const { return retained_.size(); }

 private:
  struct Stream {
    std::vector<Batch> batches;
    std::uint32_t received = 0;  ///< As far as this side knows.
    std::uint32_t sent = 0;
    std::uint64_t in_flight_bytes = 0;
  };

  void drop(WorkerId peer, Round mailbox, const Stream& stream);
  Stream* find(WorkerId peer, Round mailbox);
  void pump(WorkerId peer, Round mailbox, Stream& stream);

  std::uint64_t credit_bytes_;
  SendPeerMessage send_;
  Round next_;
  Round oldest_needed_;
  Round oldest_needed_by_some_;
  std::map<Round, std::map<WorkerId, Stream>> retained_;
  /// Requests for mailboxes that a replay has yet to produce.
  std::map<Round, std::map<WorkerId, Request>> early_requests_;
};

}  // namespace understudy::engine
