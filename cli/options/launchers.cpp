#include "cli/options/launchers.hpp"

#include <unistd.h>

#include <filesystem>
#include <system_error>

#include "base/environment.hpp"
#include "cli/options/values.hpp"

namespace understudy::engine {
namespace {

// torchrun's own store listens on MASTER_PORT, by default this one. The root takes the next.
constexpr std::uint16_t kMasterPort = 29500;

bool has(const char* name) { return !variable(name).empty(); }

std::uint32_t number(const char* name, std::uint32_t most = 1'000'000) {
  return static_cast<std::uint32_t>(
      OptionText{std::string("$") + name, variable(name)}.count(0, most));
}

// `srun --pty bash` has the variables of a whole step, but only task 0 gets the user's commands. A
// further srun in that shell hands SLURM_PTY_PORT on to its tasks, and those have no terminal.
bool is_in_interactive_slurm_shell() {
  if (!has("SLURM_PTY_PORT") || number("SLURM_PROCID") != 0) return false;
  const std::string task = variable("SLURM_TASK_PID");
  if (task == std::to_string(::getpid())) return false;
  std::error_code unknown;
  const std::string input = std::filesystem::read_symlink("/proc/" + task + "/fd/0", unknown);
  return unknown || input.starts_with("/dev/pts/");
}

}  // namespace

// mpirun and torchrun may themselves run under Slurm, whose variables then count their daemons.
std::optional<Launched> read_launcher() {
  if (has("OMPI_COMM_WORLD_RANK") && has("OMPI_COMM_WORLD_SIZE")) {
    return Launched{
        .rank = number("OMPI_COMM_WORLD_RANK"),
        .size = number("OMPI_COMM_WORLD_SIZE"),
        .id = "mpirun-" + variable("PMIX_NAMESPACE") + variable("OMPI_MCA_ess_base_jobid"),
        .on_one_host = variable("OMPI_COMM_WORLD_LOCAL_SIZE") == variable("OMPI_COMM_WORLD_SIZE")};
  }
  if (has("RANK") && has("WORLD_SIZE") && has("MASTER_ADDR")) {
    const std::uint32_t port =
        has("MASTER_PORT") ? number("MASTER_PORT", UINT16_MAX - 1) : kMasterPort;
    return Launched{
        .rank = number("RANK"),
        .size = number("WORLD_SIZE"),
        .root = HostPort{variable("MASTER_ADDR"), static_cast<std::uint16_t>(port + 1)}};
  }
  // A batch script has the first two as well, but only the tasks of an srun have a step.
  if (has("SLURM_PROCID") && has("SLURM_NTASKS") && has("SLURM_STEP_NODELIST")) {
    if (is_in_interactive_slurm_shell()) return std::nullopt;
    return Launched{
        .rank = number("SLURM_PROCID"),
        .size = number(has("SLURM_STEP_NUM_TASKS") ? "SLURM_STEP_NUM_TASKS" : "SLURM_NTASKS"),
        .id = "slurm-" + variable("SLURM_JOB_ID") + "." + variable("SLURM_STEP_ID"),
        .on_one_host = variable("SLURM_STEP_NODELIST").find_first_of(",[") == std::string::npos};
  }
  if (has("JOB_COMPLETION_INDEX")) {
    return Launched{.rank = number("JOB_COMPLETION_INDEX"), .id = "kubernetes"};
  }
  return std::nullopt;
}

}  // namespace understudy::engine
