// Drives an attempt's protocol on its job's thread, and waits whenever the protocol must.
#pragma once

#include <functional>

#include "actors/faults/fault_injector.hpp"
#include "actors/job/rounds.hpp"
#include "actors/protocol/worker_protocol.hpp"
#include "actors/runtime/progress_board.hpp"
#include "actors/runtime/protocol_inbox.hpp"
#include "actors/runtime/worker_context.hpp"
#include "messages/transport/direct_connections.hpp"

namespace understudy::engine {

/// What an attempt's job thread shares with its other threads.
struct AttemptParts {
  const WorkerContext& context;
  FaultInjector& injector;
  SegmentStore& segments;
  ProtocolInbox& inbox;
  ProgressBoard& board;
  /// Carries out the protocol's actions without blocking.
  std::function<void(std::vector<WorkerAction>)> act;
};

class LiveRounds final : public Rounds {
 public:
  /// Totals since the attempt began.
  struct Totals {
    double wait_seconds = 0;
    std::uint64_t sent_bytes = 0;  ///< To other workers, with each receiver of a batch counted.
    std::uint64_t collectives = 0;
  };

  LiveRounds(const WorkerCommand& start, AttemptParts parts);

  Room allocate(std::size_t bytes, bool transient) override {
    return protocol_.allocate(bytes, transient);
  }
  void shrink(Room& room, std::size_t bytes) override { protocol_.shrink(room, bytes); }
  void begin_collective() override;
  Gathered& pass(const Share& share) override;
  RoundJournal& journal() override { return journal_; }

  /// Call it after a boundary. It pauses if the workers must, and begins the next round.
  void continue_after_boundary(WorkerOutput snapshot);

  /// Carries out the protocol's actions.
  void flush();

  /// Does that, and waits until the protocol waits for nothing.
  void settle();

  /// `refresh` brings the board's figures up to date.
  void on_stale_figures(std::function<void()> refresh) { refresh_ = std::move(refresh); }

  WorkerProtocol& protocol() { return protocol_; }
  DirectConnections& connections() { return connections_; }
  const Totals& totals() const { return totals_; }
  Place place() const { return place_; }

  /// Of this superstep so far. The digest is kept only for a tracer.
  std::uint64_t collectives_called() const { return collectives_called_; }
  std::uint64_t digest() const { return digest_; }

  /// The progress of a worker that waits, with fresh figures.
  Progress waiting_progress();

 private:
  WorkerProtocol::Wait poll();
  void wait(WorkerProtocol::Wait what);
  void sleep(WorkerProtocol::Wait what);
  Doorbell& bell_for(WorkerProtocol::Wait what);
  void show_waiting();
  void begin_round();
  void inject(const Call& call, FaultSpec::Moment moment);
  Position position() const { return {epoch_, round_, place_}; }

  AttemptParts parts_;
  Address self_;
  Epoch epoch_;
  Round recovered_at_;
  WorkerProtocol protocol_;
  RoundJournal journal_;
  DirectConnections connections_;
  std::function<void()> refresh_;
  Round round_;
  Place place_;
  Totals totals_;
  std::uint64_t collectives_called_ = 0;
  std::uint64_t digest_ = 0;
  bool follows_transient_ = false;
  std::uint32_t sleeps_ = 0;
};

}  // namespace understudy::engine
