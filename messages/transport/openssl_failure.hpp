// Reports a failed call of OpenSSL.
#pragma once

#include <cerrno>
#include <new>
#include <stdexcept>

namespace understudy::engine {

/// Clear `errno` before the call. OpenSSL needs memory to record an error, so only `errno` shows
/// that it had none.
[[noreturn]] inline void throw_openssl_failure(const char* what) {
  if (errno == ENOMEM) throw std::bad_alloc();
  throw std::runtime_error(what);
}

}  // namespace understudy::engine
