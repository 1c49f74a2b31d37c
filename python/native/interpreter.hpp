// Using the interpreter from the engine's threads.
#pragma once

#include <nanobind/nanobind.h>

#include <cstddef>
#include <span>
#include <utility>

namespace understudy::python {

namespace nb = nanobind;

/// Holds the GIL. A thread keeps its Python state, such as NumPy's error mode, between two of
/// these.
class InterpreterLock {
 public:
  InterpreterLock() {
    thread_local const ThreadState state;
    lock_ = PyGILState_Ensure();
  }
  InterpreterLock(const InterpreterLock&) = delete;
  InterpreterLock& operator=(const InterpreterLock&) = delete;
  ~InterpreterLock() { PyGILState_Release(lock_); }

 private:
  class ThreadState {
   public:
    ThreadState() : outer_(PyGILState_Ensure()) {
      if (outer_ == PyGILState_UNLOCKED) state_ = PyEval_SaveThread();
    }
    ThreadState(const ThreadState&) = delete;
    ThreadState& operator=(const ThreadState&) = delete;
    ~ThreadState() {
      if (state_ != nullptr) PyEval_RestoreThread(state_);
      PyGILState_Release(outer_);
    }

   private:
    PyGILState_STATE outer_;
    PyThreadState* state_ = nullptr;
  };

  PyGILState_STATE lock_;
};

/// The contiguous bytes of a Python object. Create and destroy it with the GIL held.
class Buffer {
 public:
  enum Access { kRead = PyBUF_SIMPLE, kWrite = PyBUF_WRITABLE };

  explicit Buffer(nb::handle object, Access access = kRead) {
    if (PyObject_GetBuffer(object.ptr(), &view_, access) != 0) throw nb::python_error();
  }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { PyBuffer_Release(&view_); }

  std::span<std::byte> bytes() const {
    return {static_cast<std::byte*>(view_.buf), static_cast<std::size_t>(view_.len)};
  }

 private:
  Py_buffer view_{};
};

inline nb::bytes to_bytes(std::span<const std::byte> bytes) {
  return nb::bytes(bytes.data(), bytes.size());
}

}  // namespace understudy::python
