// One round's log lines and recorded calls.
#pragma once

#include <string>
#include <vector>

#include "messages/protocol/worker_messages.hpp"
#include "understudy/step.hpp"

namespace understudy::engine {

/// The coordinator gets both before the round is published. It shows the lines once, and hands the
/// results of the calls to a worker that replays.
class RoundJournal final : public detail::Journal {
 public:
  /// `earlier` is what earlier attempts got.
  RoundJournal(RecordedCalls earlier, Round round) : earlier_(std::move(earlier)), round_(round) {}

  void log(std::string line) override;
  std::string record(const std::function<std::string()>& call) override;

  /// Of the results since the last call; 0 if there were none.
  std::uint64_t take_digest() { return std::exchange(digest_, 0); }

  /// Ends the round. Nothing if the job has neither logged nor recorded in it.
  std::optional<engine::Journal> end_round();

 private:
  RecordedCalls earlier_;
  Round round_;
  std::vector<std::string> lines_;
  std::size_t logged_bytes_ = 0;
  std::size_t lines_left_out_ = 0;
  std::vector<std::string> recorded_;
  std::size_t recorded_bytes_ = 0;
  std::uint64_t digest_ = 0;
  bool in_call_ = false;
};

}  // namespace understudy::engine
