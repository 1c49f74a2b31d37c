// What a worker keeps in memory while it is held at a checkpoint for a move. If its process stays
// on the host, its next attempt restores this copy and need not read the checkpoint back.
#pragma once

#include <map>
#include <span>
#include <string>
#include <utility>

#include "messages/protocol/batch.hpp"
#include "persistence/checkpoint.hpp"

namespace understudy::engine {

class HeldState {
 public:
  HeldState(Round round, std::span<const StateView> states, Mailbox mailbox)
      : round_(round), mailbox_(std::move(mailbox)) {
    for (const StateView& state : states) states_[state.name] = Payload::copy_of(state.bytes);
    for (auto& [sender, batches] : mailbox_) {
      for (Batch& batch : batches) batch.payload = Payload::copy_of(batch.payload.bytes());
    }
  }

  Round round() const { return round_; }

  /// Like `WorkerCheckpoints::restore`. Each state is freed once `sink` has it.
  Mailbox restore(const WorkerCheckpoints::StateSink& sink) && {
    for (auto& [name, bytes] : states_) sink(name, std::exchange(bytes, {}).bytes());
    return std::move(mailbox_);
  }

 private:
  Round round_;
  std::map<std::string, Payload> states_;
  Mailbox mailbox_;
};

}  // namespace understudy::engine
