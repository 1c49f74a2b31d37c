// The memory for the logs of one host's workers. The node supervisor owns it, so that it outlives
// their processes.
#pragma once

#include <atomic>
#include <cstdint>
#include <list>
#include <mutex>
#include <optional>
#include <set>
#include <vector>

#include "actors/protocol/log_memory.hpp"
#include "actors/runtime/doorbell.hpp"
#include "base/files/descriptor.hpp"
#include "messages/protocol/segment_store.hpp"

namespace understudy::engine {

/// A segment is mapped when it is first used, and takes memory only where it is written.
class HostLog final : public LogMemory {
 public:
  static constexpr std::size_t kSegmentBytes = std::size_t{2} << 20U;

  enum class Reach : bool { kThisProcess, kOtherProcesses };

  HostLog(std::uint32_t workers, Reach reach);
  /// Maps the memory that another process has created.
  HostLog(std::uint32_t workers, Descriptor file);

  const Descriptor& file() const { return file_; }

  std::byte* segment(std::uint32_t slot) override;
  void expect_full(std::uint32_t slot) override;
  void release(std::uint32_t slot) override;
  [[noreturn]] void refuse_more() const override;

  /// It rings when the worker publishes a record.
  Doorbell& doorbell(WorkerId worker) { return doorbells_[worker.value]; }

  /// What all logs on this host may keep in memory between them.
  std::uint64_t budget_bytes() const;

  /// Writes what a replay could read, as far as the disk allows. No worker may be running.
  void save_to(SegmentStore& store);

 private:
  void lay_out(std::uint32_t workers, std::size_t slot_count);

  Descriptor file_;
  std::optional<Mapping> tables_;
  std::span<Doorbell> doorbells_;
  std::mutex mutex_;
  std::list<Mapping> mappings_;
  std::set<std::uint32_t> huge_;      ///< The slots for which a huge page has been asked.
  std::optional<Mapping> addresses_;  ///< Of each slot's segment in this process, or null.
};

}  // namespace understudy::engine
