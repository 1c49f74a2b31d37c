// A file system in memory that knows what has been synced. One thread at a time may use it.
#pragma once

#include <map>
#include <random>

#include "base/files/file_system.hpp"

namespace understudy::testing {

class MemoryFileSystem : public engine::FileSystem {
 public:
  std::unique_ptr<engine::File> open(const Path& file, Mode mode) override;
  std::vector<std::string> list(const Path& folder) override;
  void make_folder(const Path& folder) override;
  void sync_folder(const Path& folder) override;
  void link(const Path& from, const Path& to) override;
  void rename(const Path& from, const Path& to) override;
  void remove(const Path& path) override;

  std::vector<std::byte>& bytes(const Path& file) { return find(file)->bytes; }
  std::uint64_t bytes_in(const Path& folder);

  /// What a reboot might find: each change of a name that was not synced is kept or lost by
  /// chance, and so are each file's unsynced writes.
  MemoryFileSystem after_power_cut(std::mt19937& random) const;

 private:
  struct Node {
    std::vector<std::byte> bytes;
    std::vector<std::byte> synced;
  };
  class OpenFile;
  using Names = std::map<Path, std::shared_ptr<Node>>;

  const std::shared_ptr<Node>& find(const Path& path) const;
  void add(const Path& path, std::shared_ptr<Node> node);

  Names names_{{"/", std::make_shared<Node>()}};
  Names synced_names_ = names_;
};

}  // namespace understudy::testing
