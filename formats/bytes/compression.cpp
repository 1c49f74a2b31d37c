#include "formats/bytes/compression.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <memory>
#include <new>
#include <string>
#include <utility>

#include "formats/text/text_lines.hpp"
#include "understudy/errors.hpp"

namespace understudy::engine {
namespace {

constexpr auto kCompressions =
    std::to_array<std::pair<std::string_view, std::string_view>>({{".gz", "gzip"},
                                                                  {".bz2", "bzip2"},
                                                                  {".xz", "xz"},
                                                                  {".zst", "zstd"},
                                                                  {".zstd", "zstd"},
                                                                  {".lz4", "lz4"}});

// An exception must not pass through libarchive, so its output waits in a string.
la_ssize_t keep_output(archive* /*writer*/, void* waiting, const void* bytes, std::size_t size) {
  try {
    static_cast<std::string*>(waiting)->append(static_cast<const char*>(bytes), size);
    return static_cast<la_ssize_t>(size);
  } catch (const std::bad_alloc&) {
    return -1;
  }
}

}  // namespace

std::string_view compression_for(std::string_view path) {
  const std::string name = lower_case(path);
  for (const auto& [suffix, compression] : kCompressions) {
    if (name.ends_with(suffix)) return compression;
  }
  return "";
}

std::string_view without_compression_suffix(std::string_view path) {
  return compression_for(path).empty() ? path : path.substr(0, path.rfind('.'));
}

void compress(std::string_view compression, const std::function<void(const ByteSink&)>& write,
              const ByteSink& sink) {
  if (compression.empty()) return write(sink);
  std::string waiting;
  const std::unique_ptr<archive, decltype(&::archive_write_free)> writer(::archive_write_new(),
                                                                         ::archive_write_free);
  const std::unique_ptr<archive_entry, decltype(&::archive_entry_free)> entry(::archive_entry_new(),
                                                                              ::archive_entry_free);
  if (!writer || !entry) throw std::bad_alloc();
  const auto check = [&](la_ssize_t status) {
    if (status < 0) {
      const char* cause = ::archive_error_string(writer.get());
      throw FatalError("cannot compress the output with " + std::string(compression) + ": " +
                       (cause != nullptr ? cause : "there is no memory left"));
    }
    if (!waiting.empty()) sink(waiting);
    waiting.clear();
  };
  check(::archive_write_add_filter_by_name(writer.get(), std::string(compression).c_str()));
  if (compression == "gzip") check(::archive_write_set_options(writer.get(), "gzip:!timestamp"));
  check(::archive_write_set_format_raw(writer.get()));
  check(::archive_write_set_bytes_per_block(writer.get(), 0));  // No padding after the last block.
  check(::archive_write_open(writer.get(), &waiting, nullptr, keep_output, nullptr));
  ::archive_entry_set_filetype(entry.get(), AE_IFREG);
  check(::archive_write_header(writer.get(), entry.get()));
  write([&](std::string_view bytes) {
    if (!bytes.empty()) check(::archive_write_data(writer.get(), bytes.data(), bytes.size()));
  });
  check(::archive_write_close(writer.get()));
}

}  // namespace understudy::engine
