// The lease that the root of a cluster renews in its run directory, to show that it is alive.
//
// A host that dies, freezes or is cut off keeps its lock on a shared file system, for minutes or
// forever. So another root may take the directory once the lease has stopped changing. The
// manifests make that safe for checkpoints, and the lease tells the old root to leave the rest
// alone.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <thread>

#include "base/files/private_files.hpp"
#include "supervision/core/options.hpp"

namespace understudy::engine {

/// What the root of a cluster puts in a run directory, beside its lease.
inline constexpr const char* kRunKeyName = "understudy.key";
inline constexpr const char* kAddressName = "understudy.address";

class Lease {
 public:
  /// It lapses `term` after its last renewal. `on_lost` is called on another thread, at most once.
  /// Throws std::system_error.
  Lease(const std::filesystem::path& folder, Seconds term, std::function<void()> on_lost);

  /// The text that identifies this lease.
  const std::string& mark() const { return mark_; }
  bool is_held() const { return file_.is_own(); }

  /// Whether this host sees that same lease in `folder`.
  static bool is_visible(const std::filesystem::path& folder, const std::string& mark);

  /// Whether the folder has a lease of another host, which is renewed while this call watches it.
  /// Some shared file systems keep each host's locks to that host.
  static bool is_renewed_elsewhere(const std::filesystem::path& folder);

  /// Watches the folder's lease until it is renewed or lapses. Returns whether it has lapsed and
  /// this call has removed it; false at once if there is none.
  static bool break_if_lapsed(const std::filesystem::path& folder);

  /// Removes what an earlier root has left, for the new holder of the folder's lock.
  static void clear(const std::filesystem::path& folder);

 private:
  void renew(std::uint64_t count) const;

  std::string mark_;
  PostedFile file_;
  std::jthread renewer_;
};

}  // namespace understudy::engine
