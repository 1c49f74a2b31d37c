#include "cli/output/run_texts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "formats/writers/aligned.hpp"
#include "reports/text.hpp"
#include "runs/directory/stored_command.hpp"
#include "runs/registry/run_lookup.hpp"
#include "understudy/errors.hpp"

namespace understudy::engine {
namespace {

using Json = nlohmann::ordered_json;

Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }
Json or_null(double time) { return time == 0 ? Json() : Json(time); }

// "inf" and "nan" stay text.
Json numbers_of(const RunEntry::Texts& texts) {
  Json numbers = Json::object();
  for (const auto& [name, text] : texts)
    numbers[name] = Json::accept(text) ? Json::parse(text) : Json(text);
  return numbers;
}

Json json_of(const LaunchEntry& launch) {
  return {{"state", launch.state},
          {"failure_class", or_null(launch.failure_class)},
          {"message", or_null(launch.message)},
          {"started", launch.started},
          {"ended", or_null(launch.ended)},
          {"attempts", launch.attempts},
          {"host", launch.host},
          {"pid", launch.pid},
          {"build", or_null(launch.build)}};
}

std::string command_text(const StoredCommand& command) {
  if (command.job.empty()) return "";
  std::vector<std::string> words{std::filesystem::path(command.program).filename(), "run",
                                 command.job};
  words.insert(words.end(), command.words.begin(), command.words.end());
  return shell_command(words);
}

std::string listed(const RunEntry::Texts& texts) {
  std::vector<std::string> items;
  for (const auto& [name, text] : texts)
    items.push_back(name.empty() ? text : fmt::format("{} {}", name, text));
  return fmt::to_string(fmt::join(items, ", "));
}

}  // namespace

Option run_option() { return {"RUN", "RUN", "A run's id (or a prefix of it), name or directory"}; }
Option json_option() { return {"--json", "", "Print JSON instead of text"}; }

std::string given_run(const Arguments& arguments, const std::string& command) {
  if (const auto run = arguments.last("RUN")) return *run;
  throw InputError("name a run after '" + command + "'");
}

RunEntry run_to_show(const Arguments& arguments) {
  const std::optional<std::string> named = arguments.last("RUN");
  return named ? find_run(*named) : newest_run();
}

Json json_of(const RunEntry& run) {
  const StoredCommand command = decode_command(run.command);
  const LaunchEntry& last = run.launches.back();
  const KeptFiles kept = kept_by(run).value_or(KeptFiles());
  Json launches = Json::array();
  for (const LaunchEntry& launch : run.launches) launches.push_back(json_of(launch));
  return {{"id", run.id},
          {"name", or_null(run.name)},
          {"job", run.job},
          {"state", last.state},
          {"failure_class", or_null(last.failure_class)},
          {"message", or_null(last.message)},
          {"started", run.launches.front().started},
          {"ended", or_null(last.ended)},
          {"program", or_null(command.program)},
          {"build", or_null(last.build)},
          {"folder", or_null(command.folder)},
          {"words", command.words},
          {"parameters", run.parameters},
          {"inputs", run.inputs},
          {"fingerprints", run.fingerprints},
          {"outputs", run.outputs},
          {"run_dir", or_null(run.run_dir)},
          {"checkpoint", kept.checkpoint ? Json(*kept.checkpoint) : Json()},
          {"kept_bytes", kept.bytes},
          {"cached_from", or_null(run.cached_from)},
          {"supersteps", run.supersteps},
          {"rows", run.rows},
          {"result", numbers_of(run.results)},
          {"counters", numbers_of(run.counters)},
          {"launches", launches}};
}

std::string json_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::vector<std::pair<std::string, std::string>> facts_of(const RunEntry& run) {
  const StoredCommand command = decode_command(run.command);
  const LaunchEntry& last = run.launches.back();
  const auto unless_zero = [](auto number, const std::string& text) {
    return number == 0 ? "" : text;
  };
  std::vector<std::pair<std::string, std::string>> facts{
      {"run", run.id},
      {"name", run.name},
      {"job", run.job},
      {"state", last.state + (last.failure_class.empty() ? "" : " (" + last.failure_class + ")")},
      {"message", last.message},
      {"started", unless_zero(last.started, time_text(run.launches.front().started) + " on " +
                                                run.launches.front().host)},
      {"resumed", unless_zero(run.launches.size() - 1,
                              fmt::format("{}, last at {} on {}",
                                          count_text(run.launches.size() - 1, "time", "times"),
                                          time_text(last.started), last.host))},
      {"time", unless_zero(seconds_of(run), duration_text(seconds_of(run)))},
      {"supersteps", unless_zero(run.supersteps, std::to_string(run.supersteps))},
      {"command", command_text(command)},
      {"folder", command.folder},
      {"build", last.build},
      {"parameters", listed(run.parameters)},
      {"inputs", listed(run.inputs)},
      {"outputs", listed(run.outputs)},
      {"reused from", run.cached_from},
      {"result", listed(run.results)},
      {"counters", listed(run.counters)},
      {"directory", run.run_dir},
      {"kept", kept_text(run)}};
  std::erase_if(facts, [](const auto& fact) { return fact.second.empty(); });
  return facts;
}

std::string kept_text(const RunEntry& run) {
  const std::optional<KeptFiles> kept = kept_by(run);
  if (!kept) return "";
  return bytes_text(static_cast<double>(kept->bytes)) +
         (kept->checkpoint ? fmt::format(", superstep {}", *kept->checkpoint) : ", no checkpoint");
}

double seconds_of(const RunEntry& run) {
  double seconds = 0;
  for (const LaunchEntry& launch : run.launches) {
    const double ended = launch.state == "running" ? seconds_since_1970() : launch.ended;
    seconds += std::max(0.0, ended - launch.started);
  }
  return seconds;
}

std::string table_text(std::vector<std::vector<std::string>> rows) {
  for (auto& row : rows) {
    for (std::string& cell : row) {
      cell = harmless(cell);
      std::ranges::replace(cell, '\n', ' ');
    }
  }
  return aligned(rows);
}

}  // namespace understudy::engine
