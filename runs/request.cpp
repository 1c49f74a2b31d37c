#include "runs/request.hpp"

#include <sysexits.h>

#include <new>

namespace understudy::engine {

int exit_status(RunStatus status) {
  switch (status) {
    case RunStatus::kSucceeded:
    case RunStatus::kPartial: return 0;
    case RunStatus::kFailed: return 1;
    case RunStatus::kRefused: return 2;
    case RunStatus::kUnavailable: return EX_UNAVAILABLE;
    case RunStatus::kStopped: return EX_TEMPFAIL;
  }
  return 1;
}

RunEnd end_by_current_exception() {
  try {
    throw;
  } catch (const InputError& error) {
    return {.status = RunStatus::kRefused, .error = error.what()};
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
