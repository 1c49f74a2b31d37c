// An HTTP proxy on loopback that logs requests and injects faults into them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace understudy::testing {

struct SeenRequest {
  std::string method;
  std::string target;                          ///< Such as "/bucket/a%20key?uploads=".
  std::map<std::string, std::string> headers;  ///< By their names in lower case.
  std::string range;                           ///< Such as "bytes=0-99", or empty.
  std::size_t request_bytes = 0;               ///< Of the body.
  std::size_t reply_bytes = 0;                 ///< Of the body that the store sent.
  int status = 0;                              ///< The store's; 0 until and unless it answers.
  int connection = 0;
  bool faulted = false;

  bool has(const std::string& text) const { return target.find(text) != std::string::npos; }
};

struct StoreFault {
  enum class Kind : std::uint8_t {
    kReset,            ///< Closes the connection. The store sees nothing.
    kHang,             ///< Holds the request until `heal`, and then passes it on.
    kAnswer,           ///< Answers with `status`, `headers` and `body`. The store sees nothing.
    kDropReply,        ///< Closes the connection once the store has answered.
    kReplaceReply,     ///< As kAnswer, once the store has answered.
    kCutBody,          ///< Sends only half of the reply's body.
    kCorruptUpload,    ///< Changes a byte of the request's body.
    kStripConditions,  ///< Removes If-Match and If-None-Match.
    kStripRange,
  };
  static constexpr int kAlways = -1;

  Kind kind = Kind::kReset;
  std::string method;  ///< Empty for any.
  std::string target;  ///< A part of the target; empty for any.
  int times = 1;
  int status = 503;
  std::string body = "<Error><Code>SlowDown</Code></Error>";
  std::string headers;  ///< Lines that end in "\r\n".
  /// If set, it must hold too. It must not call the proxy.
  std::function<bool(const SeenRequest&)> when;
};

/// Thread-safe.
class FaultProxy {
 public:
  /// The server listens on that Unix socket.
  explicit FaultProxy(const std::string& server_socket);
  FaultProxy(const FaultProxy&) = delete;
  FaultProxy& operator=(const FaultProxy&) = delete;
  ~FaultProxy();

  /// "http://127.0.0.1:PORT"
  std::string url() const;

  /// A request gets the first fault that matches it.
  void inject(StoreFault fault);
  /// Resets every request until `heal`.
  void begin_outage() { inject({.times = StoreFault::kAlways}); }
  /// Removes all faults.
  void heal();

  /// All since the last `clear_log`, in the order of their arrival.
  std::vector<SeenRequest> requests() const;
  /// How many of those met a fault.
  std::size_t faulted() const;
  void clear_log();

 private:
  class Server;
  std::unique_ptr<Server> server_;
};

}  // namespace understudy::testing
