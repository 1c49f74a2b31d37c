#include "supervision/core/root_shutdown.hpp"

namespace understudy::engine {

void RootShutdown::on_outcome(const Outcome& outcome, bool has_nodes) {
  if (has_nodes && std::holds_alternative<Succeeded>(outcome)) {
    state_ = State::kAwaitingOutput;
    actions_.emplace_back(ReportOutcome{});
    return;
  }
  dismiss_nodes(outcome);
  if (!has_nodes) exit();
}

void RootShutdown::on_output_settled(const Outcome& end) {
  if (state_ == State::kAwaitingOutput) dismiss_nodes(end);
}

void RootShutdown::on_nodes_gone() {
  if (state_ != State::kRunning) exit();
}

void RootShutdown::dismiss_nodes(const Outcome& end) {
  using Kind = node::Dismissal::Kind;
  constexpr Seconds kTimeForNodesToEnd{3};
  node::Dismissal dismissal{Kind::kSucceeded};
  if (const auto* failed = std::get_if<Failed>(&end)) dismissal = {Kind::kFailed, failed->message};
  if (std::holds_alternative<Stopped>(end)) dismissal = {Kind::kStopped, "the run was stopped"};
  state_ = State::kAwaitingNodes;
  actions_.emplace_back(std::move(dismissal));
  actions_.emplace_back(StartTimer{kTimeForNodesToEnd});
}

void RootShutdown::exit() {
  if (std::exchange(state_, State::kExited) != State::kExited) actions_.emplace_back(Exit{});
}

}  // namespace understudy::engine
