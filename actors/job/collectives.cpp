// An all-reduce folds each element in the order of the workers, by one of three routes:
//
//   a few values      in the records themselves; every worker folds them
//   a small array     in one batch to everyone; every worker folds it
//   a large array     in slices, one for each worker to fold and then send to everyone
//
// On one host, the log keeps only the folded slices of a large array.
#include "actors/job/collectives.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "actors/job/batch_bundles.hpp"
#include "base/checksum.hpp"
#include "base/streaming_copy.hpp"
#include "understudy/errors.hpp"

namespace understudy::engine {
namespace {

constexpr std::size_t kMostValueBytes = 256;
constexpr std::size_t kMostBytesReadByEach = std::size_t{32} << 10U;
constexpr std::size_t kLeastSliceBytes = std::size_t{8} << 10U;
// A slice is copied, hashed and folded while it is in the cache.
constexpr std::size_t kMostSliceBytes = std::size_t{256} << 10U;
constexpr std::size_t kMostBroadcastBytes = std::size_t{4} << 20U;  // In one round.
constexpr std::size_t kBatchBytes = detail::BatchIo::kMaxBatchBytes;

void fold(detail::Reduction reduction, std::span<std::byte> total,
          std::span<const std::byte* const> operands, std::size_t value_bytes) {
  if (operands.size() == 1) std::memmove(total.data(), operands[0], total.size());
  for (std::size_t at = 1; at < operands.size(); ++at) {
    reduction.apply(reduction.op, total.data(), at == 1 ? operands[0] : total.data(), operands[at],
                    total.size() / value_bytes);
  }
}

std::span<std::byte> part_of(std::span<std::byte> bytes, std::size_t first, std::size_t most) {
  first = std::min(first, bytes.size());
  return bytes.subspan(first, std::min(most, bytes.size() - first));
}

std::size_t whole_values(const Call& call, std::size_t bytes) {
  return std::max<std::size_t>(bytes / call.value_bytes, 1) * call.value_bytes;
}

std::uint64_t number_in(const Record& record) {
  std::uint64_t number = 0;
  std::memcpy(&number, record.value().data(), sizeof number);
  return number;
}

void require_live_source(const Call& call, const Gathered& gathered) {
  if (std::ranges::count(gathered.senders, call.number, &WorkerId::value) != 0) return;
  throw FatalError(
      fmt::format("a broadcast is from worker {}, which has been dropped", call.number));
}

}  // namespace

void Collectives::add_batches(std::uint32_t to, std::span<const std::byte> bytes, bool transient) {
  for (std::size_t done = 0; done < bytes.size(); done += kBatchBytes) {
    const Room room = rounds_->allocate(std::min(kBatchBytes, bytes.size() - done), transient);
    std::memcpy(room.bytes.data(), bytes.data() + done, room.bytes.size());
    batches_.push_back({to, 0, room});
  }
}

void Collectives::all_reduce(const Call& call, std::span<std::byte> values,
                             detail::Reduction reduction) {
  rounds_->begin_collective();
  if (team_.workers == 1) values = {};
  if (values.size() <= kMostValueBytes) return reduce_in_record(call, values, reduction);

  // A worker that is dropped must be in all of the total or in none, so that takes one round.
  if (team_.may_lose_workers || values.size() * team_.workers <= kMostBytesReadByEach) {
    return reduce_everywhere(call, values, reduction);
  }
  const std::size_t even_share =
      round_up(values.size(), std::size_t{call.value_bytes} * team_.workers) / team_.workers;
  const std::size_t slice =
      whole_values(call, std::clamp(even_share, kLeastSliceBytes, kMostSliceBytes));
  for (std::size_t done = 0; done < values.size(); done += slice * team_.workers) {
    reduce_in_slices(call, part_of(values, done, slice * team_.workers), slice, reduction);
  }
}

void Collectives::reduce_in_record(const Call& call, std::span<std::byte> values,
                                   detail::Reduction reduction) {
  const std::vector<Record>& records = rounds_->pass({.call = call, .value = values}).records;
  if (values.empty()) return;
  // A record's value is aligned only to 8.
  alignas(kCacheLine) std::array<std::byte, kMostValueBytes> operand;  // NOLINT(*-member-init)
  std::ranges::copy(records.front().value(), values.begin());
  for (const Record& record : std::span(records).subspan(1)) {
    std::ranges::copy(record.value(), operand.begin());
    reduction.apply(reduction.op, values.data(), values.data(), operand.data(), call.number);
  }
}

void Collectives::reduce_everywhere(const Call& call, std::span<std::byte> values,
                                    detail::Reduction reduction) {
  batches_.clear();
  const std::size_t piece = whole_values(call, kBatchBytes);
  for (std::size_t done = 0; done < values.size(); done += piece) {
    add_batches(BatchEntry::kEveryone, part_of(values, done, piece));
  }
  const Mailbox& mailbox = rounds_->pass({.call = call, .batches = batches_}).mailbox;
  for (std::size_t at = 0; at < batches_.size(); ++at) {
    operands_.clear();
    for (const auto& [sender, batches] : mailbox)
      operands_.push_back(batches[at].payload.bytes().data());
    fold(reduction, part_of(values, at * piece, piece), operands_, call.value_bytes);
  }
}

void Collectives::reduce_in_slices(const Call& call, std::span<std::byte> values,
                                   std::size_t slice_bytes, detail::Reduction reduction) {
  const auto slice_of = [&](std::uint32_t worker) {
    return part_of(values, worker * slice_bytes, slice_bytes);
  };
  batches_.clear();
  for (std::uint32_t worker = 0; worker < team_.workers; ++worker) {
    if (worker != team_.self.value) add_batches(worker, slice_of(worker), true);
  }
  // The worker's own slice goes nowhere, but a replay that differs in it must be noticed too.
  const std::span<std::byte> own = slice_of(team_.self.value);
  const std::array own_digest{checksum(own)};
  const Gathered& slices = rounds_->pass({.call = call,
                                          .value = std::as_bytes(std::span(own_digest)),
                                          .batches = batches_,
                                          .transient = true});

  batches_.clear();
  if (!own.empty() && !slices.skipped) {
    operands_.clear();
    for (const WorkerId sender : slices.senders) {
      operands_.push_back(sender == team_.self
                              ? own.data()
                              : slices.mailbox.at(sender).front().payload.bytes().data());
    }
    if (folded_.size() < own.size()) folded_ = Payload::allocate(own.size());
    // The first step of a fold reads two operands before it writes, so either can take the total.
    const std::span total = team_.self.value < 2 ? own : folded_.writable_bytes().first(own.size());
    fold(reduction, total, operands_, call.value_bytes);
    batches_.push_back({BatchEntry::kEveryone, 0, rounds_->allocate(own.size(), false)});
    streaming_copy(total, batches_.back().room.bytes.data());
    if (total.data() != own.data()) std::ranges::copy(total, own.begin());
  }
  const bool has_own = !slices.skipped;
  for (const auto& [sender, batches] : rounds_->pass({.call = call, .batches = batches_}).mailbox) {
    if (sender == team_.self && has_own) continue;
    std::ranges::copy(batches.front().payload.bytes(), slice_of(sender.value).begin());
  }
}

void Collectives::gather(const Call& call, std::span<const std::byte> own, const Receiver& take) {
  rounds_->begin_collective();
  const bool is_broadcast = call.kind == Call::Kind::kBroadcast;
  if (is_broadcast) require_source(call);
  batches_.clear();
  if (own.size() > kMostValueBytes) add_batches(BatchEntry::kEveryone, std::exchange(own, {}));
  const Gathered& gathered = rounds_->pass({.call = call, .value = own, .batches = batches_});

  if (is_broadcast) require_live_source(call, gathered);
  std::vector<std::byte> joined;
  for (std::size_t at = 0; at < gathered.senders.size(); ++at) {
    const WorkerId sender = gathered.senders[at];
    if (is_broadcast && sender.value != call.number) continue;
    std::span<const std::byte> bytes = gathered.records[at].value();
    if (const auto found = gathered.mailbox.find(sender); found != gathered.mailbox.end()) {
      joined.clear();
      for (const Batch& batch : found->second) {
        joined.insert(joined.end(), batch.payload.bytes().begin(), batch.payload.bytes().end());
      }
      bytes = joined;
    }
    take(static_cast<int>(sender.value), bytes);
  }
}

void Collectives::broadcast(const Call& call, std::span<std::byte> values) {
  rounds_->begin_collective();
  require_source(call);
  const WorkerId source(static_cast<std::uint32_t>(call.number));
  const std::array<std::uint64_t, 1> length{values.size() / call.value_bytes};
  for (std::size_t done = 0; done == 0 || done < values.size(); done += kMostBroadcastBytes) {
    const std::span<std::byte> part = part_of(values, done, kMostBroadcastBytes);
    batches_.clear();
    if (source == team_.self) add_batches(BatchEntry::kEveryone, part);
    Gathered& gathered = rounds_->pass(
        {.call = call, .value = std::as_bytes(std::span(length)), .batches = batches_});
    require_live_source(call, gathered);
    for (std::size_t at = 0; at < gathered.records.size(); ++at) {
      const std::uint64_t other = number_in(gathered.records[at]);
      if (other == length[0]) continue;
      throw FatalError(fmt::format(
          "worker {} called broadcast on {} values, but worker {} called it on {} values",
          team_.self.value, length[0], gathered.senders[at].value, other));
    }
    if (source == team_.self) continue;
    std::byte* next = part.data();
    for (const Batch& batch : gathered.mailbox[source])
      next = std::ranges::copy(batch.payload.bytes(), next).out;
  }
}

std::uint64_t Collectives::all_to_all(const Call& call,
                                      std::span<const std::span<const std::byte>> parts,
                                      std::uint64_t count, const Receiver& take) {
  rounds_->begin_collective();
  if (parts.size() != team_.workers) {
    throw FatalError(fmt::format("all_to_all needs a part for each of the {} workers, not {} parts",
                                 team_.workers, parts.size()));
  }
  batches_.clear();
  const std::size_t piece = whole_values(call, kBatchBytes);
  for (std::uint32_t to = 0; to < team_.workers; ++to) {
    for (std::size_t done = 0; to != team_.self.value && done < parts[to].size(); done += piece) {
      add_batches(to, parts[to].subspan(done, std::min(piece, parts[to].size() - done)));
    }
  }
  bundle_if_many(batches_, *rounds_);
  Gathered& gathered = rounds_->pass(
      {.call = call, .value = std::as_bytes(std::span(&count, 1)), .batches = batches_});

  std::uint64_t total = 0;
  for (std::size_t at = 0; at < gathered.senders.size(); ++at) {
    const WorkerId sender = gathered.senders[at];
    total += number_in(gathered.records[at]);
    if (sender == team_.self && !parts[sender.value].empty()) {
      take(static_cast<int>(sender.value), parts[sender.value]);
    }
    const auto found = gathered.mailbox.find(sender);
    if (found == gathered.mailbox.end()) continue;
    unbundle(found->second);
    for (const Batch& batch : found->second) {
      take(static_cast<int>(sender.value), batch.payload.bytes());
    }
  }
  return total;
}

void Collectives::require_source(const Call& call) const {
  if (call.number < team_.workers) return;
  throw FatalError(fmt::format("a broadcast is from worker {}, but the run has workers 0 to {}",
                               static_cast<std::int64_t>(call.number), team_.workers - 1));
}

void Collectives::set_peers(std::span<const int> peers) {
  peers_.clear();
  for (const int peer : peers) {
    if (static_cast<std::uint32_t>(peer) >= team_.workers) {
      throw FatalError(fmt::format("sync was given the peer {}, but the run has workers 0 to {}",
                                   peer, team_.workers - 1));
    }
    if (WorkerId(peer) != team_.self) peers_.push_back(peer);
  }
  std::ranges::sort(peers_);
  peers_.erase(std::unique(peers_.begin(), peers_.end()), peers_.end());
}

void Collectives::sync(std::optional<std::span<const int>> peers) {
  rounds_->begin_collective();
  set_peers(peers.value_or(std::span<const int>()));
  const BatchBuffers::Channels channels = flush_messages_();
  const Share share{.call = {peers ? Call::Kind::kSyncPeers : Call::Kind::kSync},
                    .peers = peers_,
                    .batches = buffers_->collect(channels),
                    .use = Share::Use::kUntilNextSync};
  for (const OutgoingBatch& batch : peers ? share.batches : std::span<const OutgoingBatch>()) {
    const bool to_all = batch.to == BatchEntry::kEveryone;
    if (to_all ? peers_.size() + 1 == team_.workers
               : std::ranges::binary_search(peers_, static_cast<int>(batch.to))) {
      continue;
    }
    throw FatalError(fmt::format("a message was sent to {}, but sync was given only the peers [{}]",
                                 to_all ? "all workers" : fmt::format("worker {}", batch.to),
                                 fmt::join(peers_, ", ")));
  }
  buffers_->deliver(channels, share.use, std::move(rounds_->pass(share).mailbox));
}

void Collectives::trade(const Call& call, std::span<const Transfer> sends,
                        std::span<const Transfer> receives) {
  rounds_->begin_collective();
  batches_.clear();
  peers_.clear();
  for (const Transfer& send : sends) {
    add_batches(static_cast<std::uint32_t>(send.peer), send.bytes);
    if (std::ranges::count(peers_, send.peer) == 0) peers_.push_back(send.peer);
  }
  std::ranges::sort(peers_);
  Gathered& gathered = rounds_->pass({.call = call, .peers = peers_, .batches = batches_});

  for (const Transfer& receive : receives) {
    const WorkerId peer(receive.peer);
    // What a dropped worker last sent stays in place.
    if (!std::ranges::binary_search(gathered.senders, peer)) continue;
    Batches& batches = gathered.mailbox[peer];
    for (std::size_t done = 0; done < receive.bytes.size(); done += kBatchBytes) {
      const std::span<std::byte> part = part_of(receive.bytes, done, kBatchBytes);
      if (batches.empty() || batches.front().payload.size() != part.size()) {
        throw FatalError(fmt::format("workers {} and {} exchanged halos of different grids",
                                     team_.self.value, peer.value));
      }
      std::ranges::copy(batches.front().payload.bytes(), part.begin());
      batches.erase(batches.begin());
    }
  }
}

}  // namespace understudy::engine
