// TCP addresses and sockets, and local sockets without an address. Every socket is closed on exec,
// and none blocks.
#pragma once

#include <sys/socket.h>

#include <cstdint>
#include <string>
#include <vector>

#include "base/files/descriptor.hpp"
#include "base/seconds.hpp"

namespace understudy::engine {

inline constexpr const char* kLoopback = "127.0.0.1";
/// As a host to listen on: every interface, in IPv6 and IPv4 as far as the machine has them.
inline constexpr const char* kEveryInterface = "::";

struct HostPort {
  /// As it is typed: "host:7070" or "[::1]:7070".
  std::string text() const;

  std::string host;
  std::uint16_t port = 0;
};

/// With both 0, any free port.
struct PortRange {
  std::uint16_t first = 0;
  std::uint16_t last = 0;
};

struct SocketAddress {
  /// Numeric. An IPv4 address is given as such, even from an IPv6 socket.
  HostPort name() const;

  sockaddr_storage storage{};
  socklen_t size = sizeof storage;
};

/// Never empty; throws std::runtime_error. It can block on a name, but not on a numeric host.
std::vector<SocketAddress> resolve(const HostPort& address);

bool is_numeric(const std::string& host);
bool is_loopback(const std::string& host);
inline bool is_wildcard(const std::string& host) { return host == "::" || host == "0.0.0.0"; }

std::string host_name();

/// Listens on the first free port of the range. Throws std::runtime_error.
Descriptor listen_on(const std::string& host, PortRange ports);

/// Starts to connect. The socket becomes writable when that has ended; it is null, with `errno`
/// set, if it has failed already.
Descriptor start_connecting(const SocketAddress& address);

/// Local connections have no address. Only a process that holds `dialling` can make one.
struct LocalListener {
  LocalListener();

  Descriptor accepting;
  Descriptor dialling;
};

/// Each is null if it fails.
Descriptor connect_locally(const Descriptor& dialling);
Descriptor accept_locally(const Descriptor& accepting);

/// Has the kernel break the connection when its other end has not answered for this long.
void break_when_silent(const Descriptor& socket, Seconds timeout);

/// This host's numeric address on its route to `peer`; empty if there is none. It sends nothing.
std::string own_address_towards(const SocketAddress& peer);

/// Empty for a local connection.
HostPort near_end(const Descriptor& socket);
HostPort far_end(const Descriptor& socket);

/// Raises the soft limit on open descriptors to the hard limit.
void raise_descriptor_limit();

}  // namespace understudy::engine
