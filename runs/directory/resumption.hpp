// Decides whether a launch may resume a stored run, and what to tell the user if it may not.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "persistence/manifest.hpp"
#include "runs/launch/identity.hpp"
#include "runs/launch/resolve.hpp"

namespace understudy::engine {

/// A launch, after the job's `before_run` has been called.
struct PlannedLaunch {
  const RunRequest& request;
  JobDescription& job;  ///< It keeps the digests that a comparison finds.
  const CommandKeys& keys;
  const PreRunResult& pre_run;
  std::function<bool()> stop_requested;
};

/// How a launch differs from a stored run. Each text is in words, and empty if nothing differs.
struct Differences {
  bool build = false;
  std::string changeable;    ///< Parameters that may differ on resume.
  std::string settings;      ///< The job, its other parameters, and options such as --workers.
  std::string inputs;        ///< Their content.
  std::string declarations;  ///< States, aggregates and channels that do not fit.
  /// The options that give the changeable parameters their new values.
  std::vector<std::string> new_values;

  bool allow_resume() const { return settings.empty() && inputs.empty() && declarations.empty(); }
  bool none() const { return allow_resume() && !build && changeable.empty(); }
  /// The differences that even `resume` refuses.
  std::string obstacles() const;
  std::string all() const;
};

/// It hashes an input only if its stamp differs. Throws StoppedBeforeStart.
Differences compare(const Manifest& stored, const PlannedLaunch& launch);

/// A sentence that ends in the command which resumes the stored `run`, given by its id or its
/// directory, with a full stop before it. It is empty for a program that has no commands.
std::string advice_to_resume(const RunRequest& request, const std::string& run,
                             const Differences& differences);

}  // namespace understudy::engine
