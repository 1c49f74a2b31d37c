#include "storage/s3/profile.hpp"

#include <fmt/core.h>

#include <boost/property_tree/ini_parser.hpp>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "base/environment.hpp"
#include "base/files/descriptor.hpp"
#include "storage/s3/store_error.hpp"

namespace understudy::engine {
namespace {

using IniTree = boost::property_tree::ptree;

std::string aws_file(const char* setting, const char* name) {
  const std::string home = variable("HOME");
  const std::string given = variable(setting);
  if (given.empty()) return home.empty() ? "" : home + "/.aws/" + name;
  return given.starts_with("~/") ? home + given.substr(1) : given;
}

/// AWS nests settings by indenting them under a key without a value, which INI does not know.
std::string with_nested_keys_named(std::istream& file) {
  std::string text;
  std::string parent;
  std::size_t parent_indent = 0;
  for (std::string line; std::getline(file, line); text += line + '\n') {
    const std::size_t indent = line.find_first_not_of(" \t\r");
    if (indent == std::string::npos || line[indent] == '#' || line[indent] == ';') continue;
    if (!parent.empty() && indent > parent_indent) {
      line.replace(0, indent, parent);
      continue;
    }
    const bool has_no_value = line.find('=') == line.find_last_not_of(" \t\r");
    parent =
        has_no_value ? line.substr(indent, line.find_first_of(" \t=", indent) - indent) + "." : "";
    parent_indent = indent;
  }
  return text;
}

IniTree read_aws_file(const std::string& path) {
  IniTree tree;
  std::ifstream file(path);
  if (!file) {
    // A container often runs as a user who may not enter $HOME.
    std::error_code unknown;
    const std::string cause = last_error();
    if (!std::filesystem::exists(path, unknown)) return tree;
    throw StoreError(EACCES, fmt::format("cannot read {}: {}", path, cause));
  }
  std::istringstream text(with_nested_keys_named(file));
  try {
    read_ini(text, tree);
  } catch (const boost::property_tree::ini_parser_error& error) {
    throw StoreError(EINVAL, fmt::format("{}:{}: {}", path, error.line(), error.message()));
  }
  return tree;
}

void add_section(const IniTree& file, const std::string& section, Profile& profile) {
  const auto found = file.find(section);
  if (found == file.not_found()) return;
  for (const auto& [key, value] : found->second) profile.settings[key] = value.data();
}

}  // namespace

ProfileSource ProfileSource::from_environment() {
  return {variable("AWS_PROFILE"), aws_file("AWS_CONFIG_FILE", "config"),
          aws_file("AWS_SHARED_CREDENTIALS_FILE", "credentials")};
}

Profile read_profile(const ProfileSource& source) {
  Profile profile{source.name.empty() ? "default" : source.name};
  const IniTree config = read_aws_file(source.config_file);
  if (profile.name == "default") add_section(config, "default", profile);
  add_section(config, "profile " + profile.name, profile);
  add_section(config, "services " + profile["services"], profile);
  add_section(read_aws_file(source.credentials_file), profile.name, profile);
  if (profile.settings.empty() && profile.name != "default") {
    throw StoreError(EACCES,
                     fmt::format("the profile '{}' of $AWS_PROFILE is in neither {} nor {}",
                                 profile.name, source.config_file, source.credentials_file));
  }
  return profile;
}

}  // namespace understudy::engine
