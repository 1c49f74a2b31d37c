#include "actors/runtime/task_context.hpp"

#include <boost/core/demangle.hpp>

#include <csignal>
#include <new>
#include <string>
#include <typeinfo>

#include "base/files/descriptor.hpp"
#include "base/process/proc_files.hpp"
#include "base/process/process_limits.hpp"
#include "kernels/device.hpp"
#include "understudy/errors.hpp"

namespace understudy::engine {
namespace {

class SignalStack {
 public:
  SignalStack() {
    const stack_t stack{.ss_sp = memory_.bytes().data(), .ss_size = memory_.bytes().size()};
    ::sigaltstack(&stack, &previous_);
  }
  SignalStack(const SignalStack&) = delete;
  SignalStack& operator=(const SignalStack&) = delete;
  ~SignalStack() { ::sigaltstack(&previous_, nullptr); }

 private:
  Mapping memory_{std::size_t{512} << 10U};
  stack_t previous_{};
};

Failure classify_current_exception() {
  if (const std::optional<std::string> cause = limit_behind_current_exception()) {
    return {FailureKind::kLimitReached, *cause};
  }
  try {
    throw;
  } catch (const InterpreterError& error) {
    return error.failure;
  } catch (const InputError& error) {
    return {FailureKind::kBadInput, error.what()};
  } catch (const FatalError& error) {
    return {FailureKind::kFatal, error.what()};
  } catch (const TransientError& error) {
    return {FailureKind::kTransient, error.what()};
  } catch (const DeviceError& error) {
    const bool busy = error.kind == DeviceError::Kind::kBusy;
    return {busy ? FailureKind::kDeviceBusy : FailureKind::kDeviceFailed, error.what()};
  } catch (const std::bad_alloc&) {
    return {FailureKind::kOutOfMemory, "out of memory, with " +
                                           std::to_string(resident_bytes() / 1'000'000) +
                                           " MB in use by its process"};
  } catch (const std::exception& error) {
    return {FailureKind::kException,
            boost::core::demangle(typeid(error).name()) + ": " + error.what()};
  } catch (...) {
    return {FailureKind::kException, "an exception that does not derive from std::exception"};
  }
}

}  // namespace

std::optional<TaskContext>& this_thread_task() {
  thread_local std::optional<TaskContext> task_context;
  return task_context;
}

void reserve_signal_stack() { thread_local const SignalStack stack; }

Failure failure_from_current_exception() {
  Failure failure = classify_current_exception();
  if (const std::optional<TaskContext>& task_context = this_thread_task()) {
    failure.culprit = task_context->worker;
    failure.place = task_context->place;
  }
  return failure;
}

}  // namespace understudy::engine
