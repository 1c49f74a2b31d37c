// `Launch`: what a job may decide before its run starts.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "understudy/parameter.hpp"

namespace understudy {
namespace detail {

/// What a job has told its `Launch`.
struct Decisions {
  std::optional<std::string> skipped;
  std::int64_t expected_supersteps = 0;
};

struct LaunchAccess;

}  // namespace detail

/// Handed to `Job::before_run`, which can read the job's parameters and inputs as given.
///
///     void before_run(Launch& launch) override {
///       if (*low > *high) throw understudy::InputError("--low is above --high");
///       if (*steps == 0) launch.set(steps, *high - *low);
///     }
///
/// A run resumes, and is cached, by the values as they are after the hook.
class Launch {
 public:
  /// Gives every worker this value. One outside the parameter's range refuses the run.
  template <class T>
  void set(Parameter<T>& parameter, const typename detail::WithoutOptional<T>::Type& value) {
    static_cast<detail::ParameterBase&>(parameter).parse(detail::to_text(value));
  }

  /// Makes every worker read this file or folder instead.
  void set(Input& input, std::string path) {
    detail::InputSetup setup = input.setup();
    setup.name.clear();
    setup.unpacked += "-set";
    input.set_setup(std::move(setup));
    input.set_path(std::move(path));
  }

  /// Ends the run before any work, with exit status 0 and no output.
  void skip(std::string reason) { decisions_.skipped = std::move(reason); }

  /// Tells how many supersteps the run takes at most; 0 or less means unknown. The run then shows
  /// the time that is left, `--keep-final` knows when to checkpoint, and `resume` refuses a changed
  /// parameter with which the run would have ended before its checkpoint.
  void expect_supersteps(std::int64_t count) { decisions_.expected_supersteps = count; }

 private:
  friend struct detail::LaunchAccess;

  detail::Decisions decisions_;
};

namespace detail {

struct LaunchAccess {
  static const Decisions& decisions(const Launch& launch) { return launch.decisions_; }
};

}  // namespace detail
}  // namespace understudy
