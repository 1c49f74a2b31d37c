#include "tests/simulator/world.hpp"

#include <algorithm>

#include "tests/simulator/describe.hpp"
#include "tests/simulator/violation.hpp"

namespace understudy::engine::simulation {
namespace {

/// Far more than the longest schedule takes.
constexpr std::uint64_t kMostPointsOfAWorker = 50'000;

}  // namespace

World::World(Schedule schedule, Trace trace)
    : schedule_(std::move(schedule)),
      trace_(std::move(trace)),
      placement_(schedule_.options),
      random_(mix(schedule_.seed, 1)) {
  if (trace_.detailed) say(line_for(schedule_));
  agenda_.after(0, [this] { start_root(); });
}

void World::step() {
  require(!agenda_.empty(), "a hang");
  require(points_ < kMostPointsOfAWorker * (3 + schedule_.job.workers), "the run never ends");
  agenda_.run_next();
  if (!finished_) point();
}

Microseconds World::draw_delay() {
  if (schedule_.steady) return 1000;
  if (random_.one_in(schedule_.slow_one_in))
    return 1 + random_.below(random_.pick({10'000, 150'000}));
  return 1 + random_.below(1000);
}

void World::run_on(Thread& thread, const Process& process, Agenda::Step work) {
  thread = std::max(thread, agenda_.now()) + draw_delay();
  agenda_.at(thread, [&process, work = std::move(work)] {
    if (process.alive) work();
  });
}

void World::send(Process& from, ProcessId to, Message message) {
  const Link* link = from.links[to];
  const bool linked = link != nullptr && link->up;
  if (trace_.print) say(line_for(message) + (linked ? "" : "  [no link]"));
  if (!linked) return;
  Process* receiver = link->ends[link->ends[0] == &from ? 1 : 0];
  const auto* command = std::get_if<WorkerCommand>(&message);
  const bool lags = command != nullptr && command->to.worker == schedule_.laggard;
  const auto post = [&](Message&& posted) {
    const Microseconds lag = lags && random_.one_in(2) ? random_.below(100'000) : 0;
    agenda_.after(lag + draw_delay(), [this, link, receiver, breaks = link->breaks,
                                       carried = std::move(posted)]() mutable {
      const bool lost = link->breaks != breaks || !receiver->alive;
      if (trace_.print && (lost || trace_.detailed)) {
        say((lost ? "  lost: " : "  in: ") + line_for(carried));
      }
      if (!lost) receive(*receiver, std::move(carried));
    });
  };
  if (random_.one_in(schedule_.repeat_one_in)) post(Message(message));
  post(std::move(message));
}

void World::receive(Process& process, Message message) {
  if (auto* command = std::get_if<WorkerCommand>(&message)) {
    const WorkerId worker = command->to.worker;
    admit(process, worker, std::move(*command));
  } else if (auto* peer_message = std::get_if<PeerMessage>(&message)) {
    const WorkerId worker = peer_message->to.worker;
    admit(process, worker, std::move(*peer_message));
  } else {
    root_receives(message);
  }
}

void World::connect(Process& process) {
  process.links[process.id] = &links_.emplace_back(Link{{&process, &process}, true});
  for (Process* other : current_) {
    if (other != nullptr && other != &process)
      bring_up(links_.emplace_back(Link{{&process, other}}));
  }
}

// Each end hears of the link in its own time.
void World::bring_up(Link& link) {
  agenda_.after(draw_delay(), [this, &link] {
    if (!is_current(*link.ends[0]) || !is_current(*link.ends[1]) || !can_reach(link)) return;
    link.up = true;
    for (std::size_t side = 0; side < 2; ++side) {
      Process* end = link.ends[side];
      Process* other = link.ends[1 - side];
      end->links[other->id] = &link;
      agenda_.after(draw_delay(), [this, end, other] { on_link_up(*end, *other); });
    }
  });
}

void World::on_link_up(Process& process, Process& other) {
  if (!process.alive) return;
  if (process.id == kRoot) {
    if (current_[other.id] != &other) return;
    if (trace_.print) say("root          " + name_of(other.id) + " is connected");
    supervisor_->on_connected(other.id, root_time());
    serve_root();
    return;
  }
  for (Shell* shell : process.shells) {
    if (shell == nullptr || !process.alive) continue;
    if (shell->failure && other.id == kRoot) {
      send(process, kRoot, FailureNotice{shell->address(), *shell->failure});
    }
    if (shell->ended) continue;
    if (trace_.print && shell->protocol) {
      say(name_of(shell->address()) + "          its link to " +
          (other.id == kRoot ? "the root" : name_of(other.id)) + " is up");
    }
    if (other.id == kRoot) {
      for (const auto& [kind, status] : shell->repeater.statuses()) send(process, kRoot, status);
      continue;
    }
    post(*shell, [peers = placement_.workers_of(other.id)](WorkerProtocol& protocol) {
      for (const WorkerId peer : peers) protocol.on_peer_link(peer);
    });
  }
}

bool World::is_current(const Process& process) const {
  return process.alive && current_[process.id] == &process;
}

void World::say(const std::string& line) const {
  if (!trace_.print || line.empty()) return;
  trace_.print(trace_.detailed ? std::to_string(agenda_.now()) + "\t" + line : line);
}

}  // namespace understudy::engine::simulation
