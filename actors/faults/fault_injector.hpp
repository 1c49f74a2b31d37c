// Triggers the faults that --fault requests, within one attempt of a worker.
#pragma once

#include <atomic>

#include "actors/runtime/worker_context.hpp"
#include "persistence/intercepted_file_system.hpp"

namespace understudy::engine {

class FaultInjector {
 public:
  FaultInjector(const WorkerContext& context, const RunStore& store, WorkerId worker);

  /// The run's store, with a disk that can fill up.
  const RunStore& store() const { return store_; }

  /// Triggers this moment's faults that have not fired yet. It may throw, or never return.
  void inject(Place place, FaultSpec::Moment moment,
              std::optional<std::uint64_t> collective = std::nullopt);

  void set_gpu(std::shared_ptr<Gpu> gpu) { gpu_ = std::move(gpu); }
  void before_checkpoint(std::uint64_t superstep) { checkpoint_superstep_ = superstep; }

 private:
  bool matches(const FaultSpec& fault, Place place, FaultSpec::Moment moment) const;
  bool has_no_target(const FaultSpec& fault) const;
  void trigger(const FaultSpec& fault);
  void corrupt_gpu_context() const;
  void before_call(InterceptedFileSystem::Call call, const FileSystem::Path& path);

  const WorkerContext* context_;
  WorkerId worker_;
  InterceptedFileSystem files_;
  RunStore store_;
  std::shared_ptr<Gpu> gpu_;
  std::atomic<bool> disk_full_ = false;
  std::atomic<std::uint64_t> checkpoint_superstep_ = 0;
};

}  // namespace understudy::engine
