// What a worker process is told as it starts.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "actors/drill.hpp"
#include "messages/envelope.hpp"
#include "supervision/options.hpp"

namespace understudy::engine {

/// In a worker process, this environment variable holds the descriptor of the encoded setup.
inline constexpr const char* kSetupVariable = "UNDERSTUDY_WORKER_SETUP";

struct ProcessSetup {
  ProcessId process;
  Incarnation incarnation;
  int root_pid = 0;
  std::uint16_t root_port = 0;
  // Descriptors that the process inherits.
  int key_fd = -1;
  int board_fd = -1;
  int crash_fd = -1;

  TreeOptions options;  ///< Those that only the root acts on are left at their defaults.
  RunId run;
  std::string run_folder;
  std::vector<Drill> drills;
  std::string job_description;
};

std::string encode_setup(const ProcessSetup& setup);
ProcessSetup decode_setup(std::span<const std::byte> bytes);

}  // namespace understudy::engine
