#include "runs/directory/resumption.hpp"

#include <fmt/format.h>

#include "runs/directory/manifest_upgrade.hpp"
#include "runs/inputs/input_hasher.hpp"
#include "runs/inputs/staged_inputs.hpp"
#include "runs/launch/worker_layout.hpp"

namespace understudy::engine {
namespace {

std::string joined_texts(std::vector<std::string> texts, const char* between = "; ") {
  std::erase(texts, "");
  return fmt::to_string(fmt::join(texts, between));
}

// A parameter or option that only the rebuilt program has takes its default.
void add_new_defaults(Identity& stored, const Identity& now, const RunRequest& request) {
  for (const auto& [name, value] : now) {
    const bool given =
        request.parameters.contains(name.substr(2)) || request.reading.contains(name);
    if (name.starts_with("--") && !given) stored.emplace(name, value);
  }
}

Identity take_out(Identity& identity, const std::set<std::string>& names) {
  Identity taken;
  for (const std::string& name : names) taken.insert(identity.extract(name));
  return taken;
}

bool has_content(InputFiles& input, const InputContent& stored, const PlannedLaunch& launch) {
  std::string& digest = input.content.digest;
  // Only `resume` gets here without the file, and its workers fail if they come to need it.
  if (input.content.stamp == stored.stamp || is_gone(input)) {
    if (digest.empty()) digest = stored.digest;
    return true;
  }
  if (stored.digest.empty()) return false;
  if (digest.empty()) {
    digest = hash_files(input, input.content.stamp, hashing_threads(), launch.stop_requested);
  }
  if (launch.stop_requested()) throw StoppedBeforeStart();
  return digest == stored.digest;
}

std::string changed_inputs(const Manifest& stored, const PlannedLaunch& launch) {
  std::vector<std::string> changes;
  for (auto& [name, input] : launch.job.files) {
    const auto then = stored.inputs.find(name);
    if (then == stored.inputs.end() || has_content(input, then->second, launch)) continue;
    changes.push_back("the file " + changed_file(input, then->second.stamp, input.content.stamp) +
                      " has changed");
  }
  return joined_texts(changes);
}

}  // namespace

std::string Differences::obstacles() const {
  return joined_texts({settings, inputs, declarations});
}

std::string Differences::all() const {
  return joined_texts(
      {build ? std::string(kBuildFact) + " has changed" : "", changeable, obstacles()});
}

Differences compare(const Manifest& stored, const PlannedLaunch& launch) {
  const auto& [request, job, keys, pre_run, stop_requested] = launch;
  const Manifest manifest = upgraded(stored, job);
  Identity before = manifest.identity;
  Identity now = identify(job, tolerated_workers(request, manifest.workers));
  before["--workers"] = std::to_string(manifest.workers);
  now["--workers"] = std::to_string(request.workers.value_or(manifest.workers));

  Differences found{.build = take_out(before, {kBuildFact}) != take_out(now, {kBuildFact})};
  if (found.build) add_new_defaults(before, now, request);
  const Identity old_values = take_out(before, pre_run.changeable);
  const Identity new_values = take_out(now, pre_run.changeable);
  found.changeable = difference(old_values, new_values);
  for (const auto& [option, value] : new_values) {
    if (old_values.contains(option) && old_values.at(option) == value) continue;
    found.new_values.push_back(option + "=" + job.parameters.at(option.substr(2)));
  }
  std::set<std::string> pipes;
  for (const auto& [name, hash] : job.piped) pipes.insert(pipe_fact(name));
  const std::string piped = difference(take_out(before, pipes), take_out(now, pipes));
  found.settings = difference(before, now);
  if (before["the job"] != job.name) return found;
  found.inputs = joined_texts({piped, changed_inputs(manifest, launch)});
  found.declarations = incompatibility(manifest.declared, pre_run.declared);
  return found;
}

// `resume` repeats the stored command, so its settings can differ only because of a new build.
std::string advice_to_resume(const RunRequest& request, const std::string& run,
                             const Differences& differences) {
  if (!request.spell_command) return "";
  const bool needs_old_build =
      differences.build && !(differences.declarations.empty() && differences.settings.empty());
  std::vector<std::string> words{"resume", run};
  const bool takes_new_values = differences.allow_resume() && !request.run_folder.empty();
  if (takes_new_values) std::ranges::copy(differences.new_values, std::back_inserter(words));
  const std::string steps = joined_texts({differences.inputs.empty() ? "" : "restore its input",
                                          needs_old_build ? "use the build that started it" : ""},
                                         " and ");
  return fmt::format(". To resume it{}: {}", steps.empty() ? "" : ", " + steps,
                     request.spell_command(words));
}

}  // namespace understudy::engine
