#include "tests/storage/test_store.hpp"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <iostream>
#include <stdexcept>

#include "base/random_number.hpp"
#include "base/words.hpp"
#include "storage/s3/client.hpp"
#include "storage/s3/request.hpp"

// NOLINTBEGIN(concurrency-mt-unsafe): tests change the environment between their requests.
namespace understudy::testing {
namespace {

/// Each has a port for HTTP, and the next one for gRPC.
constexpr std::array kServices{"master", "volume", "filer", "s3"};
constexpr int kPorts = 2 * kServices.size();

bool succeeds(const std::string& command) {
  return std::system((command + " >/dev/null 2>&1").c_str()) == 0;
}

std::string identity(const char* key_id, const char* secret, const char* actions) {
  return fmt::format(
      R"({{"name":"{0}","credentials":[{{"accessKey":"{0}","secretKey":"{1}"}}],"actions":[{2}]}})",
      key_id, secret, actions);
}

std::string own_network() {
  for (const char* prefix : {"unshare --net", "unshare --map-root-user --net"}) {
    if (succeeds(std::string(prefix) + " ip link set lo up")) return prefix;
  }
  return "";
}

}  // namespace

SkipWithoutStore::SkipWithoutStore() {
  if (succeeds("command -v weed")) return;
  std::cout << "there is no SeaweedFS (weed) on $PATH\n" << std::flush;
  std::_Exit(77);
}

TestStore::TestStore(const Place& place) {
  const SkipWithoutStore skip;
  reserve_ports();
  proxy_ = new_proxy();
  start(place);
  try {
    make_bucket();
  } catch (const std::exception& error) {
    stop();
    throw std::runtime_error(error.what() + ("\n" + read_text(folder_ / "log")));
  }
}

TestStore::~TestStore() { stop(); }

TestStore& TestStore::shared() {
  static TestStore store;
  store.proxy().heal();
  store.proxy().clear_log();
  store.set_variables();
  return store;
}

std::string TestStore::new_folder() { return fmt::format("s3://{}/{}", kBucket, ++folders_); }

std::unique_ptr<FaultProxy> TestStore::new_proxy() const {
  return std::make_unique<FaultProxy>(folder_ / "s3.sock");
}

std::map<std::string, std::string> TestStore::variables() const {
  return {{"AWS_ENDPOINT_URL", proxy_->url()},          {"AWS_ACCESS_KEY_ID", kKeyId},
          {"AWS_SECRET_ACCESS_KEY", kSecret},           {"AWS_CONFIG_FILE", "/dev/null"},
          {"AWS_SHARED_CREDENTIALS_FILE", "/dev/null"}, {"no_proxy", "*"}};
}

std::string TestStore::environment() const {
  std::map<std::string, std::string> all = variables();
  if (!direct_url_.empty()) all["AWS_ENDPOINT_URL"] = direct_url_;
  std::string text;
  for (const auto& [name, value] : all)
    text += fmt::format("{}={} ", name, engine::shell_word(value));
  return text;
}

void TestStore::set_variables() const {
  const std::map<std::string, std::string> wanted = variables();
  std::vector<std::string> others;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::string name(text.substr(0, text.find('=')));
    if (name.starts_with("AWS_") && !wanted.contains(name)) others.push_back(name);
  }
  for (const std::string& name : others) ::unsetenv(name.c_str());
  for (const auto& [name, value] : wanted) ::setenv(name.c_str(), value.c_str(), 1);
}

// SeaweedFS names sockets in /tmp after its ports, so even stores in different network namespaces
// need different ones. They are below those that the kernel gives to outgoing connections.
void TestStore::reserve_ports() {
  reservation_ = engine::Descriptor(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  for (;;) {
    first_port_ = 20'000 + kPorts * static_cast<int>(engine::random_number() % 1000);
    sockaddr_un name{.sun_family = AF_UNIX};
    fmt::format_to(&name.sun_path[1], "understudy-test-store-{}", first_port_);
    if (::bind(reservation_.get(), reinterpret_cast<sockaddr*>(&name), sizeof name) == 0) return;
    if (errno != EADDRINUSE) engine::throw_errno("cannot reserve ports for the store");
  }
}

void TestStore::start(const Place& place) {
  folder_.write("s3.json", fmt::format(R"({{"identities":[{},{},{}]}})",
                                       identity("ADMIN", kSecret, R"("Admin")"),
                                       identity(kKeyId, kSecret, R"("Read","List","Write")"),
                                       identity(kReaderKeyId, kReaderSecret, R"("Read","List")")));
  std::string server =
      "exec env -i PATH=\"$PATH\" HOME=\"$PWD\" WEED_MASTER_VOLUME_GROWTH_COPY_1=1 "
      "weed -logtostderr=true server -dir=. -ip=127.0.0.1 -ip.bind=127.0.0.1 "
      "-master.telemetry=false -master.peers=none -volume.minFreeSpace=0 "
      "-filer.localSocket=filer.sock -s3 -s3.config=s3.json -s3.port.iceberg=0 "
      "-s3.localSocket=s3.sock";
  int port = first_port_;
  for (const char* service : kServices) {
    server += fmt::format(" -{0}.port={1} -{0}.port.grpc={2}", service, port, port + 1);
    port += 2;
  }
  if (!place.address.empty()) {
    server += " -s3.ip.bind=" + place.address;
    direct_url_ = fmt::format("http://{}:{}", place.address, port - 2);
  }
  const std::string prefix = place.prefix.empty() ? own_network() : place.prefix;
  if (!prefix.empty()) server = "ip link set lo up; " + server;
  const std::string command =
      fmt::format("cd {} && exec {} sh -c {} </dev/null >log 2>&1",
                  engine::shell_word(folder_.path()), prefix, engine::shell_word(server));
  server_ = ::fork();
  if (server_ < 0) engine::throw_errno("cannot start the store");
  if (server_ > 0) return;
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  ::execl("/bin/sh", "sh", "-c", command.c_str(), nullptr);
  ::_exit(127);
}

void TestStore::make_bucket() {
  const auto require_server = [&] {
    if (::waitpid(server_, nullptr, WNOHANG) == 0) return;
    server_ = 0;
    throw std::runtime_error("the store has ended");
  };
  for (const engine::Stopwatch waited; !exists(folder_ / "s3.sock"); ::usleep(10'000)) {
    require_server();
    if (waited.seconds() > 120) throw std::runtime_error("the store does not start");
  }
  const engine::Retries retries{.patience = engine::Seconds(120), .before_retry = require_server};
  const std::string bucket = std::string("s3://") + kBucket;
  set_variables();
  ::setenv("AWS_ACCESS_KEY_ID", "ADMIN", 1);
  engine::require_request({.action = "make", .method = "PUT", .url = bucket, .to_bucket = true},
                          retries);
  set_variables();
  // After its first write, SeaweedFS 4.18 takes no other until it has been up for 15 seconds. A
  // test must not meet that pause, which would outlast a lease.
  const engine::S3Client client(retries);
  for (const char* text : {"first", "second"}) client.put(bucket + "/ready", text);
  client.remove(bucket + "/ready");
  proxy_->clear_log();
}

void TestStore::stop() {
  if (server_ > 0) {
    ::kill(server_, SIGKILL);
    TEMP_FAILURE_RETRY(::waitpid(server_, nullptr, 0));
  }
  int port = first_port_ + 1;
  for (const char* service : kServices) {
    ::unlink(fmt::format("/tmp/seaweedfs-{}-grpc-{}.sock", service, port).c_str());
    port += 2;
  }
}

}  // namespace understudy::testing
// NOLINTEND(concurrency-mt-unsafe)
