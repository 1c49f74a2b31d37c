// The user's cluster options, and the files in which hosts find the key and the root's address.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "messages/transport/sockets.hpp"
#include "messages/transport/tls.hpp"

namespace understudy::engine {

struct ClusterRequest {
  /// The root's address. With no host it listens on every interface; with port 0, on any port.
  HostPort address;
  /// Listen on every interface even if `address` is numeric: it may be the address of a service in
  /// front of the root.
  bool listens_everywhere = false;
  /// The id of a launch whose nodes are not told the address. They find it in the lease, or in a
  /// file if there is no --run-dir.
  std::string launch;
  bool is_launched = false;  ///< By a launcher, which may start a second root if the first is lost.

  std::filesystem::path key_file;  ///< Empty: the run directory's key, or the user's.
  PortRange ports;

  bool fails_over = true;
  bool hands_over = false;  ///< Whether a root that must leave passes the run on to a node.
  /// The regular files that the command writes, wherever another root would have to put them.
  std::vector<std::filesystem::path> local_files;

  std::vector<std::string> hosts;  ///< On which the root starts nodes.
  std::string ssh;                 ///< The shell command that starts them.
};

/// The key that all of a user's runs accept, unless they are given another.
std::filesystem::path home_key_file();

/// Where the root of a launch without a --run-dir leaves its address.
std::filesystem::path address_file(const std::string& launch);

/// Nothing if there is no such file. Throws InputError if it is not a valid key.
std::optional<Key> read_key(const std::filesystem::path& file);

/// Creates the file and its folder. Returns false if the file exists. Throws std::system_error.
bool create_key(const std::filesystem::path& file);

/// Reads "HOST", "HOST:PORT", "[IPV6]:PORT" or ":PORT". Nothing if it is none of these.
std::optional<HostPort> parse_address(const std::string& text);

}  // namespace understudy::engine
