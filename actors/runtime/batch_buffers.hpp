// The batches that one worker reads and writes in a round.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "messages/transport/batch_pool.hpp"
#include "understudy/detail/batch_io.hpp"

namespace understudy::engine {

class BatchBuffers final : public detail::BatchIo {
 public:
  /// `maps_batches` has an entry for each worker: whether it reads through shared memory.
  explicit BatchBuffers(std::vector<bool> maps_batches);

  Draft draft(std::uint32_t channel, int to, std::size_t bytes) override;
  void shorten(std::size_t index, std::size_t bytes) override;
  std::span<const ReceivedBatch> received(std::uint32_t channel) const override;

  void open(Mailbox mailbox);

  /// Covers every draft of this round, with its channel and receiver.
  std::uint64_t digest(std::uint64_t seed) const;

  bool has_drafts() const { return !drafts_.empty(); }

  /// Swaps the drafts with the held-back ones, which are not sent until they are swapped back.
  void swap_held() { held_.swap(drafts_); }

  /// Ends the round, and frees its mailbox.
  Outbox close();

  /// Over all rounds, with each receiver of a batch counted.
  std::uint64_t sent_bytes() const { return sent_bytes_; }

  /// See `BatchPool::retire`. Any thread may call it.
  void retire();

 private:
  struct Addressed {
    int to = 0;
    Batch batch;
  };

  Payload allocate(int to, std::size_t bytes);

  std::vector<bool> maps_batches_;
  bool anyone_maps_;
  BatchPool private_pool_{BatchPool::Kind::kPrivate};
  BatchPool shared_pool_{BatchPool::Kind::kShared};

  Mailbox mailbox_;
  std::map<std::uint32_t, std::vector<ReceivedBatch>> received_;
  std::vector<Addressed> drafts_;
  std::vector<Addressed> held_;
  std::uint64_t drafted_bytes_ = 0;
  std::uint64_t most_drafted_bytes_ = 0;
  std::uint64_t sent_bytes_ = 0;
};

}  // namespace understudy::engine
