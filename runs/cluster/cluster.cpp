#include "runs/cluster/cluster.hpp"

#include <algorithm>
#include <cctype>
#include <stdexcept>

#include "base/files/private_files.hpp"
#include "base/words.hpp"
#include "messages/transport/run_key.hpp"
#include "runs/directory/state_folder.hpp"
#include "understudy/errors.hpp"

namespace understudy::engine {
namespace {

constexpr std::uint16_t kDefaultPort = 7420;

}  // namespace

std::filesystem::path home_key_file() {
  return absolute(default_runs_folder()).replace_filename("cluster.key");
}

std::filesystem::path address_file(const std::string& launch) {
  std::string name = "address-of-" + launch;
  std::ranges::replace(name, '/', '_');
  return absolute(default_runs_folder()).replace_filename(name);
}

std::optional<Key> read_key(const std::filesystem::path& file) {
  try {
    const std::optional<std::string> pem = read_small_file(file);
    return pem ? std::optional(Key(*pem)) : std::nullopt;
  } catch (const std::runtime_error& error) {
    throw InputError(file.native() + " cannot be used as a key: " + error.what() +
                     ". Create one with 'understudy keygen'");
  }
}

bool create_key(const std::filesystem::path& file) {
  if (exists(file)) return false;
  create_directories(absolute(file).parent_path());
  return create_private_file(file, make_run_key());
}

std::optional<HostPort> parse_address(const std::string& text) {
  const std::size_t colon = text.rfind(':');
  const bool bracketed = text.starts_with('[');
  const bool has_port = bracketed ? colon != std::string::npos && text[colon - 1] == ']'
                                  : std::ranges::count(text, ':') == 1;
  HostPort address{has_port ? text.substr(0, colon) : text, kDefaultPort};
  if (has_port) {
    const auto port = number_in<std::uint16_t>(text.substr(colon + 1));
    if (!port) return std::nullopt;
    address.port = *port;
  }
  if (bracketed && !address.host.ends_with(']')) return std::nullopt;
  if (bracketed) address.host = address.host.substr(1, address.host.size() - 2);
  const bool is_name = std::ranges::all_of(address.host, [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '.' || letter == '-' || letter == '_';
  });
  if (text.empty() || !(is_name || is_numeric(address.host))) return std::nullopt;
  return address;
}

}  // namespace understudy::engine
