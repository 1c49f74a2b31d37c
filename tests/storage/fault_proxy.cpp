#include "tests/storage/fault_proxy.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <algorithm>
#include <array>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <set>
#include <sstream>
#include <thread>

#include "base/files/descriptor.hpp"

namespace understudy::testing {
namespace {

using engine::Descriptor;
using Kind = StoreFault::Kind;

bool send_all(int socket, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(::send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL));
    if (count <= 0) return false;
    bytes.remove_prefix(count);
  }
  return true;
}

bool receive_more(int socket, std::string& bytes) {
  std::array<char, 1 << 16> buffer;  // NOLINT(*-member-init)
  const ssize_t count = TEMP_FAILURE_RETRY(::recv(socket, buffer.data(), buffer.size(), 0));
  if (count > 0) bytes.append(buffer.data(), count);
  return count > 0;
}

struct HttpMessage {
  std::string first_line;
  std::map<std::string, std::string> headers;
  std::string body;

  std::string head() const {
    std::string text = first_line + "\r\n";
    for (const auto& [name, value] : headers)
      text.append(name).append(": ").append(value) += "\r\n";
    return text + "\r\n";
  }
};

/// A request ends after its Content-Length, and the store's reply with the connection.
std::optional<HttpMessage> receive_message(int socket, bool is_request) {
  std::string bytes;
  while (bytes.find("\r\n\r\n") == std::string::npos) {
    if (!receive_more(socket, bytes)) return std::nullopt;
  }
  const std::size_t end = bytes.find("\r\n\r\n");
  HttpMessage message{.body = bytes.substr(end + 4)};
  std::istringstream lines(bytes.substr(0, end + 1));
  std::getline(lines, message.first_line, '\r');
  for (std::string name, value;
       std::getline(lines >> std::ws, name, ':') && std::getline(lines, value, '\r');) {
    for (char& letter : name) letter = static_cast<char>(std::tolower(letter));
    message.headers[name] = value.erase(0, value.find_first_not_of(' '));
  }
  const auto length = message.headers.find("content-length");
  const std::size_t size = length == message.headers.end() ? 0 : std::stoul(length->second);
  while (!is_request || message.body.size() < size) {
    if (!receive_more(socket, message.body))
      return is_request ? std::nullopt : std::optional(std::move(message));
  }
  return message;
}

bool send_answer(int client, const StoreFault& fault, const SeenRequest& request) {
  return send_all(client, "HTTP/1.1 " + std::to_string(fault.status) + " Injected\r\n" +
                              fault.headers +
                              "content-length: " + std::to_string(fault.body.size()) + "\r\n\r\n" +
                              (request.method == "HEAD" ? "" : fault.body));
}

}  // namespace

class FaultProxy::Server {
 public:
  explicit Server(const std::string& store_socket) {
    store_socket.copy(store_.sun_path, sizeof store_.sun_path - 1);
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    if (::bind(listener_.get(), generic, size) != 0 || ::listen(listener_.get(), SOMAXCONN) != 0 ||
        ::getsockname(listener_.get(), generic, &size) != 0) {
      engine::throw_errno("cannot start the proxy");
    }
    port = ntohs(address.sin_port);
    acceptor_ = std::thread([this] { accept_all(); });
  }
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server() {
    ::shutdown(listener_.get(), SHUT_RDWR);
    acceptor_.join();
    std::unique_lock lock(mutex);
    ++heals;
    for (const int client : clients_) ::shutdown(client, SHUT_RDWR);
    changed.notify_all();
    changed.wait(lock, [&] { return clients_.empty(); });
  }

  int port = 0;
  std::mutex mutex;
  std::condition_variable changed;
  std::vector<StoreFault> faults;
  std::vector<std::shared_ptr<SeenRequest>> log;
  int heals = 0;

 private:
  void accept_all() {
    for (int connection = 0;; ++connection) {
      Descriptor client(::accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
      if (!client && errno == EINVAL) return;
      if (!client) continue;
      const int on = 1;
      ::setsockopt(client.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
      const std::scoped_lock lock(mutex);
      clients_.insert(client.get());
      std::thread([this, connection, socket = std::move(client)] {
        while (serve(socket.get(), connection)) {
        }
        const std::scoped_lock ending(mutex);
        clients_.erase(socket.get());
        changed.notify_all();
      }).detach();
    }
  }

  /// Logs the request, and returns its fault. It waits here if that is kHang.
  std::optional<StoreFault> admit(const std::shared_ptr<SeenRequest>& seen) {
    std::unique_lock lock(mutex);
    log.push_back(seen);
    const auto found = std::ranges::find_if(faults, [&](const StoreFault& fault) {
      return fault.times != 0 && (fault.method.empty() || fault.method == seen->method) &&
             seen->has(fault.target) && (!fault.when || fault.when(*seen));
    });
    if (found == faults.end()) return std::nullopt;
    seen->faulted = true;
    if (found->times > 0) --found->times;
    StoreFault fault = *found;
    if (fault.kind == Kind::kHang) changed.wait(lock, [&, then = heals] { return heals != then; });
    return fault;
  }

  std::optional<HttpMessage> ask_store(HttpMessage& request) const {
    const Descriptor store(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    if (::connect(store.get(), reinterpret_cast<const sockaddr*>(&store_), sizeof store_) != 0)
      return std::nullopt;
    request.headers["connection"] = "close";
    // The store may refuse a request without reading its body.
    if (send_all(store.get(), request.head())) send_all(store.get(), request.body);
    return receive_message(store.get(), false);
  }

  /// Returns whether the connection goes on.
  bool serve(int client, int connection) {
    std::optional<HttpMessage> request = receive_message(client, true);
    if (!request) return false;
    const auto seen =
        std::make_shared<SeenRequest>(SeenRequest{.headers = request->headers,
                                                  .request_bytes = request->body.size(),
                                                  .connection = connection});
    std::istringstream(request->first_line) >> seen->method >> seen->target;
    if (seen->headers.contains("range")) seen->range = seen->headers.at("range");
    const std::optional<StoreFault> fault = admit(seen);
    const auto is = [&](Kind kind) { return fault && fault->kind == kind; };

    if (is(Kind::kReset)) return false;
    if (is(Kind::kAnswer)) return send_answer(client, *fault, *seen);
    if (is(Kind::kCorruptUpload) && !request->body.empty()) ++request->body.back();
    if (is(Kind::kStripRange)) request->headers.erase("range");
    if (is(Kind::kStripConditions)) {
      for (const char* name : {"if-match", "if-none-match"}) request->headers.erase(name);
    }
    std::optional<HttpMessage> reply = ask_store(*request);
    if (!reply) return false;
    {
      const std::scoped_lock lock(mutex);
      seen->status = std::stoi(reply->first_line.substr(reply->first_line.find(' ')));
      seen->reply_bytes = reply->body.size();
    }
    if (is(Kind::kDropReply)) return false;
    if (is(Kind::kReplaceReply)) return send_answer(client, *fault, *seen);
    if (is(Kind::kCutBody)) reply->body.resize(reply->body.size() / 2);
    reply->headers.erase("connection");
    return send_all(client, reply->head()) && send_all(client, reply->body) && !is(Kind::kCutBody);
  }

  sockaddr_un store_{.sun_family = AF_UNIX};
  Descriptor listener_{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  std::set<int> clients_;
  std::thread acceptor_;
};

FaultProxy::FaultProxy(const std::string& server_socket)
    : server_(std::make_unique<Server>(server_socket)) {}

FaultProxy::~FaultProxy() = default;

std::string FaultProxy::url() const { return "http://127.0.0.1:" + std::to_string(server_->port); }

void FaultProxy::inject(StoreFault fault) {
  const std::scoped_lock lock(server_->mutex);
  server_->faults.push_back(std::move(fault));
}

void FaultProxy::heal() {
  const std::scoped_lock lock(server_->mutex);
  server_->faults.clear();
  ++server_->heals;
  server_->changed.notify_all();
}

std::vector<SeenRequest> FaultProxy::requests() const {
  const std::scoped_lock lock(server_->mutex);
  std::vector<SeenRequest> copies;
  copies.reserve(server_->log.size());
  for (const auto& seen : server_->log) copies.push_back(*seen);
  return copies;
}

std::size_t FaultProxy::faulted() const {
  return std::ranges::count(requests(), true, &SeenRequest::faulted);
}

void FaultProxy::clear_log() {
  const std::scoped_lock lock(server_->mutex);
  server_->log.clear();
}

}  // namespace understudy::testing
