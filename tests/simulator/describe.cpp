#include "tests/simulator/describe.hpp"

#include <fmt/core.h>

#include "base/overloaded.hpp"

namespace understudy::engine::simulation {
namespace {

using fmt::format;
using std::string;

string when(bool condition, const string& text) { return condition ? text : ""; }

template <class Items, class Name>
string list(const Items& items, Name name) {
  string text;
  for (const auto& item : items) text += when(!text.empty(), " ") + name(item);
  return text;
}

string text_of(const std::vector<WorkerId>& workers) {
  return list(workers, [](WorkerId worker) { return format("w{}", worker.value); });
}

string text_of(const RoundHeader& header) {
  const string what = header.phase == Phase::kLoad     ? "load"
                      : header.phase == Phase::kFinish ? "finish"
                                                       : format("superstep {}", header.superstep);
  return format("r{} ({})", header.round.value, what);
}

string text_of(const Control& control) {
  return format("released r{}", control.released.value) + when(control.checkpoint, ", checkpoint") +
         when(control.stop, ", stop") + when(control.hold, ", hold") +
         when(control.pause, ", pause") + format(", replay from r{}", control.replay_from.value);
}

string text_of(const WorkerCommand& command) {
  const Overloaded body{
      [](const Start& start) {
        return format("Start epoch {}.{} from {} at {}, {}", start.epoch.value >> 32U,
                      start.epoch.value & UINT32_MAX, start.checkpoint ? "checkpoint" : "input",
                      text_of(start.header), text_of(start.control));
      },
      [](const Control& control) { return "Control " + text_of(control); },
  };
  return format("root -> {}  {}", name_of(command.to), std::visit(body, command.body));
}

string text_of(const PeerMessage& peer_message) {
  const Overloaded body{
      [](const Delivery& delivery) {
        return format("Delivery {} of {}", delivery.piece + 1, delivery.pieces);
      },
      [](Request request) { return format("Request from {}", request.first + 1); },
      [](Pending) { return string("Pending"); },
      [](Gone) { return string("Gone"); },
  };
  return format("{} -> {}  {}, r{}", name_of(peer_message.from), name_of(peer_message.to),
                std::visit(body, peer_message.body), peer_message.round.value);
}

string text_of(const WorkerStatus& status) {
  const Overloaded body{
      [](const Progress& progress) {
        return format("Progress r{}{}", progress.position.round.value,
                      when(progress.waiting, ", waiting"));
      },
      [](const Journal& journal) { return format("Journal r{}", journal.position.round.value); },
      [](const Arrival& arrival) { return "Arrival before " + text_of(arrival.next); },
      [](const Finished&) { return string("Finished"); },
      [](const LogFailed& failed) { return "LogFailed: " + failed.error.message; },
      [](const CheckpointWritten& written) {
        return format("CheckpointWritten r{}", written.round.value) +
               (written.error ? ": " + written.error->message : "");
      },
      [](Restored) { return string("Restored"); },
      [](const RollbackNeeded& need) { return "RollbackNeeded: " + need.detail; },
  };
  return format("{} -> root  {}", name_of(status.from), std::visit(body, status.body));
}

string text_of(const FailureNotice& notice) {
  return format("{} -> root  failed: {}", name_of(notice.from), notice.failure.cause);
}

string text_of(const Event& event) {
  const Overloaded text{
      [](const event::CheckpointCommitted& committed) {
        return format("the checkpoint of superstep {} counts", committed.superstep);
      },
      [](const event::WorkerFailed& failed) {
        return format("{} failed {}", name_of({failed.worker, failed.attempt}),
                      describe(failed.failure.place));
      },
      [](const event::RecoveryEnded& ended) {
        return format("{} recovery of {} has ended", ended.global ? "global" : "confined",
                      text_of(ended.workers));
      },
      [](const event::Rebalanced& moved) {
        return format("{} workers have moved", moved.workers.size());
      },
      [](const event::WorkerDropped& gone) { return format("w{} is dropped", gone.worker.value); },
      [](const event::Warning& warning) { return "warning: " + warning.text; },
      [](const auto&) { return string(); },
  };
  return std::visit(text, event);
}

string text_of(const Outcome& outcome) {
  const Overloaded text{
      [](const Succeeded& succeeded) {
        return "succeeded" +
               when(!succeeded.dropped.empty(), " without " + text_of(succeeded.dropped));
      },
      [](const Stopped& stopped) {
        return stopped.checkpoint ? format("stopped at superstep {}", *stopped.checkpoint)
                                  : "stopped";
      },
      [](const Failed& failed) { return "failed: " + failed.message; },
  };
  return "the run has " + std::visit(text, outcome);
}

string text_of(const std::vector<Checkpoint>& checkpoints) {
  return list(checkpoints,
              [](const Checkpoint& kept) { return format("r{}", kept.header.round.value); });
}

}  // namespace

string name_of(Address address) {
  if (address.attempt == kAnyAttempt) return format("w{}.*", address.worker.value);
  return address.attempt == kDropped
             ? format("w{}.dropped", address.worker.value)
             : format("w{}.{}", address.worker.value, address.attempt.value);
}

string name_of(ProcessId process) { return format("p{}", process.value); }

string line_for(const Message& message) {
  return std::visit([](const auto& body) { return text_of(body); }, message);
}

string line_for(const Schedule& schedule) {
  const JobShape& job = schedule.job;
  const RecoveryOptions& recovery = schedule.options.recovery;
  const RestartOptions& restarts = schedule.options.restarts;
  constexpr std::array kModes{"confined", "global", "off"};
  return format(
      "seed {}: {} workers in {} processes; {} load rounds, {} supersteps{}{}; recovery {}, keep "
      "{}, log budget {}, history budget {}; {} restarts, {} tolerated; {} collectives, log memory "
      "{}",
      schedule.seed, job.workers, schedule.options.processes, job.load_rounds, job.supersteps,
      when(!job.deterministic, ", not deterministic"), when(!job.reloads, ", no reload"),
      kModes.at(static_cast<std::size_t>(recovery.mode)), recovery.keep_checkpoints,
      recovery.log_budget_bytes, recovery.history_budget_bytes, restarts.budget(),
      restarts.tolerated_workers, job.collectives.size(), schedule.log_memory);
}

string line_for(const RootAction& action) {
  const Overloaded text{
      [](const action::Commit& commit) { return "Commit " + text_of(commit.checkpoints); },
      [](const action::Prune& prune) { return "Prune, keep [" + text_of(prune.kept) + "]"; },
      [](const action::Publish& publish) {
        return format("Publish the snapshot of superstep {}", publish.snapshot.superstep);
      },
      [](const action::Spawn& spawn) {
        return "Spawn " + name_of(spawn.what.process) +
               when(spawn.node != kRootNode, format(" on n{}", spawn.node.value));
      },
      [](const action::Dismiss& dismiss) { return format("Dismiss n{}", dismiss.node.value); },
      [](action::Kill kill) {
        return "Kill " + name_of(kill.what.process) + when(kill.what.leaves, ", which moves");
      },
      [](action::Wake) { return string("Wake later"); },
      [](const WorkerCommand&) { return string(); },
      [](const auto& told) { return text_of(told); },
  };
  const string line = std::visit(text, action);
  return when(!line.empty(), "root          " + line);
}

string line_for(Address worker, const WorkerAction& action) {
  const Overloaded text{
      [](const Spill& spill) {
        return format("Spill a segment that ends in r{}", spill.name.last.value);
      },
      [](TrimLog trim) { return format("TrimLog before r{}", trim.round.value); },
      [](const auto&) { return string(); },
  };
  return line_for(worker, std::visit(text, action));
}

string line_for(Address worker, const Frame& frame) {
  return line_for(worker, "Compute " + text_of(RoundHeader{frame.round, frame.header.phase,
                                                           frame.header.superstep}));
}

string line_for(Address worker, const string& text) {
  return when(!text.empty(), format("{:14}{}", name_of(worker), text));
}

}  // namespace understudy::engine::simulation
