#include "messages/connections.hpp"

#include <fcntl.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <filesystem>
#include <optional>
#include <string>

#include "messages/descriptor.hpp"

namespace understudy::engine {
namespace {

std::optional<std::uint16_t> loopback_port(const Descriptor& socket, decltype(&::getsockname) end) {
  sockaddr_in address{};
  socklen_t size = sizeof address;
  if (end(socket.get(), reinterpret_cast<sockaddr*>(&address), &size) != 0) return std::nullopt;
  if (address.sin_family != AF_INET || ntohl(address.sin_addr.s_addr) != INADDR_LOOPBACK) {
    return std::nullopt;
  }
  return ntohs(address.sin_port);
}

}  // namespace

void shut_down_connections(const std::set<std::uint16_t>& ports) {
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    const int fd = std::stoi(entry.path().filename());
    int type = 0;
    socklen_t size = sizeof type;
    // Closing a copy of a file's descriptor would drop the process's locks on that file.
    if (::getsockopt(fd, SOL_SOCKET, SO_TYPE, &type, &size) != 0 || type != SOCK_STREAM) continue;
    // The copy stays the same socket even if another thread closes and reuses the number.
    const Descriptor socket(::fcntl(fd, F_DUPFD_CLOEXEC, 0));
    const auto near = loopback_port(socket, ::getsockname);
    const auto far = loopback_port(socket, ::getpeername);
    if (near && far && (ports.contains(*near) || ports.contains(*far))) {
      ::shutdown(socket.get(), SHUT_RDWR);
    }
  }
}

}  // namespace understudy::engine
