#include "messages/transport/sockets.hpp"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstring>
#include <memory>
#include <stdexcept>
#include <system_error>

namespace understudy::engine {
namespace {

const sockaddr* as_c(const SocketAddress& address) {
  return reinterpret_cast<const sockaddr*>(&address.storage);
}

Descriptor socket_for(const SocketAddress& address) {
  return Descriptor(
      ::socket(address.storage.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
}

void set_option(const Descriptor& socket, int level, int name, int value) {
  ::setsockopt(socket.get(), level, name, &value, sizeof value);
}

// Returns getaddrinfo's status.
int look_up(const HostPort& address, int flags, std::vector<SocketAddress>& found) {
  const addrinfo hints{.ai_flags = flags | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  const int status =
      ::getaddrinfo(address.host.c_str(), std::to_string(address.port).c_str(), &hints, &first);
  if (status != 0) return status;
  const std::unique_ptr<addrinfo, decltype(&::freeaddrinfo)> owner(first, ::freeaddrinfo);
  for (const addrinfo* entry = first; entry != nullptr; entry = entry->ai_next) {
    SocketAddress& copy = found.emplace_back();
    copy.size = entry->ai_addrlen;
    std::memcpy(&copy.storage, entry->ai_addr, copy.size);
  }
  return 0;
}

// Returns errno, or 0.
int try_listening(const SocketAddress& address, Descriptor& socket) {
  socket = socket_for(address);
  if (!socket) return errno;
  // A run that is resumed at once finds the last one's connections still closing.
  set_option(socket, SOL_SOCKET, SO_REUSEADDR, 1);
  if (address.storage.ss_family == AF_INET6) set_option(socket, IPPROTO_IPV6, IPV6_V6ONLY, 0);
  const bool listens = ::bind(socket.get(), as_c(address), address.size) == 0 &&
                       ::listen(socket.get(), SOMAXCONN) == 0;
  return listens ? 0 : errno;
}

HostPort end_of(const Descriptor& socket, decltype(&::getsockname) ask) {
  SocketAddress address;
  if (ask(socket.get(), reinterpret_cast<sockaddr*>(&address.storage), &address.size) != 0 ||
      address.storage.ss_family == AF_UNIX) {
    return {};
  }
  return address.name();
}

bool make_pair_of(int type, Descriptor& first, Descriptor& second) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, ends.data()) != 0) return false;
  first = Descriptor(ends[0]);
  second = Descriptor(ends[1]);
  return true;
}

/// A message of one byte, with room for a descriptor.
struct DescriptorMessage {
  char byte = 0;
  iovec data{&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr header{.msg_iov = &data,
                .msg_iovlen = 1,
                .msg_control = control.data(),
                .msg_controllen = control.size()};
};

}  // namespace

std::string HostPort::text() const {
  return (host.find(':') == std::string::npos ? host : "[" + host + "]") + ":" +
         std::to_string(port);
}

HostPort SocketAddress::name() const {
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  if (::getnameinfo(as_c(*this), size, host.data(), host.size(), port.data(), port.size(),
                    NI_NUMERICHOST | NI_NUMERICSERV) != 0) {
    return {};
  }
  constexpr std::string_view kMapped = "::ffff:";
  std::string_view text = host.data();
  if (text.starts_with(kMapped) && text.find('.') != std::string_view::npos) {
    text.remove_prefix(kMapped.size());
  }
  return {std::string(text), static_cast<std::uint16_t>(std::stoi(port.data()))};
}

// A name lookup loads modules and reads files, even for a number.
std::vector<SocketAddress> resolve(const HostPort& address) {
  std::vector<SocketAddress> found;
  if (look_up(address, AI_NUMERICHOST, found) == 0) return found;
  const int status = look_up(address, 0, found);
  if (status == 0) return found;
  throw std::runtime_error("the host '" + address.host +
                           "' was not found: " + ::gai_strerror(status));
}

bool is_numeric(const std::string& host) {
  std::vector<SocketAddress> found;
  return look_up({host}, AI_NUMERICHOST, found) == 0;
}

bool is_loopback(const std::string& host) {
  return host == "localhost" || host == "::1" || (host.starts_with("127.") && is_numeric(host));
}

std::string host_name() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  return ::gethostname(name.data(), name.size() - 1) == 0 ? name.data() : "localhost";
}

Descriptor listen_on(const std::string& host, PortRange ports) {
  int error = EADDRINUSE;
  for (unsigned port = ports.first; port <= ports.last && error == EADDRINUSE; ++port) {
    Descriptor socket;
    error = try_listening(resolve({host, static_cast<std::uint16_t>(port)}).front(), socket);
    if (error == 0) return socket;
  }
  if (error == EAFNOSUPPORT && host == kEveryInterface) return listen_on("0.0.0.0", ports);
  const std::string range = ports.last > ports.first ? "-" + std::to_string(ports.last) : "";
  throw std::system_error(error, std::generic_category(),
                          "cannot listen on " + HostPort{host, ports.first}.text() + range);
}

Descriptor start_connecting(const SocketAddress& address) {
  Descriptor socket = socket_for(address);
  if (!socket || ::connect(socket.get(), as_c(address), address.size) == 0) return socket;
  if (const int error = errno; error != EINPROGRESS) {
    socket = Descriptor();
    errno = error;
  }
  return socket;
}

LocalListener::LocalListener() {
  if (!make_pair_of(SOCK_SEQPACKET, accepting, dialling)) throw_errno("cannot make a socket");
}

// The dialler makes both ends, and passes one to the listener.
Descriptor connect_locally(const Descriptor& dialling) {
  Descriptor kept;
  Descriptor passed;
  if (!make_pair_of(SOCK_STREAM, kept, passed)) return {};
  DescriptorMessage message;
  cmsghdr* rights = CMSG_FIRSTHDR(&message.header);
  rights->cmsg_len = CMSG_LEN(sizeof(int));
  rights->cmsg_level = SOL_SOCKET;
  rights->cmsg_type = SCM_RIGHTS;
  const int fd = passed.get();
  std::memcpy(CMSG_DATA(rights), &fd, sizeof fd);
  if (::sendmsg(dialling.get(), &message.header, MSG_NOSIGNAL) != 1) return {};
  return kept;
}

// If this process has no descriptor left, the kernel closes the passed end.
Descriptor accept_locally(const Descriptor& accepting) {
  DescriptorMessage message;
  if (::recvmsg(accepting.get(), &message.header, MSG_CMSG_CLOEXEC) != 1) return {};
  cmsghdr* rights = CMSG_FIRSTHDR(&message.header);
  int fd = -1;
  if (rights != nullptr) std::memcpy(&fd, CMSG_DATA(rights), sizeof fd);
  return Descriptor(fd);
}

// The probes also find an end that has closed without this one hearing of it.
void break_when_silent(const Descriptor& socket, Seconds timeout) {
  const int seconds = static_cast<int>(std::clamp(timeout.count(), 2.0, 3600.0));
  set_option(socket, SOL_SOCKET, SO_KEEPALIVE, 1);
  set_option(socket, IPPROTO_TCP, TCP_KEEPIDLE, std::max(1, seconds / 4));
  set_option(socket, IPPROTO_TCP, TCP_KEEPINTVL, 1);
  set_option(socket, IPPROTO_TCP, TCP_USER_TIMEOUT, 1000 * seconds);
  set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1);
}

std::string own_address_towards(const SocketAddress& peer) {
  const Descriptor socket(::socket(peer.storage.ss_family, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  const auto* address = reinterpret_cast<const sockaddr*>(&peer.storage);
  return socket && ::connect(socket.get(), address, peer.size) == 0 ? near_end(socket).host : "";
}

HostPort near_end(const Descriptor& socket) { return end_of(socket, ::getsockname); }
HostPort far_end(const Descriptor& socket) { return end_of(socket, ::getpeername); }

void raise_descriptor_limit() {
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace understudy::engine
