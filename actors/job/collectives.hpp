// The collectives of `Step`, as rounds.
#pragma once

#include <functional>
#include <vector>

#include "actors/job/batch_buffers.hpp"
#include "actors/job/rounds.hpp"
#include "understudy/detail/communicator.hpp"

namespace understudy::engine {

class Collectives final : public detail::Communicator {
 public:
  struct Team {
    WorkerId self;
    std::uint32_t workers = 1;
    bool may_lose_workers = false;
  };

  /// `flush_messages` completes the drafts of the job's messages, and returns their channels.
  Collectives(Rounds& rounds, BatchBuffers& buffers, Team team,
              std::function<BatchBuffers::Channels()> flush_messages)
      : rounds_(&rounds),
        buffers_(&buffers),
        team_(team),
        flush_messages_(std::move(flush_messages)) {}

  void all_reduce(const Call& call, std::span<std::byte> values,
                  detail::Reduction reduction) override;
  void gather(const Call& call, std::span<const std::byte> own, const Receiver& take) override;
  void broadcast(const Call& call, std::span<std::byte> values) override;
  std::uint64_t all_to_all(const Call& call, std::span<const std::span<const std::byte>> parts,
                           std::uint64_t count, const Receiver& take) override;
  void sync(std::optional<std::span<const int>> peers) override;
  void trade(const Call& call, std::span<const Transfer> sends,
             std::span<const Transfer> receives) override;

 private:
  void reduce_in_record(const Call& call, std::span<std::byte> values, detail::Reduction reduction);
  void reduce_everywhere(const Call& call, std::span<std::byte> values,
                         detail::Reduction reduction);
  void reduce_in_slices(const Call& call, std::span<std::byte> values, std::size_t slice_bytes,
                        detail::Reduction reduction);
  void add_batches(std::uint32_t to, std::span<const std::byte> bytes, bool transient = false);
  void require_source(const Call& call) const;
  void set_peers(std::span<const int> peers);

  Rounds* rounds_;
  BatchBuffers* buffers_;
  Team team_;
  std::function<BatchBuffers::Channels()> flush_messages_;
  std::vector<OutgoingBatch> batches_;
  std::vector<int> peers_;
  Payload folded_;
  std::vector<const std::byte*> operands_;
};

}  // namespace understudy::engine
