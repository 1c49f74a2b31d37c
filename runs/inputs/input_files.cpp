#include "runs/inputs/input_files.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <sstream>

#include "base/files/paths.hpp"
#include "base/files/retrying_file.hpp"
#include "formats/bytes/part_files.hpp"
#include "runs/inputs/input_objects.hpp"
#include "storage/url.hpp"
#include "understudy/errors.hpp"

namespace understudy::engine {
namespace {

namespace fs = std::filesystem;

// These two are part of the stored format.
constexpr std::uint64_t kHashedBlockBytes = std::uint64_t{256} << 10U;
constexpr std::uint64_t kBlocksInRange = 32;

struct NamedFile {
  std::string name;  ///< Within the input. That of a single file is empty, so it may be renamed.
  std::string path;
};

std::vector<NamedFile> files_of(const InputFiles& input) {
  std::vector<NamedFile> files;
  try {
    for (const std::string& path : files_at(input.path)) {
      files.push_back({path.substr(input.path.size()), path});
    }
  } catch (const InputError&) {
    files = {{"", input.path}};  // Whoever reads such a folder reports what is wrong with it.
  }
  for (std::size_t place = 0; place < input.companions.size(); ++place) {
    files.push_back({fmt::format("companion {}", place), input.companions[place]});
  }
  return files;
}

std::string stamp_line(const NamedFile& file) {
  struct stat status {};
  if (::stat(file.path.c_str(), &status) != 0) return file.name + ": absent\n";
  return fmt::format("{}: {}, inode {}\n", file.name, stamp_of(status), status.st_ino);
}

/// A stretch of one file, which one thread hashes.
struct Range {
  const NamedFile* file;
  std::uint64_t begin;
  std::uint64_t end;
};

Fingerprint hash_range(const Range& range, std::vector<std::byte>& buffer) {
  const std::unique_ptr<File> file = open_with_retries(real_file_system(), range.file->path);
  std::vector<Fingerprint> blocks;
  for (std::uint64_t offset = range.begin; offset < range.end; offset += kHashedBlockBytes) {
    buffer.resize(std::min(kHashedBlockBytes, range.end - offset));
    blocks.push_back(fingerprint(std::span(buffer).first(file->read(offset, buffer))));
  }
  return fingerprint(std::as_bytes(std::span(blocks)));
}

// It reads and does not map, so that a file that shrinks raises no signal.
std::string hash_once(const InputFiles& input, std::uint32_t threads,
                      const std::function<bool()>& stop_requested) {
  constexpr std::uint64_t kRangeBytes = kHashedBlockBytes * kBlocksInRange;
  const std::vector<NamedFile> files = files_of(input);
  std::string summary;
  std::vector<Range> ranges;
  for (const NamedFile& file : files) {
    if (!fs::is_regular_file(file.path)) continue;
    const std::uint64_t size = fs::file_size(file.path);
    summary +=
        fmt::format("{}{}{}\n", file.name.substr(file.name.starts_with('/') ? 1 : 0), '\0', size);
    for (std::uint64_t begin = 0; begin < size; begin += kRangeBytes) {
      ranges.push_back({&file, begin, std::min(size, begin + kRangeBytes)});
    }
  }
  std::vector<Fingerprint> hashes(ranges.size());
  std::atomic<std::size_t> next = 0;
  const auto hash_ranges = [&] {
    std::vector<std::byte> buffer;
    for (std::size_t place = next++; place < ranges.size(); place = next++) {
      if (stop_requested && stop_requested()) throw_errno("", ECANCELED);
      hashes[place] = hash_range(ranges[place], buffer);
    }
  };
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 < std::min<std::size_t>(threads, ranges.size())) {
    helpers.push_back(std::async(hash_ranges));
  }
  hash_ranges();
  for (std::future<void>& helper : helpers) helper.get();
  summary.append(reinterpret_cast<const char*>(hashes.data()), hashes.size() * sizeof(Fingerprint));
  return hexadecimal(fingerprint(std::as_bytes(std::span(summary))));
}

}  // namespace

std::string canonical_place(const std::string& path) {
  return is_url(path) ? path : fs::weakly_canonical(path).native();
}

bool is_gone(const InputFiles& input) {
  if (is_url(input.path)) return decode_listing(input.content.stamp).parts.empty();
  std::error_code unreadable;
  return !fs::exists(input.path, unreadable);
}

std::string stamp_files(const InputFiles& input) {
  if (is_url(input.path)) return encode(list_input(input.path, input.companions));
  std::string stamp;
  refresh_status(input.path);
  for (const NamedFile& file : files_of(input)) {
    refresh_status(file.path);
    stamp += stamp_line(file);
  }
  return stamp;
}

std::string restamp_files(const InputFiles& input, const std::string& known) {
  std::string stamp;
  for (const NamedFile& file : files_of(input)) stamp += stamp_line(file);
  return stamp == known ? stamp : stamp_files(input);
}

std::string hash_files(const InputFiles& input, const std::string& stamp, std::uint32_t threads,
                       const std::function<bool()>& stop_requested) {
  if (is_url(input.path)) return digest_of_objects(decode_listing(stamp));
  try {
    std::string digest = hash_once(input, threads, stop_requested);
    const std::string after = stamp_files(input);
    if (after == stamp) return digest;
    const bool same =
        hash_once(input, threads, stop_requested) == digest && stamp_files(input) == after;
    return same ? digest : "";
  } catch (const std::system_error&) {
    return "";
  }
}

std::string changed_file(const InputFiles& input, const std::string& before,
                         const std::string& now) {
  if (is_url(input.path)) return changed_object(decode_listing(before), decode_listing(now));
  const std::string earlier = "\n" + without_changes_of_status(before);
  std::istringstream lines(without_changes_of_status(now));
  std::string line;
  for (const NamedFile& file : files_of(input)) {
    if (std::getline(lines, line) && earlier.find("\n" + line + "\n") == std::string::npos)
      return file.path;
  }
  return input.path;
}

std::string hexadecimal(Fingerprint hash) {
  return fmt::format("{:016x}{:016x}", hash.high, hash.low);
}

std::string without_changes_of_status(std::string stamps) {
  for (std::size_t at = 0; (at = stamps.find(", changed ", at)) != std::string::npos;) {
    stamps.erase(at, stamps.find('\n', at) - at);
  }
  return stamps;
}

}  // namespace understudy::engine
