#include "tests/simulator/balance_referee.hpp"

#include <algorithm>
#include <cmath>

#include "tests/simulator/violation.hpp"

namespace understudy::engine::simulation {
namespace {

constexpr Seconds kRounding{1e-7};

}  // namespace

BalanceReferee::BalanceReferee(const Schedule& schedule, const Storage& storage,
                               const Supervisor& supervisor, Reached& reached)
    : schedule_(schedule),
      storage_(storage),
      supervisor_(supervisor),
      reached_(reached),
      placement_(schedule.options),
      timeout_(schedule.options.heartbeat_timeout),
      spawned_on_(placement_.processes()),
      attempts_(schedule.job.workers) {
  const ClusterOptions cluster = schedule.options.cluster.value_or(ClusterOptions());
  if (cluster.root_works) nodes_[kRootNode] = {cluster.root_cores};
}

void BalanceReferee::on_joined(NodeId node, std::uint32_t cores, Seconds now) {
  nodes_[node] = {cores, now};
  changed_at_ = now;
  ++changes_of_nodes_;
}

void BalanceReferee::on_leaving(NodeId node, Seconds now) {
  if (nodes_.contains(node)) nodes_.at(node).leaving = true;
  only_joins_ = false;
  changed_at_ = now;
}

void BalanceReferee::on_superstep(Address address, Round round) {
  require(!replaced_.contains(address), "a move has a superstep computed twice");
  begun_[address] = round;
}

const char* BalanceReferee::stage() const {
  if (restoring_) return "restoring after a move";
  if (!held_.empty()) return "processes leave";
  return holds() ? "held for a move" : nullptr;
}

void BalanceReferee::on_actions(const RootActions& actions, Seconds now) {
  if (!schedule_.options.cluster) return;
  notice_losses(now);
  for (const RootAction& action : actions) {
    if (const auto* command = std::get_if<WorkerCommand>(&action)) {
      const auto* start = std::get_if<Start>(&command->body);
      if (start != nullptr) on_start(command->to, *start);
      on_control(start != nullptr ? start->control : std::get<Control>(command->body), now);
    } else if (const auto* kill = std::get_if<action::Kill>(&action)) {
      require(kill->node == spawned_on_[kill->what.process.value], "a kill goes to the wrong node");
      if (kill->what.leaves && held_.empty()) on_move(now);
    } else if (const auto* spawn = std::get_if<action::Spawn>(&action)) {
      require(held_.empty(), "a process is spawned before all have left");
      spawned_on_[spawn->what.process.value] = spawn->node;
    } else if (const auto* event = std::get_if<Event>(&action)) {
      if (const auto* moved = std::get_if<event::Rebalanced>(event)) on_rebalanced(*moved, now);
      // No worker may be left to be told.
      if (std::holds_alternative<event::WorkerFailed>(*event) && holds()) on_given_up(now);
    }
  }
  layout_ = assigned();
  const Coordinator& coordinator = supervisor_.coordinator();
  if (control_.pause || control_.checkpoint_open || coordinator.ending()) return;
  if (coordinator.last_pause().phase != Phase::kCompute) return;
  for (WorkerId worker; worker.value < attempts_.size(); worker = worker.next()) {
    if (!coordinator.is_live(worker)) return;
  }
  require(!owes_move(now), "the run stays out of balance");
}

void BalanceReferee::notice_losses(Seconds now) {
  std::erase_if(nodes_, [&](const auto& entry) {
    const auto& [id, node] = entry;
    if (supervisor_.pool().nodes().contains(id)) return false;
    if (node.employed_at && now - *node.employed_at < 2 * timeout_ - kRounding)
      early_loss_at_ = now;
    if (std::ranges::count(layout_, id) > 0)
      earliest_hold_ = std::max(earliest_hold_, now + timeout_);
    only_joins_ = false;
    changed_at_ = now;
    ++changes_of_nodes_;
    return true;
  });
}

void BalanceReferee::on_start(Address address, const Start& start) {
  attempts_[address.worker.value] = address.attempt;
  if (held_.empty()) return;
  require(start.header.round == control_.released, "a move does not go on where workers are held");
  held_.clear();
  held_since_.reset();
  restoring_ = true;
}

void BalanceReferee::on_control(const Control& control, Seconds now) {
  const bool releases_checkpoint = control.checkpoint && !control_.checkpoint_open;
  control_ = control;
  if (control.hold && !held_since_) {
    require(schedule_.options.rebalances(), "workers are held although they may not move");
    require(now + kRounding >= earliest_hold_, "a move follows another, or a loss, too soon");
    if (std::exchange(only_joins_, false)) check_first_hold(now);
    held_since_ = now;
  } else if (!control.hold && holds()) {
    on_given_up(now);
  }
  require(!control.hold || control.checkpoint_open || !held_.empty(),
          "workers are held for a checkpoint that has failed");
  require(!releases_checkpoint || control.hold || !owes_move(now),
          "a checkpoint passes without the move that is due");
}

void BalanceReferee::on_given_up(Seconds now) {
  reached_.insert("a move is given up");
  const Seconds cost = now - *std::exchange(held_since_, std::nullopt);
  earliest_hold_ = now + std::max(timeout_ * std::exp2(std::min(++given_up_, 5U)), 10 * cost);
}

// With processes of one size, only a spare can be the reason for the first move.
void BalanceReferee::check_first_hold(Seconds now) const {
  if (schedule_.job.workers % placement_.processes() != 0) return;
  std::optional<Seconds> first;
  for (const auto& [id, node] : nodes_) {
    if (std::ranges::count(layout_, id) > 0) continue;
    if (!first) first = node.joined_at;
    require(
        node.joined_at > *first + 0.9 * timeout_ || now + kRounding >= node.joined_at + timeout_,
        "nodes that join together do not get workers in one move");
  }
}

void BalanceReferee::on_move(Seconds now) {
  const std::vector<Checkpoint>& manifest = storage_.checkpoints.manifest();
  require(held_since_ && !manifest.empty() && manifest.back().header.round == control_.released,
          "workers move without a committed checkpoint");
  for (WorkerId worker; worker.value < attempts_.size(); worker = worker.next()) {
    const Address address{worker, attempts_[worker.value]};
    if (supervisor_.coordinator().attempt_of(worker) == kDropped) continue;
    require(!begun_.contains(address) || begun_.at(address) < control_.released,
            "a move has a superstep computed twice");
    held_.insert(address);
  }
  replaced_.insert(held_.begin(), held_.end());

  const Layout next = assigned();
  require(highest_load(next) < highest_load(layout_), "a move does not lower the highest load");
  require(++moves_ <= changes_of_nodes_, "there are more moves than changes of nodes");
  for (ProcessId process; process.value < next.size(); process = process.next()) {
    const NodeId node = next[process.value];
    require(!nodes_.at(node).leaving || node == layout_[process.value],
            "a leaving node gets workers");
    if (std::ranges::count(layout_, node) == 0) check_newcomer(node, now);
    require(supervisor_.pool().assignment(process).hosting.neighbours.size() ==
                supervisor_.pool().workers_on(node),
            "the workers of a host do not share memory after a move");
  }
  reached_.insert(moves_ == 1 ? "a move" : "a second move");
}

void BalanceReferee::check_newcomer(NodeId node, Seconds now) {
  const bool wary = early_loss_at_ && now - *early_loss_at_ < 100 * timeout_;
  const Seconds there = now - nodes_.at(node).joined_at + kRounding;
  require(there >= timeout_, "a node gets workers as soon as it has joined");
  require(!wary || there >= 2 * timeout_, "nodes that leave early do not lengthen the wait");
  if (wary) reached_.insert("a move after a node has left early");
  nodes_.at(node).employed_at = now;
}

void BalanceReferee::on_rebalanced(const event::Rebalanced& rebalanced, Seconds now) {
  require(std::exchange(restoring_, false), "a move is reported that has not happened");
  require(!rebalanced.workers.empty() && rebalanced.seconds > 0, "a move is reported wrongly");
  given_up_ = 0;
  earliest_hold_ = now + std::max(timeout_, 10 * Seconds(rebalanced.seconds));
}

Layout BalanceReferee::assigned() const {
  Layout layout;
  for (ProcessId process; process.value < placement_.processes(); process = process.next()) {
    const std::optional<NodeId> node = supervisor_.pool().assignment(process).node;
    if (!node) return {};
    layout.push_back(*node);
  }
  return layout;
}

double BalanceReferee::highest_load(const Layout& layout) const {
  std::map<NodeId, double> workers;
  for (ProcessId process; process.value < layout.size(); process = process.next()) {
    workers[layout[process.value]] += placement_.range_of(process).size();
  }
  double highest = 0;
  for (const auto& [node, count] : workers)
    highest = std::max(highest, count / nodes_.at(node).cores);
  return highest;
}

bool BalanceReferee::owes_move(Seconds now) const {
  if (!schedule_.options.rebalances() || stopping_ || held_since_ || restoring_) return false;
  if (now < changed_at_ + 35 * timeout_ || now < earliest_hold_ + timeout_) return false;
  if (layout_.empty() || layout_ != assigned() ||
      schedule_.options.restarts.tolerated_workers > 0) {
    return false;
  }
  // Would the processes fit under a load that is a tenth lower, even if each were the largest?
  const double load = 0.9 * highest_load(layout_);
  const std::uint32_t largest = placement_.range_of(ProcessId(0)).size();
  double room = 0;
  for (const auto& [id, node] : nodes_) {
    if (node.leaving) return false;
    room += std::floor(load * node.cores / largest);
  }
  return room >= placement_.processes();
}

}  // namespace understudy::engine::simulation
