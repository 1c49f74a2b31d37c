#include "runs/launch/request.hpp"

#include <sysexits.h>

#include <array>
#include <new>

#include "base/process/process_limits.hpp"

namespace understudy::engine {

int exit_status(RunStatus status) {
  switch (status) {
    case RunStatus::kSucceeded:
    case RunStatus::kSkipped:
    case RunStatus::kPartial: return 0;
    case RunStatus::kFailed: return 1;
    case RunStatus::kRefused: return 2;
    case RunStatus::kUnavailable: return EX_UNAVAILABLE;
    case RunStatus::kStopped: return EX_TEMPFAIL;
  }
  return 1;
}

// Each list is in the order of its enumeration.

const char* name_of(RunStatus status) {
  constexpr std::array kNames{"succeeded", "partial", "stopped", "failed",
                              "failed",    "failed",  "skipped"};
  return kNames.at(static_cast<std::size_t>(status));
}

const char* name_of(FailureKind kind) {
  constexpr std::array kNames{"killed",       "frozen",    "node lost", "out of memory",
                              "transient",    "exception", "crashed",   "device failed",
                              "device busy",  "hung",      "fatal",     "bad input",
                              "limit reached"};
  return kNames.at(static_cast<std::size_t>(kind));
}

std::string failure_class(const RunEnd& end) {
  if (end.failure_kind) return name_of(*end.failure_kind);
  if (end.status == RunStatus::kRefused) return name_of(FailureKind::kBadInput);
  if (end.status == RunStatus::kUnavailable) return "unavailable";
  return end.status == RunStatus::kFailed ? name_of(FailureKind::kFatal) : "";
}

RunEnd end_by_current_exception() {
  if (const std::optional<std::string> cause = limit_behind_current_exception()) {
    return {.status = RunStatus::kUnavailable,
            .error = *cause,
            .failure_kind = FailureKind::kLimitReached};
  }
  try {
    throw;
  } catch (const InputError& error) {
    return {.status = RunStatus::kRefused, .error = error.what()};
  } catch (const Skipped& skipped) {
    return {.status = RunStatus::kSkipped, .skipped_because = skipped.what()};
  } catch (const Unavailable& error) {
    return {.status = RunStatus::kUnavailable, .error = error.what()};
  } catch (const std::bad_alloc&) {
    return {.error = "out of memory"};
  } catch (const std::exception& error) {
    return {.error = error.what()};
  } catch (...) {
    return {.error = "an exception of an unknown type"};
  }
}

}  // namespace understudy::engine
