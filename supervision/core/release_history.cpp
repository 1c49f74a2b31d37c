#include "supervision/core/release_history.hpp"

#include <utility>

#include "base/invariant.hpp"

namespace understudy::engine {
namespace {

std::uint64_t memory_of(const ReleaseHistory::Entry& entry) {
  constexpr std::uint64_t kPerWorker = 96;
  constexpr std::uint64_t kPerCount = 48;
  std::uint64_t bytes = sizeof entry + kPerWorker * entry.expected.size();
  for (const BatchCounts& counts : entry.expected) bytes += kPerCount * counts.size();
  for (const std::string& contribution : *entry.header.contributions) bytes += contribution.size();
  for (const auto& [worker, results] : entry.recorded) {
    for (const std::string& result : results) bytes += sizeof(std::string) + result.size();
  }
  return bytes;
}

}  // namespace

void ReleaseHistory::push(RoundHeader next_round, std::vector<BatchCounts> expected) {
  const std::size_t workers = expected.size();
  entries_.push_back({std::move(next_round), std::move(expected)});
  entries_.back().digests.resize(workers);
  memory_bytes_ += memory_of(entries_.back());
}

void ReleaseHistory::record(WorkerId worker, const Arrival& arrival) {
  Entry& entry = entries_.back();
  entry.digests[worker.value] = arrival.summary.digest;
  if (!arrival.summary.recorded.empty()) {
    memory_bytes_ -= memory_of(entry);
    entry.recorded[worker] = arrival.summary.recorded;
    memory_bytes_ += memory_of(entry);
  }
  if (arrival.logged_bytes > entry.logged_bytes) {
    logged_bytes_ += arrival.logged_bytes - std::exchange(entry.logged_bytes, arrival.logged_bytes);
  }
}

void ReleaseHistory::drop_before(Round round) {
  invariant(round <= current().round, "the history keeps the current round");
  while (entries_.front().header.round < round) {
    logged_bytes_ -= entries_.front().logged_bytes;
    memory_bytes_ -= memory_of(entries_.front());
    entries_.pop_front();
  }
}

}  // namespace understudy::engine
