// One superstep's log lines and recorded calls.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "messages/protocol/worker_messages.hpp"
#include "understudy/step.hpp"

namespace understudy::engine {

/// Both are sent with the `Arrival`. The coordinator shows the lines once, and hands the results of
/// the calls to a worker that replays.
class SuperstepJournal final : public detail::Journal {
 public:
  /// `recorded` is what an earlier attempt got in this superstep, if one reached its end.
  explicit SuperstepJournal(std::vector<std::string> recorded) : recorded_(std::move(recorded)) {}

  void log(std::string line) override;
  std::string record(const std::function<std::string()>& call) override;

  void move_to(RoundSummary& summary);

 private:
  std::vector<std::string> lines_;
  std::size_t logged_bytes_ = 0;
  std::size_t lines_left_out_ = 0;

  std::vector<std::string> recorded_;
  std::size_t calls_ = 0;
  std::size_t recorded_bytes_ = 0;
  bool in_call_ = false;
};

}  // namespace understudy::engine
