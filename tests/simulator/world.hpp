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
#include "actors/protocol/status_repeater.hpp"
#include "actors/protocol/worker_protocol.hpp"
#include "supervision/core/supervisor.hpp"
#include "tests/simulator/agenda.hpp"
#include "tests/simulator/balance_referee.hpp"
#include "tests/simulator/host_memory.hpp"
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
  Position position() const {
    return supervisor_ ? supervisor_->coordinator().position() : Position();
  }
  std::uint64_t peer_messages() const { return peer_messages_; }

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
    ByProcess<Link> links;               ///< By the other end.
    std::vector<AttemptFilter> filters;  ///< By worker, as is the next.
    std::vector<Shell*> shells;
    HostMemory* memory = nullptr;
    bool alive = true;
    bool exit_noticed = false;
    bool leaves = false;  ///< The root has ended it for a move.
  };

  struct Link {
    std::array<Process*, 2> ends;
    bool up = false;
    std::uint32_t breaks = 0;  ///< A message is lost if this changes on its way.
  };

  /// The time until which it is busy.
  using Thread = Microseconds;

  using JobStep = void (World::*)(Shell&);

  /// One attempt. Its log and checkpoint threads run on after it has failed or been replaced.
  struct Shell {
    Shell(const WorkerCommand& command, Process& home);

    Address address() const { return {owner.worker, owner.attempt}; }
    const Start& start() const { return std::get<Start>(start_command.body); }
    bool runs() const { return !ended && process->alive; }

    Owner owner;
    Process* process;
    WorkerCommand start_command;
    bool ended = false;
    std::optional<Failure> failure;
    Place place;
    const char* doing = "loading";

    // The actor.
    StatusRepeater repeater;
    Progress progress;
    bool unreported = false;
    bool report_due = false;

    // The job's thread.
    Thread job_thread = 0;
    std::optional<WorkerProtocol> protocol;
    std::vector<std::function<void(WorkerProtocol&)>> inbox;
    JobStep resume = nullptr;  ///< Set while it sleeps.
    WorkerId listens_to;
    bool timer_set = false;
    JobState state;
    Frame frame;
    ModelShare made;
    bool asked_to_pause = false;
    /// By `Share::Use`: the segments that it reads in place, with their serials.
    std::array<std::vector<std::pair<const Slot*, std::uint64_t>>, 3> reads;
    std::map<Round, std::uint64_t> sent_bytes;  ///< By the first round of each superstep.

    Thread log_thread = 0;
    std::optional<Outgoing> outgoing;
    std::uint32_t log_writes = 0;

    Thread checkpoint_thread = 0;
    std::map<Round, CheckpointFiles> known_checkpoints;
    std::uint32_t checkpoint_writes = 0;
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
  Process& add_process(ProcessId id, NodeId node);
  HostMemory& memory_of(NodeId node);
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
  void leave(NodeId node);
  void lose_node(NodeId node, bool killed);
  void flap(NodeId node);
  bool split(NodeId a, NodeId b);
  bool can_reach(const Link& link) const;
  void cut_off(NodeId node, bool killed);
  void give_up(NodeId node);

  // worker_shell.cpp
  WorkerOptions options_of(const Shell& shell) const;
  void admit(Process& process, WorkerId worker, AttemptFilter::Item item);
  Shell& start_attempt(Process& process, const WorkerCommand& start, Shell* last);
  void send_answer(Shell& shell, PeerMessage answer);
  void hand_over(Shell& shell, const PeerMessage& message);
  void post(Shell& shell, std::function<void(WorkerProtocol&)> event);
  void serve(Shell& shell);
  void perform(Shell& shell, PeerMessage message);
  void perform(Shell& shell, WorkerStatus status);
  void perform(Shell& shell, Spill spill);
  void perform(Shell& shell, TrimLog trim);
  void capture(Shell& shell);
  static Progress sample(Shell& shell);
  void report_later(Shell& shell);

  // job_thread.cpp
  void on_job_thread(Shell& shell, JobStep next);
  void begin_job(Shell& shell);
  void restore(Shell& shell);
  void begin_round(Shell& shell);
  void begin_superstep(Shell& shell);
  void run_superstep(Shell& shell);
  bool toss_coin(Shell& shell, std::optional<Journal>& journal);
  void compute(Shell& shell);
  void write_record(Shell& shell);
  void publish_record(Shell& shell);
  void leave_barrier(Shell& shell);
  static void deliver_events(Shell& shell);
  void settle(Shell& shell, JobStep next);
  void notice_long_wait(Shell& shell);
  void wake(Shell& shell);
  void ring(const Shell& ringer);
  static void watch_reads(Shell& shell, Share::Use use, const Mailbox& mailbox);
  static void check_reads(const Shell& shell);
  void check_bounds(const Shell& shell);

  // faults.cpp
  /// A planned fault may strike here, and prefers the worker that is acting.
  void point(const Shell* acting = nullptr);
  void plan_faults_of_move();
  bool strike_worker(Fault fault, WorkerId victim, WorkerId other);
  bool strike_storage(Fault fault, WorkerId victim);
  bool lose_log(WorkerId victim);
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

  std::uint64_t peer_messages_ = 0;

  /// By the number of the root, and by node.
  std::map<std::pair<std::uint64_t, NodeId>, HostMemory> memories_;
  std::map<const HostMemory*, std::vector<Process*>> hosts_processes_;
  std::map<Epoch, bool> all_local_;  ///< Whether all workers read each other's logs in place.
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
  std::optional<BalanceReferee> balance_referee_;
  std::uint64_t roots_ = 0;
  Microseconds root_began_ = 0;
  Thread root_thread_ = 0;
  bool stop_requested_ = false;
  bool committing_ = false;

  /// How many of the next writes fail.
  std::vector<std::uint32_t> log_errors_ = std::vector<std::uint32_t>(schedule_.job.workers);
  std::vector<std::uint32_t> checkpoint_errors_ = log_errors_;
  std::uint32_t commit_errors_ = 0;
  bool commit_stalls_ = false;
};

}  // namespace understudy::engine::simulation
