#include "runs/output/publisher.hpp"

#include <fmt/core.h>

#include "base/files/mapped_file.hpp"
#include "base/words.hpp"
#include "formats/columns/parquet.hpp"
#include "formats/text/text_lines.hpp"
#include "runs/directory/part_names.hpp"

namespace understudy::engine {
namespace {

namespace fs = std::filesystem;

std::string output_label(const std::string& name) {
  return name.empty() ? "the result" : "the output '" + name + "'";
}

std::set<std::string> outputs_in(const Snapshot& snapshot) {
  std::set<std::string> names;
  for (const WorkerOutput& worker : snapshot.workers) {
    for (const Part& part : worker.parts) names.insert(part.output);
  }
  return names;
}

std::uint64_t guarded_cells(std::span<const WorkerOutput> workers,
                            const std::map<std::string, Joined>& outputs) {
  std::uint64_t cells = 0;
  for (const WorkerOutput& worker : workers) {
    if (worker.counts.contains(kGuardedCells)) cells += worker.counts.at(kGuardedCells);
  }
  for (const auto& [name, joined] : outputs) cells += joined.guarded_cells;
  return cells;
}

}  // namespace

Publisher::Publisher(const RunRequest& request, const JobDescription& job, S3Client s3)
    : job_(job), s3_(std::move(s3)) {
  add("", request.output);
  for (const auto& [name, path] : request.outputs) add(name, path);
}

void Publisher::fence(std::uint64_t generation, const std::function<void()>& require_run) {
  for (auto& [name, target] : targets_) target.set_fence({generation, require_run});
}

void Publisher::add(const std::string& name, const fs::path& path) {
  check_result_name(path);
  if (job_.results.at(name).format == ResultFormat::kParquet)
    check_parquet_writer(path.empty() ? "standard output" : path.native());
  const fs::path& place = targets_.try_emplace(name, path, job_, s3_).first->second.path();
  for (const auto& [other_name, other] : targets_) {
    if (other_name == name || place == "/dev/null") continue;
    if (other.path() == place || same_regular_file(place, other.path())) {
      throw InputError(fmt::format("{} and {} cannot both go to {}", output_label(other_name),
                                   output_label(name), targets_.at(name).name()));
    }
  }
}

std::map<std::string, std::string> Publisher::files() const {
  std::map<std::string, std::string> paths;
  for (const auto& [name, target] : targets_) {
    if (!target.is_stream()) paths[name] = target.path();
  }
  return paths;
}

std::map<std::string, Streamed> Publisher::streamed() const {
  std::map<std::string, Streamed> amounts;
  for (const auto& [name, target] : targets_) amounts[name] = target.streamed();
  return amounts;
}

void Publisher::remove_leftovers(const fs::path& run_folder) const {
  for (const auto& [name, target] : targets_) target.remove_leftover(run_folder);
}

fs::path Publisher::snapshot_path(const std::string& name, std::uint64_t superstep) const {
  fs::path path = snapshot_of(targets_.at(name).path(), superstep);
  bool taken = false;
  for (const auto& [input, stamp] : job_.stamps) taken = taken || same_regular_file(path, input);
  for (const auto& [other, target] : targets_) taken = taken || path == target.path();
  if (taken) throw FatalError("the run has another use for " + path.native());
  return path;
}

std::vector<Event> Publisher::publish_snapshots(const RunStore& store, const fs::path& run_folder,
                                                const Snapshot& snapshot) {
  if (!snapshot_error_.empty()) throw FatalError(snapshot_error_);
  made_snapshots_ = true;
  std::vector<Event> events;
  try {
    for (const std::string& name : outputs_in(snapshot)) {
      const ResultTarget& target = targets_.at(name);
      if (target.is_stream()) {
        if (!warned_.insert(name).second) continue;
        events.emplace_back(event::Warning{
            fmt::format("the snapshots of {} are dropped, since {} is not a regular file",
                        output_label(name), target.name())});
        continue;
      }
      const fs::path path = snapshot_path(name, snapshot.superstep);
      target.publish_beside(*store.files, run_folder, path, [&](const ByteSink& sink) {
        join_parts(store, snapshot.workers, name, job_.results.at(name), sink);
      });
      events.emplace_back(event::SnapshotPublished{snapshot.superstep, path});
    }
  } catch (const std::exception& error) {
    snapshot_error_ = fmt::format("the snapshot of superstep {} cannot be published: {}",
                                  snapshot.superstep, error.what());
    throw FatalError(snapshot_error_);
  }
  best_effort([&] { remove_parts(store, snapshot.superstep); });
  return events;
}

Publisher::Delivered Publisher::publish(const RunStore& store, const fs::path& run_folder,
                                        std::span<const WorkerOutput> workers,
                                        const std::function<bool()>& stop_requested) try {
  Delivered published;
  std::map<std::string, Joined> joined;
  for (auto& entry : targets_) {
    entry.second.prepare(*store.files, run_folder, [&, name = entry.first](const ByteSink& sink) {
      joined[name] = join_parts(store, workers, name, job_.results.at(name), sink);
    });
  }
  published.rows = joined.at("").rows;
  if (const std::uint64_t cells = guarded_cells(workers, joined); cells != 0) {
    published.events.emplace_back(event::Warning{fmt::format(
        "{} of CSV output got a leading ' so that a spreadsheet sees no formula; a .tsv, .json or "
        ".jsonl file has the exact text",
        count_text(cells, "cell", "cells"))});
  }
  deliver(*store.files, {}, stop_requested, published);
  return published;
} catch (const std::system_error& error) {
  if (error.code() != std::errc::operation_canceled) throw;
  return {.stopped = true};
}

Publisher::Delivered Publisher::publish_copies(FileSystem& files, const fs::path& run_folder,
                                               const std::map<std::string, std::string>& earlier,
                                               const std::function<bool()>& stop_requested) try {
  std::set<std::string> left;
  for (auto& [name, target] : targets_) {
    if (target.path() == earlier.at(name)) {
      left.insert(name);
      continue;
    }
    const auto file = std::make_shared<MappedFile>(earlier.at(name));
    target.prepare(files, run_folder, [file](const ByteSink& sink) { sink(file->text()); });
  }
  Delivered published;
  deliver(files, left, stop_requested, published);
  return published;
} catch (const std::system_error& error) {
  if (error.code() != std::errc::operation_canceled) throw;
  return {.stopped = true};
}

// The main output comes last, so that whoever sees it finds the others.
void Publisher::deliver(FileSystem& files, const std::set<std::string>& left,
                        const std::function<bool()>& stop_requested, Delivered& published) {
  for (auto entry = targets_.rbegin(); entry != targets_.rend() && !published.stopped; ++entry) {
    if (left.contains(entry->first)) continue;
    const Publication publication = entry->second.publish(files, stop_requested);
    published.stopped = publication == Publication::kStopped;
    if (publication == Publication::kReaderLeft) {
      published.events.emplace_back(
          event::Note{"the reader closed the output before the end of the result"});
    } else if (publication == Publication::kNotDurable) {
      published.events.emplace_back(event::Warning{
          "the output's folder could not be synced, so a power cut could undo the output"});
    }
  }
}

}  // namespace understudy::engine
