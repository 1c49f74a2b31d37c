#include "supervision/process_setup.hpp"

#include <capnp/message.h>
#include <capnp/serialize.h>

#include "supervision/process_setup.capnp.h"

namespace understudy::engine {
namespace {

capnp::Data::Reader data(const std::string& text) {
  return kj::arrayPtr(text.data(), text.size()).asBytes();
}

std::string text(capnp::Data::Reader data) { return {data.begin(), data.end()}; }

void put_cluster(wire::ProcessSetup::Builder out, const ProcessSetup& setup) {
  if (const auto& cluster = setup.options.cluster) {
    out.setNodes(cluster->nodes);
    out.setJoinTimeout(cluster->join_timeout.count());
  }
  out.setGrace(setup.options.grace.value_or(Seconds(0)).count());
  out.setNode(setup.node.value);
  out.setFirstNeighbour(setup.neighbours.first.value);
  out.setEndOfNeighbours(setup.neighbours.end.value);
  out.setListenHost(data(setup.listen_host));
  out.setFirstPort(setup.ports.first);
  out.setLastPort(setup.ports.last);
  out.setRootHost(data(setup.root_host));
  out.setWorkingFolder(data(setup.brief.working_folder));
  out.setLease(data(setup.brief.lease));
  out.setScratchFolder(data(setup.brief.scratch_folder));
  out.setDeviceModel(data(setup.brief.device_model));
}

void get_cluster(wire::ProcessSetup::Reader in, ProcessSetup& setup) {
  if (in.getNodes() != 0) {
    setup.options.cluster = {.nodes = in.getNodes(), .join_timeout = Seconds(in.getJoinTimeout())};
  }
  if (in.getGrace() > 0) setup.options.grace.emplace(in.getGrace());
  setup.node = setup.parent.node = NodeId(in.getNode());
  setup.neighbours = {WorkerId(in.getFirstNeighbour()), WorkerId(in.getEndOfNeighbours())};
  setup.listen_host = text(in.getListenHost());
  setup.ports = {in.getFirstPort(), in.getLastPort()};
  setup.root_host = text(in.getRootHost());
  setup.brief = {text(in.getWorkingFolder()), text(in.getLease()), text(in.getScratchFolder()),
                 text(in.getDeviceModel())};
}

}  // namespace

std::string encode_setup(const ProcessSetup& setup) {
  capnp::MallocMessageBuilder message;
  auto out = message.initRoot<wire::ProcessSetup>();
  out.setProcess(setup.process.value);
  out.setIncarnation(setup.incarnation.value);
  out.setParentProcess(setup.parent.process.value);
  out.setParentPort(setup.parent.port);
  out.setParentPid(setup.parent_pid);
  out.setKeyFd(setup.key_fd);
  out.setBoardFd(setup.board_fd);
  out.setCrashFd(setup.crash_fd);
  out.setWorkers(setup.options.workers);
  out.setProcesses(setup.options.processes);
  out.setThreads(setup.options.threads);
  out.setTransport(static_cast<std::uint8_t>(setup.options.transport));
  out.setRecoveryMode(static_cast<std::uint8_t>(setup.options.recovery.mode));
  out.setHeartbeatTimeout(setup.options.heartbeat_timeout.count());
  out.setSuperstepTimeout(setup.options.superstep_timeout.value_or(Seconds(0)).count());
  out.setRun(setup.run.value);
  out.setRunFolder(data(setup.run_folder));
  out.setLogFolder(data(setup.log_folder));
  out.setOutputFolder(data(setup.output_folder));
  out.setWrap(data(setup.options.wrap));
  put_cluster(out, setup);
  auto drills = out.initDrills(static_cast<unsigned>(setup.drills.size()));
  for (unsigned i = 0; i < drills.size(); ++i) drills.set(i, to_string(setup.drills[i]));
  out.setJobDescription(data(setup.job_description));
  out.setDevices(kj::arrayPtr(setup.options.devices.data(), setup.options.devices.size()));
  const kj::Array<capnp::word> words = capnp::messageToFlatArray(message);
  return {words.asChars().begin(), words.asChars().end()};
}

ProcessSetup decode_setup(std::span<const std::byte> bytes) {
  capnp::FlatArrayMessageReader message(kj::arrayPtr(
      reinterpret_cast<const capnp::word*>(bytes.data()), bytes.size() / sizeof(capnp::word)));
  const auto in = message.getRoot<wire::ProcessSetup>();
  ProcessSetup setup{
      .process = ProcessId(in.getProcess()),
      .incarnation = Incarnation(in.getIncarnation()),
      .parent = {ProcessId(in.getParentProcess()), {}, in.getParentPort(), kLoopback},
      .parent_pid = in.getParentPid(),
      .key_fd = in.getKeyFd(),
      .board_fd = in.getBoardFd(),
      .crash_fd = in.getCrashFd(),
      .options = {.workers = in.getWorkers(),
                  .processes = in.getProcesses(),
                  .threads = in.getThreads(),
                  .transport = static_cast<Transport>(in.getTransport()),
                  .recovery = {static_cast<RecoveryMode>(in.getRecoveryMode())},
                  .heartbeat_timeout = Seconds(in.getHeartbeatTimeout()),
                  .wrap = text(in.getWrap())},
      .run = RunId(in.getRun()),
      .run_folder = text(in.getRunFolder()),
      .log_folder = text(in.getLogFolder()),
      .output_folder = text(in.getOutputFolder()),
      .job_description = text(in.getJobDescription())};
  if (in.getSuperstepTimeout() > 0)
    setup.options.superstep_timeout.emplace(in.getSuperstepTimeout());
  for (capnp::Text::Reader drill : in.getDrills())
    setup.drills.push_back(parse_drill(drill.cStr()));
  for (const int device : in.getDevices()) setup.options.devices.push_back(device);
  get_cluster(in, setup);
  return setup;
}

}  // namespace understudy::engine
