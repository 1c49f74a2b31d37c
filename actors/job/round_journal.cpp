#include "actors/job/round_journal.hpp"
#include "base/checksum.hpp"

#include <chrono>
#include <thread>
#include <utility>

namespace understudy::engine {
namespace {

constexpr std::size_t kMostBytes = std::size_t{64} << 10U;
constexpr int kTries = 5;
constexpr std::chrono::milliseconds kFirstBackoff{50};

// Keeps the place of a call that threw. An exception cannot be stored, so a replay calls again.
constexpr std::string_view kThrew = "\xff\xfethe recorded call threw\xfe\xff";

std::string call_with_retries(const std::function<std::string()>& call) {
  for (int failures = 0; failures < kTries - 1; ++failures) {
    try {
      return call();
    } catch (const TransientError&) {
      std::this_thread::sleep_for(kFirstBackoff * (1 << failures));
    }
  }
  return call();
}

}  // namespace

void RoundJournal::log(std::string line) {
  logged_bytes_ += line.size() + 1;
  if (logged_bytes_ > kMostBytes) {
    ++lines_left_out_;
  } else {
    lines_.push_back(std::move(line));
  }
}

std::string RoundJournal::record(const std::function<std::string()>& call) {
  // A replay skips the outer call, so it would miss what the inner one records.
  if (in_call_) throw FatalError("a recorded call cannot record another");
  const auto earlier = earlier_.find(round_);
  const bool was_made = earlier != earlier_.end() && recorded_.size() < earlier->second.size();
  if (was_made && earlier->second[recorded_.size()] != kThrew) {
    recorded_.push_back(earlier->second[recorded_.size()]);
  } else {
    in_call_ = true;
    try {
      recorded_.push_back(call_with_retries(call));
    } catch (...) {
      in_call_ = false;
      recorded_bytes_ += recorded_.emplace_back(kThrew).size();
      throw;
    }
    in_call_ = false;
    // The job takes another path from here, so the later results may be those of other calls.
    if (was_made) earlier_.clear();
  }
  recorded_bytes_ += recorded_.back().size() + 1;
  if (recorded_bytes_ > kMostBytes) {
    throw FatalError("a superstep may record at most 64 KiB; read larger data as an Input");
  }
  digest_ = checksum(std::as_bytes(std::span(recorded_.back())), digest_);
  return recorded_.back();
}

std::optional<Journal> RoundJournal::end_round() {
  // A replay skips the call, so it would not take part in the collective.
  if (in_call_) throw FatalError("a recorded call cannot call a collective");
  round_ = round_.next();
  if (logged_bytes_ == 0 && recorded_bytes_ == 0) return std::nullopt;
  if (lines_left_out_ != 0) {
    lines_.push_back("(" + std::to_string(lines_left_out_) + " more lines were left out)");
  }
  logged_bytes_ = lines_left_out_ = recorded_bytes_ = 0;
  return engine::Journal{{}, std::exchange(lines_, {}), std::exchange(recorded_, {})};
}

}  // namespace understudy::engine
