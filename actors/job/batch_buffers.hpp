// The batches that one worker's job is writing, and those that it may read.
#pragma once

#include <array>
#include <map>
#include <span>
#include <vector>

#include "actors/job/batch_pool.hpp"
#include "actors/job/rounds.hpp"
#include "understudy/detail/batch_io.hpp"

namespace understudy::engine {

class BatchBuffers final : public detail::BatchIo {
 public:
  /// Some channels, or all if it is null.
  using Channels = const std::vector<std::uint32_t>*;

  BatchBuffers(Rounds& rounds, WorkerId self, std::uint32_t workers)
      : rounds_(&rounds), self_(static_cast<int>(self.value)), workers_(workers) {}

  Draft draft(std::uint32_t channel, int to, std::size_t bytes) override;
  Draft draft_copy(std::uint32_t channel, int to, std::span<const std::byte> bytes) override;
  void shorten(std::size_t index, std::size_t bytes) override;
  std::span<const ReceivedBatch> received(std::uint32_t channel) const override;

  bool has_drafts_outside(const std::vector<std::uint32_t>& channels) const;

  /// Takes the drafts of these channels, and returns those for other workers.
  std::span<const OutgoingBatch> collect(Channels channels);

  /// Of the collected batches that the worker sends to itself.
  std::uint64_t own_digest() const;

  /// Adds the worker's own collected batches to what the others have sent, and makes that what the
  /// channels have received.
  void deliver(Channels channels, Share::Use use, Mailbox mailbox);

  void release_idle() { pool_.release_idle(); }

  /// What all channels received at the start of the superstep.
  const Mailbox& mailbox() const { return mailboxes_.back(); }

 private:
  struct Pending {
    int to = 0;
    std::uint32_t channel = 0;
    Room room;
    Payload outside;  ///< Holds the bytes while they are not in the log.
    bool collected = false;
  };

  void allocate(Pending& draft, std::size_t bytes);

  Rounds* rounds_;
  int self_;
  std::uint32_t workers_;
  BatchPool pool_;
  std::vector<Pending> drafts_;
  std::vector<OutgoingBatch> outgoing_;
  /// What this worker gets from itself, in order. A batch to everyone comes back from the log.
  std::vector<std::optional<Batch>> own_;
  std::array<Mailbox, 3> mailboxes_;  ///< By `Share::Use`.
  std::map<std::uint32_t, std::vector<ReceivedBatch>> received_;
  std::uint64_t drafted_bytes_ = 0;
  std::uint64_t most_drafted_bytes_ = 0;
};

}  // namespace understudy::engine
