#include "supervision/core/lease_rules.hpp"

#include <algorithm>

namespace understudy::engine {
namespace {

constexpr double kRenewalsInTerm = 5;
// It bounds how long a killed root goes unreplaced, and a request to stop unseen. Each renewal
// costs a store three requests.
constexpr Seconds kLongestRenewalInterval{0.5};
// This many missed renewals confirm what a closed port or a failed dial suggests.
constexpr double kRenewalsToConfirm = 2;

}  // namespace

Seconds LeaseTerms::renewal_interval() const {
  return std::min(term / kRenewalsInTerm, kLongestRenewalInterval);
}

bool still_holds(const LeaseView& view, const LeaseTerms& own) {
  return view.newest && view.newest->holder == own.holder;
}

bool has_won(const LeaseView& view, const LeaseTerms& own) {
  return still_holds(view, own) && (own.generation == 0 || view.has_predecessor);
}

bool must_yield(const LeaseView& view, std::uint32_t hosts) {
  return view.newest->fails_over && view.cut_off_nodes > hosts;
}

Seconds RenewalWatch::unchanged_for(const LeaseTerms& lease, Seconds now) {
  if (!seen_ || seen_->generation != lease.generation || seen_->version != lease.version) {
    seen_ = lease;
    since_ = now;
  }
  return now - since_;
}

void RenewalWatch::on_storage_error() { seen_.reset(); }

Seconds LeaseCandidate::time_to_lapse(const LeaseTerms& lease) const {
  const Seconds deference = standing_.lost_root ? Seconds(0) : standing_.deference;
  if (lease.state == LeaseState::kVacant) return deference;
  if (refused_by_ == lease.holder) return deference + kRenewalsToConfirm * lease.renewal_interval();
  return deference + lease.term;
}

LeaseCandidate::Step LeaseCandidate::on_view(const LeaseView& view, Seconds now) {
  if (!first_look_) first_look_ = now;
  const std::optional<LeaseTerms>& lease = view.newest;
  if (lease && lease->has_ended()) {
    const bool has_seen_it_run = running_at_ && lease->generation >= *running_at_;
    return standing_.has_taken_part || has_seen_it_run ? Step::kLeave : Step::kWait;
  }
  running_at_ = lease ? lease->generation : 0;
  if (!lease) return Step::kWait;
  if (lease->holder == holder_) return Step::kLead;

  const Seconds unchanged = watch_.unchanged_for(*lease, now);
  if (!lease->fails_over) return Step::kWait;
  if (unchanged >= time_to_lapse(*lease)) {
    return view.stop == StopRequest::kNone ? Step::kTakeOver : Step::kRecordStop;
  }
  const Seconds apart = now - *first_look_;
  const bool root_lives = unchanged < apart && lease->holder == standing_.lost_root;
  const bool cut_off = root_lives && apart >= kRenewalsToConfirm * lease->renewal_interval();
  return cut_off ? Step::kReportCutOff : Step::kWait;
}

}  // namespace understudy::engine
