#include "runs/cluster/join.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <future>
#include <thread>
#include <utility>

#include "messages/transport/connector.hpp"
#include "runs/cluster/lease.hpp"
#include "runs/directory/log_folder.hpp"
#include "runs/inputs/input_guard.hpp"
#include "runs/launch/devices.hpp"
#include "runs/launch/identity.hpp"
#include "runs/launch/job_description.hpp"
#include "runs/launch/worker_layout.hpp"
#include "supervision/tree/node_session.hpp"

namespace understudy::engine {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;
using Kind = node::Dismissal::Kind;

constexpr Seconds kFirstPause{0.05};
constexpr Seconds kLongestPause{0.5};
constexpr Seconds kTimeForDial{3};
// A file that the root has only just written may take this long to show here.
constexpr Seconds kTimeForFiles{2};

/// Dials the root until it answers.
class RootFinder {
 public:
  explicit RootFinder(const JoinRequest& request) : request_(request) {
    if (!request.run_folder.empty()) key_file_ = request.run_folder / kRunKeyName;
    if (!request.cluster.key_file.empty()) key_file_ = request.cluster.key_file;
    if (key_file_.empty() && request.key.empty()) key_file_ = home_key_file();
  }

  /// Null if a stop is requested. Throws Unavailable.
  std::shared_ptr<Session> find(Clock::time_point since, const StopSwitch& stop) {
    std::optional<Clock::time_point> refused_since;
    for (Seconds pause = kFirstPause; !stop.requested();
         pause = std::min(1.5 * pause, kLongestPause)) {
      std::string problem;
      const std::optional<Key> key = find_key();
      HandshakeResult root = dial(key.value_or(Key()), problem);
      if (root.session && key) return root.session;
      const bool refused = root.session || root.refusal != Refusal::kNoAnswer;
      if (!refused) refused_since.reset();
      if (refused && !refused_since) refused_since = Clock::now();
      if (refused && Clock::now() - *refused_since > kTimeForFiles) refuse(key.has_value());
      if (!refused && Clock::now() - since > request_.timeout) {
        throw Unavailable(
            fmt::format("no root was found in {} s: {}. Check that the root is running, or raise "
                        "--join-timeout",
                        request_.timeout.count(), problem));
      }
      std::this_thread::sleep_for(pause);
    }
    return nullptr;
  }

  std::string address() const { return address_.text(); }

 private:
  // Both files are read afresh each time, since an earlier root may have left them.
  std::optional<Key> find_key() const {
    if (!request_.key.empty()) return Key(request_.key);
    std::optional<Key> key = read_key(key_file_);
    if (!key && !request_.cluster.key_file.empty()) refuse(false);
    return key;
  }

  HandshakeResult dial(const Key& key, std::string& problem) {
    address_ = request_.cluster.address;
    if (!request_.cluster.launch.empty()) {
      const fs::path file = address_file(request_.run_folder, request_.cluster.launch);
      const std::optional<HostPort> left = parse_address(read_small_file(file).value_or(""));
      problem =
          "it has not written its address to " + file.native() + ", which all hosts must share";
      if (!left) return {};
      address_ = *left;
    }
    std::vector<SocketAddress> candidates;
    try {
      candidates = resolve(address_);
    } catch (const std::runtime_error& error) {
      problem = error.what();
    }
    for (const SocketAddress& candidate : candidates) {
      const auto answer = std::make_shared<std::promise<HandshakeResult>>();
      connector_.dial(candidate, key, kTimeForDial,
                      [answer](HandshakeResult result) { answer->set_value(std::move(result)); });
      HandshakeResult root = answer->get_future().get();
      if (root.session || root.refusal != Refusal::kNoAnswer) return root;
      problem =
          address() + " does not answer" + (root.error.empty() ? "" : " (" + root.error + ")");
    }
    return {};
  }

  [[noreturn]] void refuse(bool has_key) const {
    throw Unavailable(fmt::format(
        "this host has {}. Use the same home folder or --run-dir on every host, or create a key "
        "with 'understudy keygen' and pass it to every host with --key",
        has_key ? fmt::format("the wrong key: the root at {} does not have {}", address(),
                              key_file_.empty() ? "it" : "the one in " + key_file_.native())
                : "no key: there is none in " + key_file_.native()));
  }

  const JoinRequest& request_;
  fs::path key_file_;
  HostPort address_;
  Connector connector_{TreeOptions().heartbeat_timeout};
};

void check_run_folder(const ProcessSetup& setup) {
  for (Seconds waited{0}; !Lease::is_visible(setup.run_folder, setup.node_config.lease);
       waited += kFirstPause) {
    if (waited > kTimeForFiles) {
      throw Unavailable(fmt::format(
          "the run directory {} is not shared with it. Use a --run-dir that every host can reach "
          "at the same path",
          setup.run_folder));
    }
    std::this_thread::sleep_for(kFirstPause);
  }
  if (::access(setup.run_folder.c_str(), W_OK) != 0) {
    throw Unavailable("it cannot write to the run directory " + setup.run_folder);
  }
}

void check_inputs(const ProcessSetup& setup) {
  // If this folder is missing, only inputs with relative paths are affected.
  std::error_code ignored;
  fs::current_path(setup.node_config.working_folder, ignored);
  const std::string file = differing_input(setup.job_description);
  if (file.empty()) return;
  throw Unavailable(fmt::format(
      "it has another view of the input: {} is missing there, or has different content. Put the "
      "input on a file system that every host shares",
      file));
}

}  // namespace

RunEnd join(JoinRequest request, StopSwitch& stop) {
  for (fs::path* path : {&request.run_folder, &request.scratch_folder, &request.cluster.key_file}) {
    if (!path->empty()) *path = absolute(*path);
  }
  RootFinder finder(request);
  std::optional<LogFolder> logs;
  Clock::time_point last_welcome = Clock::now();
  for (std::shared_ptr<Session> root; (root = finder.find(last_welcome, stop)); logs.reset()) {
    bool welcomed = false;
    fs::path run_folder;
    const auto prepare = [&](ProcessSetup& setup) -> node::Ready {
      welcomed = true;
      run_folder = setup.run_folder;
      try {
        check_run_folder(setup);
        check_inputs(setup);
        const fs::path scratch = request.scratch_folder.empty()
                                     ? fs::path(setup.node_config.scratch_folder)
                                     : request.scratch_folder;
        setup.log_folder = scratch.empty() ? "" : logs.emplace(scratch).path();
        node::Ready ready{.devices = devices_of_model(setup.node_config.device_model),
                          .cores = usable_cores()};
        request.inform("joined the run at " + finder.address());
        return ready;
      } catch (const std::exception& error) {
        return {Error{error.what()}};
      }
    };
    NodeSession session({std::move(root), build_id(), prepare, request.launched});
    const StopSwitch::Connection connection(stop, session);
    const node::Dismissal end = session.wait();
    switch (end.kind) {
      case Kind::kSucceeded: return {.status = RunStatus::kSucceeded};
      case Kind::kStopped: return {.status = RunStatus::kStopped};
      case Kind::kFailed:
        session.save_logs();
        if (logs) logs->save_to(run_folder);
        request.inform("the run has failed: " + end.reason);
        return {};
      case Kind::kUnfit: throw Unavailable("this host cannot take part: " + end.reason);
      case Kind::kGivenUp: break;
    }
    if (!welcomed && Clock::now() - last_welcome > request.timeout) throw Unavailable(end.reason);
    if (!welcomed) continue;
    request.warn("this node has stopped its workers, and will join again as a spare: " +
                 end.reason);
    last_welcome = Clock::now();
  }
  return {.status = RunStatus::kStopped};
}

}  // namespace understudy::engine
