#include "runs/check/finding.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace understudy::engine {
namespace {

using Verdict = CheckResult::Verdict;

std::optional<Product> first_changed_product(const Trial& reference, const Trial& other) {
  const auto [ours, theirs] = std::ranges::mismatch(reference.products, other.products);
  std::optional<Product> first;
  if (ours != reference.products.end()) first = ours->first;
  if (theirs != other.products.end() && (!first || theirs->first < *first)) first = theirs->first;
  return first;
}

Difference located(const Divergence& at) {
  const std::string what = at.state.empty()
                               ? "produced other messages, aggregates or a different vote to halt"
                               : "had another value in the state '" + at.state + "'";
  return {at.superstep, at.worker,
          fmt::format("in {}superstep {}, worker {} {}", at.replay ? "a replay of " : "",
                      at.superstep, at.worker.value, what)};
}

// The first superstep for which some worker has left no trace.
std::uint64_t first_unfinished(const Trace& reference, const Trace& other) {
  const auto key = [](const RoundTrace& one) { return std::pair(one.superstep, one.worker); };
  std::set<std::pair<std::uint64_t, WorkerId>> done;
  for (const RoundTrace& round : other) done.insert(key(round));
  for (const RoundTrace& round : reference) {
    if (!done.contains(key(round))) return round.superstep;
  }
  return reference.back().superstep + 1;
}

CheckResult finding(Verdict verdict, const Difference& difference, std::string message) {
  CheckResult result{.verdict = verdict,
                     .superstep = static_cast<std::int64_t>(difference.superstep),
                     .message = std::move(message)};
  if (difference.worker) result.worker = static_cast<int>(difference.worker->value);
  return result;
}

const char* hint_for(const Crash& crash, bool killed) {
  if (!crash.checkpoint) {
    return "Look for something that outlives the job's instance, such as a static, a global or a "
           "file that it changes, and for a reload that does not rebuild what load built.";
  }
  if (killed) {
    return "Look for a member, a static or a global that outlives a superstep: declare it as a "
           "State or a Constant, or rebuild it in prepare. A save and load pair must cover all of "
           "its type.";
  }
  return "Look for a member that outlives a superstep: declare it as a State or a Constant, or "
         "rebuild it in prepare. A save and load pair must cover all of its type.";
}

}  // namespace

std::optional<Difference> find_difference(const Trial& reference, const Trial& other,
                                          const Comparison& comparison) {
  const bool failed = other.end.status != RunStatus::kSucceeded;
  const bool comparable = !failed && !comparison.recorded_calls_differ;
  const auto product = comparable ? first_changed_product(reference, other) : std::nullopt;
  if (!failed && !product && !comparison.visible) return std::nullopt;
  if (comparison.first && (!product || comparison.first->superstep <= product->superstep)) {
    return located(*comparison.first);
  }
  if (product && product->superstep != Product::kAtTheEnd) {
    return Difference{
        product->superstep,
        {},
        fmt::format("in superstep {}, {} differed", product->superstep, product->name)};
  }
  const std::uint64_t superstep = first_unfinished(reference.trace, other.trace);
  if (product)
    return Difference{superstep, {}, product->name + " differed, though no superstep did"};
  std::string error = other.end.error;
  if (error.ends_with('.')) error.pop_back();
  return Difference{superstep, {}, "the run failed: " + error};
}

CheckResult not_repeatable(const Difference& difference) {
  return finding(
      Verdict::kNotDeterministic, difference,
      fmt::format("The job is not deterministic. In another run without any fault, {}.\n"
                  "Look for a clock, an address, memory that is not initialised, a static that "
                  "earlier runs have changed, or random numbers that do not come from Random. Make "
                  "a call to the outside world through Step::record.",
                  difference.text));
}

CheckResult depends_on_threads(const Difference& difference, std::uint32_t threads,
                               std::uint32_t other_threads) {
  return finding(
      Verdict::kNotDeterministic, difference,
      fmt::format("The job is not deterministic. With --threads {} in place of {}, and without any "
                  "fault, {}.\nLook for a kernel that writes to what another element reads or "
                  "writes.",
                  other_threads, threads, difference.text));
}

CheckResult changed_by(const Crash& crash, Difference difference, bool killed) {
  if (!difference.worker) difference.worker = crash.worker;
  const std::string start = crash.checkpoint
                                ? fmt::format("the checkpoint of superstep {}", *crash.checkpoint)
                                : "the input";
  std::string place = describe(crash.place);
  if (crash.collective) place += fmt::format(", inside collective {},", *crash.collective);
  return finding(Verdict::kDiffersAfterCrash, difference,
                 fmt::format("A crash changes the job. Worker {} {} {} and restarted from {}.\n"
                             "Then, {}.\n{}",
                             crash.worker.value, killed ? "was killed" : "crashed", place, start,
                             difference.text, hint_for(crash, killed)));
}

}  // namespace understudy::engine
