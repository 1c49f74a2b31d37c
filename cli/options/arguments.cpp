#include "cli/options/arguments.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <iostream>
#include <set>

#include "understudy/errors.hpp"

namespace understudy::engine {
namespace {

constexpr std::size_t kHelpColumn = 34;

CLI::Option* declare(CLI::App& app, const Option& option) {
  try {
    CLI::Option* declared = option.value.empty()
                                ? app.add_flag(option.name)
                                : app.add_option(option.name)->type_name(option.value);
    if (option.name.starts_with('-')) declared->take_all()->group(option.group);
    return declared->description(option.help);
  } catch (const CLI::OptionAlreadyAdded&) {
    throw FatalError("the job declares " + option.name + ", which is an option of every job");
  } catch (const CLI::ConstructionError&) {
    throw FatalError("the job declares '" + option.name + "', which cannot be an option's name");
  }
}

}  // namespace

Arguments::Arguments(const CommandSyntax& command, std::span<const std::string> words) {
  CLI::App app(command.summary, command.name);
  app.footer(command.footer);
  app.get_formatter()->column_width(kHelpColumn);
  app.set_help_flag("-h,--help", "Show this help");
  std::map<std::string, const CLI::Option*> declared;
  std::set<std::string> job_parameters;
  for (const Option& option : command.options) {
    if (option.claim == Option::Claim::kParameter) job_parameters.insert(option.name);
  }
  for (const Option& option : command.options) {
    if (option.claim == Option::Claim::kYields && job_parameters.contains(option.name)) continue;
    declared[option.name] = declare(app, option);
  }
  try {
    app.parse(std::vector<std::string>(words.rbegin(), words.rend()));
  } catch (const CLI::CallForHelp&) {
    help_ = app.help();
  } catch (const CLI::ParseError& error) {
    throw InputError(std::string(error.what()) + "; see '" + command.name + " --help'");
  }
  for (const auto& [name, option] : declared) {
    if (!job_parameters.contains(name)) {
      given_[name] = option->results();
    } else if (!option->results().empty()) {
      parameters_[name.substr(2)] = option->results().back();
    }
  }
}

std::optional<Arguments> parse_or_help(const CommandSyntax& command,
                                       std::span<const std::string> words) {
  Arguments arguments(command, words);
  if (!arguments.help()) return arguments;
  std::cout << *arguments.help();
  return std::nullopt;
}

std::vector<std::string> Arguments::all(const std::string& name) const {
  return given_.contains(name) ? given_.at(name) : std::vector<std::string>();
}

std::optional<std::string> Arguments::last(const std::string& name) const {
  return all(name).empty() ? std::nullopt : std::optional(all(name).back());
}

bool Arguments::flag(const std::string& name) const {
  const std::string text = last(name).value_or("false");
  if (text != "true" && text != "false") {
    throw InputError(name + " needs true or false, not '" + text + "'");
  }
  return text == "true";
}

}  // namespace understudy::engine
