// The configuration that a worker process receives when it starts.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "actors/faults/fault_spec.hpp"
#include "actors/runtime/shared_status.hpp"
#include "messages/protocol/endpoint.hpp"
#include "messages/transport/sockets.hpp"
#include "supervision/core/options.hpp"

namespace understudy::engine {

/// In a worker process, this environment variable holds the descriptor of the encoded setup.
inline constexpr const char* kSetupVariable = "UNDERSTUDY_WORKER_SETUP";

/// What a node must know, beside its processes' setup, to take part in a run.
struct NodeConfig {
  std::string working_folder;
  std::string lease;           ///< The root's number as the holder of the lease.
  std::string scratch_folder;  ///< As the user gave it.
  std::string device_model;    ///< Empty: the CPU.
};

struct ProcessSetup {
  ProcessId process;
  Incarnation incarnation;
  NodeId node;
  Endpoint parent;  ///< The root, or the process of its node.
  int parent_pid = 0;
  std::string listen_host = kLoopback;
  PortRange ports;
  std::string root_host = kLoopback;
  // Descriptors that the process inherits.
  int parent_fd = -1;  ///< See `Links::listen_for_children`.
  int key_fd = -1;     ///< Only if the run needs links between its worker processes.
  int shared_status_fd = -1;
  int log_fd = -1;
  int crash_fd = -1;

  TreeOptions options;  ///< Those that only the root acts on are left at their defaults.
  RunId run;
  std::string run_folder;
  std::string log_folder;     ///< Empty: in the run directory.
  std::string output_folder;  ///< For what the process prints. Empty: it is not kept.
  std::vector<FaultSpec> faults;
  std::string job_description;
  NodeConfig node_config;
};

/// The name of the process's `RollingText` in `output_folder`.
inline std::string output_name(ProcessId process) {
  return "process-" + std::to_string(process.value) + ".txt";
}

/// Otherwise all records lie in shared memory, and the run needs neither a port nor a key.
inline bool needs_peer_links(const TreeOptions& options) {
  return options.processes > 0 &&
         (options.cluster || options.transport != Transport::kSharedMemory);
}

inline SharedStatus::Shape shared_status_shape(const ProcessSetup& setup) {
  return {setup.options.workers, static_cast<std::uint32_t>(setup.faults.size())};
}

std::string encode_setup(const ProcessSetup& setup);
ProcessSetup decode_setup(std::span<const std::byte> bytes);

}  // namespace understudy::engine
