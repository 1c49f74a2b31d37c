#include "actors/runtime/superstep_journal.hpp"

#include <chrono>
#include <thread>
#include <utility>

namespace understudy::engine {
namespace {

constexpr std::size_t kMostBytes = std::size_t{64} << 10U;
constexpr int kTries = 5;
constexpr std::chrono::milliseconds kFirstBackoff{50};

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

void SuperstepJournal::log(std::string line) {
  logged_bytes_ += line.size() + 1;
  if (logged_bytes_ > kMostBytes) {
    ++lines_left_out_;
  } else {
    lines_.push_back(std::move(line));
  }
}

std::string SuperstepJournal::record(const std::function<std::string()>& call) {
  // A replay skips the outer call, so it would miss what the inner one records.
  if (in_call_) throw FatalError("a recorded call cannot record another");
  if (calls_ == recorded_.size()) {
    in_call_ = true;
    try {
      recorded_.push_back(call_with_retries(call));
    } catch (...) {
      in_call_ = false;
      throw;
    }
    in_call_ = false;
  }
  recorded_bytes_ += recorded_[calls_].size() + 1;
  if (recorded_bytes_ > kMostBytes) {
    throw FatalError("a superstep may record at most 64 KiB; read larger data as an Input");
  }
  return recorded_[calls_++];
}

void SuperstepJournal::move_to(RoundSummary& summary) {
  if (lines_left_out_ != 0) {
    lines_.push_back("(" + std::to_string(lines_left_out_) + " more lines were left out)");
  }
  summary.notes = std::move(lines_);
  summary.recorded = std::move(recorded_);
}

}  // namespace understudy::engine
