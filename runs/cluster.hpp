// What a user says of a cluster, and where its hosts find their key and each other.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "messages/sockets.hpp"
#include "messages/tls.hpp"

namespace understudy::engine {

struct ClusterRequest {
  /// Where the root is. Without a host it listens on every interface, and with port 0 on any.
  HostPort address;
  /// The root is to listen on every interface though `address` has a number, which may be that of a
  /// service in front of it.
  bool listens_everywhere = false;
  /// Of a launch whose nodes are not told the address. The root then leaves it in a file.
  std::string launch;

  std::filesystem::path key_file;  ///< Empty: the run directory's key, or the user's.
  PortRange ports;

  std::vector<std::string> hosts;  ///< On which the root starts nodes.
  std::string ssh;                 ///< The command that does it, for the shell.
};

/// The key that all of a user's runs accept, unless they are given another.
std::filesystem::path home_key_file();

/// Where the root of a launch leaves its address. `run_folder` is as the user gave it, if at all.
std::filesystem::path address_file(const std::filesystem::path& run_folder,
                                   const std::string& launch);

/// Nothing if there is no such file. Throws InputError if it is no key.
std::optional<Key> read_key(const std::filesystem::path& file);

/// Makes the file, and its folder, unless it is there. Returns whether it has. Throws
/// std::system_error.
bool create_key(const std::filesystem::path& file);

/// Reads "HOST", "HOST:PORT", "[IPV6]:PORT" or ":PORT". Nothing if it is none of these.
std::optional<HostPort> parse_address(const std::string& text);

}  // namespace understudy::engine
