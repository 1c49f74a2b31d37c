// The loading phase with a thread for each worker and no engine.
#pragma once

#include <barrier>
#include <exception>
#include <functional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "understudy/detail/array.hpp"
#include "understudy/step.hpp"

namespace understudy::testing {

struct SentBatch {
  int to = 0;
  detail::Array<std::byte> bytes;
  std::uint32_t channel = 0;
};

/// What each worker has sent.
using SentBatches = std::vector<std::vector<SentBatch>>;

inline std::vector<ReceivedBatch> batches_for(const SentBatches& sent, int worker,
                                              std::uint32_t channel = 0) {
  std::vector<ReceivedBatch> batches;
  for (int sender = 0; sender < std::ssize(sent); ++sender) {
    for (const SentBatch& batch : sent[sender]) {
      if (batch.channel == channel && (batch.to == worker || batch.to == Loading::kEveryone)) {
        batches.push_back({sender, batch.bytes});
      }
    }
  }
  return batches;
}

class LoadingThreads final : public Reloading {
 public:
  /// Calls `load(loading, worker)` for all workers at once.
  LoadingThreads(int workers, const std::function<void(Loading&, int)>& load)
      : barrier_(workers),
        sent_(workers),
        kept_(workers),
        errors_(workers),
        received_bytes_(workers) {
    std::vector<std::jthread> threads(workers);
    for (int worker = 0; worker < workers; ++worker) {
      threads[worker] = std::jthread([&, worker] {
        Seat seat(*this, worker);
        try {
          load(seat, worker);
        } catch (const std::exception& error) {
          errors_[worker] = error.what();
        }
        barrier_.arrive_and_drop();
      });
    }
  }

  std::vector<std::byte> kept(int worker) override { return kept_[worker]; }
  /// What each worker threw, or "".
  const std::vector<std::string>& errors() const { return errors_; }
  const std::vector<std::string>& notes() const { return notes_; }
  const std::vector<std::size_t>& received_bytes() const { return received_bytes_; }

 private:
  class Seat final : public Loading {
   public:
    Seat(LoadingThreads& all, int worker) : all_(all), worker_(worker) {}

    std::span<std::byte> send(int to, std::size_t bytes) override {
      if (bytes > kMaxBatchBytes) throw std::length_error("a batch is too long");
      drafts_.push_back({to, detail::Array<std::byte>(bytes)});
      return drafts_.back().bytes;
    }

    std::span<const ReceivedBatch> exchange() override {
      all_.barrier_.arrive_and_wait();
      all_.sent_[worker_] = std::exchange(drafts_, {});
      all_.barrier_.arrive_and_wait();
      received_ = batches_for(all_.sent_, worker_);
      for (const ReceivedBatch& one : received_) all_.received_bytes_[worker_] += one.bytes.size();
      return received_;
    }

    void keep(std::span<const std::byte> bytes) override {
      all_.kept_[worker_].assign(bytes.begin(), bytes.end());
    }
    void note(std::string line) override { all_.notes_.push_back(std::move(line)); }

   private:
    LoadingThreads& all_;
    int worker_;
    std::vector<SentBatch> drafts_;
    std::vector<ReceivedBatch> received_;
  };

  std::barrier<> barrier_;
  SentBatches sent_;
  std::vector<std::vector<std::byte>> kept_;
  std::vector<std::string> errors_;
  std::vector<std::size_t> received_bytes_;
  std::vector<std::string> notes_;
};

}  // namespace understudy::testing
