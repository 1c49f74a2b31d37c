// Parses a command's arguments into the text given for each option, and formats its --help.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace understudy::engine {

struct Option {
  std::string name;   ///< "--workers", "-o", or "INPUT" for a positional argument.
  std::string value;  ///< What --help calls its value; empty for a flag, whose text is "true".
  std::string help;
  std::string group = "Options";
  /// A job's parameter overrides any option of the same name that is not `kReserved`, so a new
  /// built-in option cannot break a job.
  enum class Claim : std::uint8_t { kYields, kReserved, kParameter } claim = Claim::kYields;
};

struct CommandSyntax {
  std::string name;  ///< As typed, including the program's name.
  std::string summary;
  std::vector<Option> options;
  std::string footer;
};

/// The texts that were given for each option, in their order.
class Arguments {
 public:
  /// Throws InputError for an unknown option or a missing value, and FatalError if a parameter has
  /// the name of a reserved option.
  Arguments(const CommandSyntax& command, std::span<const std::string> words);

  /// The text of --help, if that was asked for. Nothing else has then been read.
  const std::optional<std::string>& help() const { return help_; }

  /// Empty for an option that this command does not have.
  std::vector<std::string> all(const std::string& name) const;
  std::optional<std::string> last(const std::string& name) const;
  bool flag(const std::string& name) const;

  /// Replaces what was given, unless this command does not have the option.
  void set(const std::string& name, std::vector<std::string> texts) {
    if (given_.contains(name)) given_[name] = std::move(texts);
  }

  /// The last text of each of the job's parameters that was given, by its name. The calls above do
  /// not see these.
  const std::map<std::string, std::string>& parameters() const { return parameters_; }

 private:
  std::map<std::string, std::string> parameters_;
  std::map<std::string, std::vector<std::string>> given_;
  std::optional<std::string> help_;
};

/// Prints the help and returns nothing if --help was requested.
std::optional<Arguments> parse_or_help(const CommandSyntax& command,
                                       std::span<const std::string> words);

}  // namespace understudy::engine
