// What a worker process is told as it starts.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "actors/board.hpp"
#include "actors/drill.hpp"
#include "messages/endpoint.hpp"
#include "messages/sockets.hpp"
#include "supervision/options.hpp"

namespace understudy::engine {

/// In a worker process, this environment variable holds the descriptor of the encoded setup.
inline constexpr const char* kSetupVariable = "UNDERSTUDY_WORKER_SETUP";

/// What a node must know, beside its processes' setup, to take part in a run.
struct NodeBrief {
  std::string working_folder;
  std::string lease;           ///< The first line of the root's lease in the run directory.
  std::string scratch_folder;  ///< As the user gave it.
  std::string device_model;    ///< Empty: the CPU.
};

struct ProcessSetup {
  ProcessId process;
  Incarnation incarnation;
  NodeId node;
  WorkerRange neighbours;  ///< See `Fleet::Berth`.
  Endpoint parent;         ///< The root, or the process of its node.
  int parent_pid = 0;
  std::string listen_host = kLoopback;
  PortRange ports;
  std::string root_host = kLoopback;
  // Descriptors that the process inherits.
  int key_fd = -1;
  int board_fd = -1;
  int crash_fd = -1;

  TreeOptions options;  ///< Those that only the root acts on are left at their defaults.
  RunId run;
  std::string run_folder;
  std::string log_folder;     ///< Empty: in the run directory.
  std::string output_folder;  ///< For what the process prints. Empty: it is not kept.
  std::vector<Drill> drills;
  std::string job_description;
  NodeBrief brief;
};

/// The `RollingText` in that folder.
inline std::string output_name(ProcessId process) {
  return "process-" + std::to_string(process.value) + ".txt";
}

inline Board::Shape board_shape(const ProcessSetup& setup) {
  return {setup.options.workers, static_cast<std::uint32_t>(setup.drills.size())};
}

std::string encode_setup(const ProcessSetup& setup);
ProcessSetup decode_setup(std::span<const std::byte> bytes);

}  // namespace understudy::engine
