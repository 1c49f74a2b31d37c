// Who is the root of a run, as decisions with no I/O.
//
// The lease is a series of generations in the run directory, and the highest one counts. A host
// becomes the root by creating the next generation, which only one can do. Ending the run takes a
// generation too, so a run never both ends and fails over. Time decides only when a host tries:
// what keeps an old root from harming the run is that it looks before it writes.
#pragma once

#include <cstdint>
#include <optional>

#include "base/seconds.hpp"

namespace understudy::engine {

enum class LeaseState : std::uint8_t {
  kHeld,
  kVacant,  ///< The root has left, and the run is to go on under another.
  kSucceeded,
  kStopped,
  kFailed,
};

enum class StopRequest : std::uint8_t { kNone, kAtBarrier, kAtOnce };

struct LeaseTerms {
  bool has_ended() const { return state > LeaseState::kVacant; }
  Seconds renewal_interval() const;

  std::uint64_t generation = 0;
  std::uint64_t holder = 0;   ///< A random number.
  std::uint64_t version = 0;  ///< It differs after each renewal.
  Seconds term{0};            ///< It lapses if it is not renewed for this long.
  LeaseState state = LeaseState::kHeld;
  bool fails_over = false;  ///< Whether a node may take the run over.
};

/// What one look at the run directory shows.
struct LeaseView {
  std::optional<LeaseTerms> newest;
  bool has_predecessor = false;  ///< The generation before the newest is still there.
  StopRequest stop = StopRequest::kNone;
  std::uint32_t cut_off_nodes =
      0;  ///< Nodes of the newest root that say that they cannot reach it.
};

/// Whether a host that has tried to create `own` is now the root. Generations are removed only when
/// the run has ended, so one without its predecessor came too late.
bool has_won(const LeaseView& view, const LeaseTerms& own);

bool still_holds(const LeaseView& view, const LeaseTerms& own);

/// Whether a root with this many hosts, its own included, is on the smaller side of a partition
/// that the storage spans.
bool must_yield(const LeaseView& view, std::uint32_t hosts);

/// Measures for how long a lease has been seen without a renewal.
class RenewalWatch {
 public:
  Seconds unchanged_for(const LeaseTerms& lease, Seconds now);
  /// While the storage is down, the root cannot renew either.
  void on_storage_error();

 private:
  std::optional<LeaseTerms> seen_;
  Seconds since_{0};
};

/// A host that has no root, from one look at the lease to the next.
class LeaseCandidate {
 public:
  enum class Step : std::uint8_t {
    kWait,
    kReportCutOff,  ///< Tell the root, through the storage, that this host cannot reach it.
    kTakeOver,      ///< Try to create the next generation.
    kRecordStop,    ///< Likewise, but only to end the run as stopped.
    kLead,          ///< An earlier try has succeeded, although its reply was lost.
    kLeave,         ///< The run has ended.
  };

  struct Standing {
    /// The holder of the lease, if this host has just lost it as its root.
    std::optional<std::uint64_t> lost_root;
    bool has_taken_part = false;
    /// How much longer than a node of the lost root any other host waits.
    Seconds deference{0};
  };

  LeaseCandidate(std::uint64_t holder, const Standing& standing)
      : holder_(holder), standing_(standing) {}

  Step on_view(const LeaseView& view, Seconds now);
  void on_storage_error() { watch_.on_storage_error(); }
  /// Nothing listens at the address of this root, so its process has probably ended.
  void on_refused(std::uint64_t root) { refused_by_ = root; }

 private:
  Seconds time_to_lapse(const LeaseTerms& lease) const;

  std::uint64_t holder_;
  Standing standing_;
  /// The generation last seen while the run went on. An end before it is that of an earlier run.
  std::optional<std::uint64_t> running_at_;
  RenewalWatch watch_;
  std::optional<std::uint64_t> refused_by_;
  std::optional<Seconds> first_look_;
};

}  // namespace understudy::engine
