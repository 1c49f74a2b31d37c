#include "tests/persistence/memory_file_system.hpp"

#include <algorithm>
#include <system_error>

namespace understudy::testing {
namespace {

[[noreturn]] void fail(std::errc error, const std::filesystem::path& path) {
  throw std::system_error(std::make_error_code(error), path.string());
}

}  // namespace

class MemoryFileSystem::OpenFile final : public engine::File {
 public:
  explicit OpenFile(std::shared_ptr<Node> node) : node_(std::move(node)) {}

  std::uint64_t size() override { return node_->bytes.size(); }

  std::size_t read(std::uint64_t offset, std::span<std::byte> bytes) override {
    const auto rest = std::span(node_->bytes).subspan(std::min(offset, size()));
    const std::size_t count = std::min(rest.size(), bytes.size());
    std::ranges::copy(rest.first(count), bytes.begin());
    return count;
  }

  void write(std::uint64_t offset, std::span<const std::span<const std::byte>> pieces) override {
    for (const auto piece : pieces) {
      node_->bytes.resize(std::max(size(), offset + piece.size()));
      std::ranges::copy(piece, node_->bytes.data() + offset);
      offset += piece.size();
    }
  }

  void sync() override { node_->synced = node_->bytes; }
  void close() override {}

 private:
  std::shared_ptr<Node> node_;
};

std::unique_ptr<engine::File> MemoryFileSystem::open(const Path& file, Mode mode) {
  if (mode == Mode::kCreate) add(file, std::make_shared<Node>());
  return std::make_unique<OpenFile>(find(file));
}

std::vector<std::string> MemoryFileSystem::list(const Path& folder) {
  std::vector<std::string> names;
  for (const auto& [path, node] : names_) {
    if (path.parent_path() == folder) names.push_back(path.filename());
  }
  return names;
}

void MemoryFileSystem::make_folder(const Path& folder) {
  for (Path path = folder; !names_.contains(path); path = path.parent_path()) {
    names_[path] = std::make_shared<Node>();
  }
}

void MemoryFileSystem::sync_folder(const Path& folder) {
  const Path normal = folder.lexically_normal();
  find(normal);
  const auto inside = [&](const auto& entry) { return entry.first.parent_path() == normal; };
  std::erase_if(synced_names_, inside);
  for (const auto& entry : names_) {
    if (inside(entry)) synced_names_.insert(entry);
  }
}

void MemoryFileSystem::link(const Path& from, const Path& to) { add(to, find(from)); }

void MemoryFileSystem::rename(const Path& from, const Path& to) {
  names_[to] = find(from);
  names_.erase(from);
}

void MemoryFileSystem::remove(const Path& path) {
  if (!list(path).empty()) fail(std::errc::directory_not_empty, path);
  names_.erase(path);
}

std::uint64_t MemoryFileSystem::bytes_in(const Path& folder) {
  std::uint64_t total = 0;
  for (const std::string& name : list(folder)) total += bytes(folder / name).size();
  return total;
}

MemoryFileSystem MemoryFileSystem::after_power_cut(std::mt19937& random) const {
  Names either = names_;
  either.insert(synced_names_.begin(), synced_names_.end());
  MemoryFileSystem after;
  for (const auto& entry : either) {
    const Path& path = entry.first;
    const Names& names = random() % 2 == 0 ? names_ : synced_names_;
    if (!names.contains(path) || !after.names_.contains(path.parent_path())) continue;
    const Node& node = *names.at(path);
    const std::vector<std::byte>& kept = random() % 2 == 0 ? node.bytes : node.synced;
    after.names_[path] = std::make_shared<Node>(Node{kept, kept});
  }
  after.synced_names_ = after.names_;
  return after;
}

const std::shared_ptr<MemoryFileSystem::Node>& MemoryFileSystem::find(const Path& path) const {
  const auto found = names_.find(path);
  if (found == names_.end()) fail(std::errc::no_such_file_or_directory, path);
  return found->second;
}

void MemoryFileSystem::add(const Path& path, std::shared_ptr<Node> node) {
  find(path.parent_path());
  if (!names_.emplace(path, std::move(node)).second) fail(std::errc::file_exists, path);
}

}  // namespace understudy::testing
