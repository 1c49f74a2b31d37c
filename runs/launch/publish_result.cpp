#include "runs/launch/publish_result.hpp"

#include "runs/inputs/bad_record_lists.hpp"
#include "runs/launch/fired_faults.hpp"
#include "runs/registry/cache.hpp"
#include "runs/registry/named_inputs.hpp"

namespace understudy::engine {
namespace {

RunEnd end_of_failure(const Failed& failed) {
  RunStatus status = RunStatus::kFailed;
  if (failed.kind == FailureKind::kBadInput) status = RunStatus::kRefused;
  if (is_of_device(failed.kind) || failed.kind == FailureKind::kNodeLost ||
      failed.kind == FailureKind::kLimitReached) {
    status = RunStatus::kUnavailable;
  }
  return {.status = status,
          .error = failed.message,
          .stack_trace = failed.stack_trace,
          .failure_kind = failed.kind};
}

std::string cache_key_of(const ResolvedRequest& resolved, const LockedRun& run) {
  return cache_key(resolved.request.job, resolved.job, run.stored.workers(),
                   resolved.devices.model);
}

// Adds what the registry keeps about the published files.
RunEnd with_delivery(RunEnd end, const Publisher::Delivered& delivered,
                     const LaunchContext& context, const ResolvedRequest& resolved,
                     const LockedRun& run, bool cacheable) {
  const auto& [request, job, devices, publisher] = resolved;
  for (const Event& event : delivered.events) context.events.happened(event);
  if (delivered.stopped) return {.status = RunStatus::kStopped};
  end.rows += delivered.rows;
  warn_of_unfired_faults(job.staging_folder, request.faults, context.events);
  for (const auto& [name, path] : publisher.files()) {
    end.stamps[name] = stamps_at(path);
    if (!request.name.empty()) end.output_digests[name] = digest_at(path);
  }
  for (const auto& [name, input] : job.files) {
    if (!input.content.digest.empty()) end.input_digests[digest_key(input)] = input.content.digest;
  }
  const auto bad = end.results.find("bad_records");
  const bool whole =
      end.status == RunStatus::kSucceeded && (bad == end.results.end() || bad->second == 0);
  if (whole && cacheable && publisher.made_only_files())
    end.cache_key = cache_key_of(resolved, run);
  return end;
}

}  // namespace

RunEnd publish_result(const LaunchContext& context, ResolvedRequest& resolved, LockedRun& run,
                      const Outcome& outcome, bool cacheable) {
  if (const auto* failed = std::get_if<Failed>(&outcome)) return end_of_failure(*failed);
  if (std::holds_alternative<Stopped>(outcome)) return {.status = RunStatus::kStopped};
  const auto& [outputs, dropped] = std::get<Succeeded>(outcome);
  RunEnd end{.status = dropped.empty() ? RunStatus::kSucceeded : RunStatus::kPartial,
             .dropped = dropped};
  for (const WorkerOutput& output : outputs) {
    end.results.insert(output.results.begin(), output.results.end());
    for (const auto& [name, count] : output.counts) end.counters[name] += count;
  }
  report_bad_lists(resolved.job, context.events, end);
  if (resolved.publisher.files().size() != resolved.job.results.size()) context.events.flush();
  const Publisher::Delivered delivered = resolved.publisher.publish(
      run.stored.store(), run.stored.folder(), outputs, context.stop_requested);
  return with_delivery(std::move(end), delivered, context, resolved, run, cacheable);
}

std::optional<RunEnd> publish_cached_result(const LaunchContext& context, ResolvedRequest& resolved,
                                            LockedRun& run) {
  if (!resolved.request.cache || run.options.recovery.keep_final) return std::nullopt;
  std::optional<RunEntry> earlier;
  try {
    complete_digests(resolved.job, context.stop_requested);
    earlier = find_cached(cache_key_of(resolved, run), resolved.publisher.files());
  } catch (const std::runtime_error& error) {
    context.events.warn(std::string("--cache cannot look for an earlier run: ") + error.what());
  }
  if (!earlier) return std::nullopt;
  resolved.publisher.remove_leftovers(run.stored.folder());
  const Publisher::Delivered delivered = resolved.publisher.publish_copies(
      context.files, run.stored.folder(), earlier->outputs, context.stop_requested);
  return with_delivery(end_of_cached(*earlier), delivered, context, resolved, run,
                       !run.stored.checkpoint());
}

}  // namespace understudy::engine
