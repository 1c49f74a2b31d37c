// Carries out the drills of one attempt.
#pragma once

#include <atomic>

#include "actors/worker_context.hpp"
#include "persistence/intercepted_file_system.hpp"

namespace understudy::engine {

class Saboteur {
 public:
  Saboteur(const WorkerContext& context, const RunStore& store, WorkerId worker, Epoch epoch);

  /// The run's store, with a disk that can fill up.
  const RunStore& store() const { return store_; }

  /// Whether a drill is set for this moment, spent or not.
  bool waits_for(Place place, Drill::Moment moment) const;

  /// Sets off the drills of this moment that are not spent. It may throw, or never return.
  void strike(Place place, Drill::Moment moment);

  /// The attempt runs on this GPU.
  void aim_at(std::shared_ptr<Gpu> gpu) { gpu_ = std::move(gpu); }

  /// The checkpoint of this superstep is about to be written.
  void before_checkpoint(std::uint64_t superstep) { checkpoint_superstep_ = superstep; }

 private:
  bool matches(const Drill& drill, Place place, Drill::Moment moment) const;
  bool has_no_target(const Drill& drill) const;
  void set_off(const Drill& drill);
  void ruin_context() const;
  void before_call(InterceptedFileSystem::Call call, const FileSystem::Path& path);

  const WorkerContext* context_;
  WorkerId worker_;
  Epoch epoch_;
  InterceptedFileSystem files_;
  RunStore store_;
  std::shared_ptr<Gpu> gpu_;
  std::atomic<bool> disk_full_ = false;
  std::atomic<std::uint64_t> checkpoint_superstep_ = 0;
};

}  // namespace understudy::engine
