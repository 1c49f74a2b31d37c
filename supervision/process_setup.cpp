#include "supervision/process_setup.hpp"

#include <capnp/message.h>
#include <capnp/serialize.h>

#include "supervision/process_setup.capnp.h"

namespace understudy::engine {

std::string encode_setup(const ProcessSetup& setup) {
  const auto data = [](const std::string& text) {
    return kj::arrayPtr(text.data(), text.size()).asBytes();
  };
  capnp::MallocMessageBuilder message;
  auto out = message.initRoot<wire::ProcessSetup>();
  out.setProcess(setup.process.value);
  out.setIncarnation(setup.incarnation.value);
  out.setRootPid(setup.root_pid);
  out.setRootPort(setup.root_port);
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
  auto drills = out.initDrills(static_cast<unsigned>(setup.drills.size()));
  for (unsigned i = 0; i < drills.size(); ++i) drills.set(i, to_string(setup.drills[i]));
  out.setJobDescription(data(setup.job_description));
  out.setDevices(kj::arrayPtr(setup.options.devices.data(), setup.options.devices.size()));
  const kj::Array<capnp::word> words = capnp::messageToFlatArray(message);
  return {words.asChars().begin(), words.asChars().end()};
}

ProcessSetup decode_setup(std::span<const std::byte> bytes) {
  const auto text = [](capnp::Data::Reader data) { return std::string(data.begin(), data.end()); };
  capnp::FlatArrayMessageReader message(kj::arrayPtr(
      reinterpret_cast<const capnp::word*>(bytes.data()), bytes.size() / sizeof(capnp::word)));
  const auto in = message.getRoot<wire::ProcessSetup>();
  ProcessSetup setup{.process = ProcessId(in.getProcess()),
                     .incarnation = Incarnation(in.getIncarnation()),
                     .root_pid = in.getRootPid(),
                     .root_port = in.getRootPort(),
                     .key_fd = in.getKeyFd(),
                     .board_fd = in.getBoardFd(),
                     .crash_fd = in.getCrashFd(),
                     .options = {.workers = in.getWorkers(),
                                 .processes = in.getProcesses(),
                                 .threads = in.getThreads(),
                                 .transport = static_cast<Transport>(in.getTransport()),
                                 .recovery = {static_cast<RecoveryMode>(in.getRecoveryMode())},
                                 .heartbeat_timeout = Seconds(in.getHeartbeatTimeout())},
                     .run = RunId(in.getRun()),
                     .run_folder = text(in.getRunFolder()),
                     .job_description = text(in.getJobDescription())};
  if (in.getSuperstepTimeout() > 0)
    setup.options.superstep_timeout.emplace(in.getSuperstepTimeout());
  for (capnp::Text::Reader drill : in.getDrills())
    setup.drills.push_back(parse_drill(drill.cStr()));
  for (const int device : in.getDevices()) setup.options.devices.push_back(device);
  return setup;
}

}  // namespace understudy::engine
