#include "supervision/process/process_setup.hpp"

#include "messages/protocol/codec.hpp"
#include "supervision/process/process_setup.capnp.h"

namespace understudy::engine {

constexpr Transport last_of(Transport /*any*/) { return Transport::kTls; }
constexpr RecoveryMode last_of(RecoveryMode /*any*/) { return RecoveryMode::kOff; }

namespace wire {

template <class M>
void fields(M message, Ref<M, ClusterOptions> cluster) {
  WIRE_FIELD(Nodes, cluster.nodes);
  WIRE_FIELD(JoinTimeout, cluster.join_timeout);
}

template <class M>
void fields(M message, Ref<M, engine::ProcessSetup> setup) {
  WIRE_FIELD(Process, setup.process);
  WIRE_FIELD(Incarnation, setup.incarnation);
  WIRE_FIELD(Node, setup.node);
  WIRE_FIELD(ParentProcess, setup.parent.process);
  WIRE_FIELD(ParentFd, setup.parent_fd);
  WIRE_FIELD(ParentPid, setup.parent_pid);
  WIRE_FIELD(KeyFd, setup.key_fd);
  WIRE_FIELD(SharedStatusFd, setup.shared_status_fd);
  WIRE_FIELD(LogFd, setup.log_fd);
  WIRE_FIELD(CrashFd, setup.crash_fd);
  WIRE_FIELD(Workers, setup.options.workers);
  WIRE_FIELD(Processes, setup.options.processes);
  WIRE_FIELD(Threads, setup.options.threads);
  WIRE_FIELD(Transport, setup.options.transport);
  WIRE_FIELD(HeartbeatTimeout, setup.options.heartbeat_timeout);
  WIRE_FIELD(SuperstepTimeout, setup.options.superstep_timeout);
  WIRE_FIELD(Grace, setup.options.grace);
  WIRE_FIELD(Devices, setup.options.devices);
  WIRE_FIELD(Wrap, setup.options.wrap);
  WIRE_FIELD(Cluster, setup.options.cluster);
  WIRE_FIELD(RecoveryMode, setup.options.recovery.mode);
  WIRE_FIELD(LogMemoryBytes, setup.options.recovery.log_memory_bytes);
  WIRE_FIELD(Run, setup.run);
  WIRE_FIELD(RunFolder, setup.run_folder);
  WIRE_FIELD(LogFolder, setup.log_folder);
  WIRE_FIELD(OutputFolder, setup.output_folder);
  WIRE_FIELD(JobDescription, setup.job_description);
  WIRE_FIELD(ListenHost, setup.listen_host);
  WIRE_FIELD(FirstPort, setup.ports.first);
  WIRE_FIELD(LastPort, setup.ports.last);
  WIRE_FIELD(RootHost, setup.root_host);
  WIRE_FIELD(WorkingFolder, setup.node_config.working_folder);
  WIRE_FIELD(Lease, setup.node_config.lease);
  WIRE_FIELD(ScratchFolder, setup.node_config.scratch_folder);
  WIRE_FIELD(DeviceModel, setup.node_config.device_model);
  std::vector<std::string> faults;
  for (const FaultSpec& fault : setup.faults) faults.push_back(to_string(fault));
  WIRE_FIELD(Faults, faults);
  if constexpr (!Builder<M>) {
    for (const std::string& fault : faults) setup.faults.push_back(parse_fault(fault));
    setup.parent.node = setup.node;
  }
}

}  // namespace wire

std::string encode_setup(const ProcessSetup& setup) {
  return codec::encode<wire::ProcessSetup, std::string>(setup);
}

ProcessSetup decode_setup(std::span<const std::byte> bytes) {
  return codec::decode<wire::ProcessSetup, ProcessSetup>(bytes,
                                                         "the setup of a process cannot be read");
}

}  // namespace understudy::engine
