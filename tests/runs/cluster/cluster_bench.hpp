// A root and its nodes, as real processes that share one folder.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/files/descriptor.hpp"
#include "tests/end_to_end/bench.hpp"

namespace understudy::testing {

/// Eight workers, which start two to a host on four.
inline const std::string kEightMixers = "mixer --workers 8";

/// A port of loopback that the kernel gives to no other test. Calls are refused until a root that
/// is given its number listens there.
class ReservedPort {
 public:
  ReservedPort();

  int number() const;
  std::string at(const std::string& host) const { return host + ":" + std::to_string(number()); }

 private:
  engine::Descriptor socket_;
};

class ClusterBench : public Bench {
 public:
  /// Makes the file `key`.
  ClusterBench();

  /// `host` is the start of a command that runs the rest of it somewhere, or "".
  void start_root(const std::string& command, const std::string& host = "");
  /// A node of the program in end_to_end/jobs.cpp, with its logs in scratch-N.
  Running& start_node(const std::string& host = "", const std::string& options = "--key key");
  /// Starts one and waits until it has joined, so that nodes get their workers in order.
  Running& add_node(const std::string& host = "");

  /// Starts `kEightMixers` on four hosts, and returns when its workers wait in superstep 5 and the
  /// checkpoint of superstep 3 is committed. Every superstep is traced.
  void start_four(const std::string& options = "", const std::string& listen = "127.0.0.1",
                  const std::vector<std::string>& hosts = {"", "", "", ""});

  /// Lets the workers go on, and checks that the result is that of a run in one process.
  Ended finish();
  /// Checks too that those workers, and no others, have computed again.
  Ended finish_with_replay_of(const Workers& workers);

  /// Waits for the `count`th root that writes to the first one's events, and returns its start.
  Json await_root(std::size_t count);

  /// The node of a worker's last attempt.
  static std::string node_of(const Ended& ended, int worker);

  std::unique_ptr<Running> root;
  std::string address;
  std::vector<std::unique_ptr<Running>> nodes;
};

/// Waits until the process is gone or a zombie.
void await_end_of(pid_t process);

}  // namespace understudy::testing
