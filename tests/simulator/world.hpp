// The real state machines, in modelled shells, processes and links, on one simulated clock.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "actors/protocol/attempt_filter.hpp"
#include "actors/protocol/worker_protocol.hpp"
#include "supervision/core/supervisor.hpp"
#include "tests/simulator/agenda.hpp"
#include "tests/simulator/message.hpp"
#include "tests/simulator/random.hpp"
#include "tests/simulator/referee.hpp"

namespace understudy::engine::simulation {

struct Trace {
  std::function<void(const std::string&)> print;
  bool detailed = false;  ///< With times, and a line for each message as it comes in.
};

class World {
 public:
  World(Schedule schedule, Trace trace);
  World(const World&) = delete;
  World& operator=(const World&) = delete;

  /// Lets the next thing happen. It throws if a promise is broken; a hang is one.
  void step();
  /// Whether the run has succeeded or failed. One that is stopped or killed is resumed.
  bool finished() const { return finished_; }
  const Reached& reached() const { return reached_; }
  RoundHeader header() const {
    return supervisor_ ? supervisor_->coordinator().header() : RoundHeader();
  }

  /// A link breaks between the two workers, or to the root if they share a process.
  void strike(Fault fault, WorkerId victim, WorkerId other);

 private:
  static constexpr ProcessId kRoot{UINT32_MAX};

  /// A pointer for each process, and last for the root.
  template <class T>
  struct ByProcess : std::vector<T*> {
    explicit ByProcess(const Placement& placement) : std::vector<T*>(placement.processes() + 1) {}
    T*& operator[](ProcessId id) { return id == kRoot ? this->back() : this->at(id.value); }
    T* operator[](ProcessId id) const { return id == kRoot ? this->back() : this->at(id.value); }
  };

  struct Link;
  struct Shell;

  /// One life of a process. Like links and shells, it stays in memory after its end.
  struct Process {
    ProcessId id;
    NodeId node;
    WorkerRange neighbours;
    ByProcess<Link> links;               ///< By the other end.
    std::vector<AttemptFilter> filters;  ///< By worker, as is the next.
    std::vector<Shell*> shells;
    bool alive = true;
    bool exit_noticed = false;
  };

  struct Link {
    std::array<Process*, 2> ends;
    bool up = false;
    std::uint32_t breaks = 0;  ///< A message is lost if this changes on its way.
  };

  /// The time until which it is busy.
  using Thread = Microseconds;

  /// One attempt. Its threads run on after it has failed or been replaced.
  struct Shell {
    Shell(const WorkerCommand& start, WorkerOptions options, Process& home);
    Address address() const { return {owner.worker, owner.attempt}; }

    Owner owner;
    Process* process;
    WorkerProtocol protocol;
    Round rejoins_at;
    Round next_round;
    Round replay_from = next_round;
    bool ended = false;
    std::optional<Failure> failure;

    JobState state;
    Thread job_thread = 0;
    Thread log_thread = 0;
    Thread checkpoint_thread = 0;
    std::map<Round, CheckpointFiles> known_checkpoints;

    Place place;
    const char* doing = "loading";
    std::uint32_t log_writes = 0;
    std::uint32_t checkpoint_writes = 0;
    /// The most batches that a receiver has acknowledged, by mailbox.
    std::map<std::pair<Address, Round>, std::uint32_t> acknowledged;
  };

  // world.cpp: time and links.
  Microseconds draw_delay();
  void run_on(Thread& thread, const Process& process, Agenda::Step work);
  void send(Process& from, ProcessId to, Message message);
  void receive(Process& process, Message message);
  void connect(Process& process);
  void bring_up(Link& link);
  void on_link_up(Process& process, Process& other);
  bool is_current(const Process& process) const;
  void say(const std::string& line) const;

  // root_shell.cpp
  void start_root();
  Seconds root_time() const;
  void root_receives(const Message& message);
  void serve_root();
  void perform(RootAction action);
  Process& add_process(ProcessId id, NodeId node, WorkerRange neighbours);
  void spawn(const action::Spawn& wanted);
  void commit(action::Commit commit);
  void notice_exit(Process& process, Failure failure, bool wanted);
  void shut_down(const Outcome& outcome);
  void end_root(bool with_children);

  // nodes.cpp
  void start_nodes();
  void join_later(Microseconds delay);
  void with_root_after(Microseconds delay, Agenda::Step tell);
  bool strike_node(Fault fault, WorkerId victim, WorkerId other);
  bool split(NodeId a, NodeId b);
  bool can_reach(const Link& link) const;
  void cut_off(NodeId node, bool killed);
  void give_up(NodeId node);

  // worker_shell.cpp
  void admit(Process& process, WorkerId worker, AttemptFilter::Item item);
  void hand_over(Shell& shell, PeerMessage peer_message);
  template <class Answer>
  void answer(Shell& shell, Answer tell);
  void serve(Shell& shell);
  void perform(Shell& shell, PeerMessage peer_message);
  void perform(Shell& shell, WorkerStatus status);
  void perform(Shell& shell, task::Restore restore);
  void perform(Shell& shell, task::Compute compute);
  void perform(Shell& shell, task::Log log);
  void perform(Shell& shell, task::ReadLog read_log);
  void perform(Shell& shell, task::TrimLog trim);
  void reload(Shell& shell);
  void capture(Shell& shell, const task::Compute& compute);
  void run_job(Shell& shell, const task::Compute& compute);

  // faults.cpp
  /// A planned fault may strike here, and prefers the worker that is acting.
  void point(const Shell* acting = nullptr);
  bool strike_worker(Fault fault, WorkerId victim, WorkerId other);
  bool strike_storage(Fault fault, WorkerId victim);
  bool strike_root(Fault fault);
  bool meets_bug(Shell& shell, Round round);
  void note_moment(const std::string& fault, const Shell* shell);
  void kill(Process& process, Failure failure, bool wanted = false);
  void fail(Shell& shell, FailureKind kind);
  bool break_link(Process& process, ProcessId other);
  /// Counts down the errors that a fault has set up.
  static bool fails(std::uint32_t& errors);

  Schedule schedule_;
  Trace trace_;
  Placement placement_;
  Random random_;
  Agenda agenda_;
  Storage storage_;
  Reached reached_;
  std::uint64_t points_ = 0;
  bool finished_ = false;

  std::list<Process> processes_;
  std::list<Link> links_;
  std::list<Shell> shells_;
  /// The processes that the root counts on, and the root's own.
  ByProcess<Process> current_{placement_};
  std::set<NodeId> nodes_up_;  ///< Those that can be reached.
  NodeId last_node_;
  std::optional<std::pair<NodeId, NodeId>> split_;  ///< These two cannot reach each other.

  std::optional<Supervisor> supervisor_;
  std::optional<Referee> referee_;
  std::uint64_t roots_ = 0;
  Microseconds root_began_ = 0;
  Thread root_thread_ = 0;
  bool stop_requested_ = false;
  bool committing_ = false;

  /// How many of the next writes fail.
  std::vector<std::uint32_t> log_errors_ = std::vector<std::uint32_t>(schedule_.job.workers);
  std::vector<std::uint32_t> checkpoint_errors_ = log_errors_;
  std::uint32_t commit_errors_ = 0;
};

}  // namespace understudy::engine::simulation
