// The settings of an AWS profile, from ~/.aws/config and ~/.aws/credentials.
#pragma once

#include <map>
#include <string>

namespace understudy::engine {

/// Which profile the environment selects, and where it is.
struct ProfileSource {
  std::string name;  ///< Empty for the default profile, which need not exist.
  std::string config_file;
  std::string credentials_file;

  static ProfileSource from_environment();
  bool operator==(const ProfileSource&) const = default;
};

struct Profile {
  std::string name;
  /// A nested setting has a name such as `s3.endpoint_url`.
  std::map<std::string, std::string> settings;

  /// Empty if it is not set.
  std::string operator[](const std::string& key) const {
    const auto found = settings.find(key);
    return found == settings.end() ? "" : found->second;
  }
};

/// Throws StoreError, whose message quotes nothing from the files.
Profile read_profile(const ProfileSource& source);

}  // namespace understudy::engine
