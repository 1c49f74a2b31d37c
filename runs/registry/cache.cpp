#include "runs/registry/cache.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/checksum.hpp"
#include "base/words.hpp"
#include "runs/inputs/input_hasher.hpp"
#include "runs/launch/identity.hpp"
#include "runs/registry/named_inputs.hpp"
#include "storage/url.hpp"

namespace understudy::engine {
namespace {

template <class Number>
std::map<std::string, Number> numbers_of(const RunEntry::Texts& texts) {
  std::map<std::string, Number> numbers;
  for (const auto& [name, text] : texts) numbers[name] = number_in<Number>(text).value_or(0);
  return numbers;
}

}  // namespace

std::string cache_key(const detail::JobType& type, const JobDescription& job, std::uint32_t workers,
                      const std::string& device_model) {
  Identity facts = identify(job, 0);
  for (const auto& [name, input] : job.files) {
    if (input.content.digest.empty()) return "";
    // A file's name can decide how it is read.
    facts["the files of '" + name + "'"] = input.content.digest + canonical_place(input.path);
  }
  facts["the type"] = type.type->name();
  facts["the libraries"] = library_builds();
  facts["the layout"] = fmt::format("{} {}", workers, device_model);
  for (const auto& [name, shape] : job.results) {
    facts["the output '" + name + "'"] = fmt::format("{} {}{}", static_cast<int>(shape.format),
                                                     shape.top.value_or(0), shape.compression);
  }
  std::string text;
  for (const auto& [name, value] : facts) text += fmt::format("{}{}{}{}", name, '\0', value, '\0');
  return hexadecimal(fingerprint(std::as_bytes(std::span(text))));
}

std::string digest_key(const InputFiles& input) {
  const std::string text = canonical_place(input.path) + '\0' + input.content.stamp;
  return hexadecimal(fingerprint(std::as_bytes(std::span(text))));
}

void complete_digests(JobDescription& job, const std::function<bool()>& stop_requested) {
  for (auto& [name, input] : job.files) {
    std::string& digest = input.content.digest;
    if (digest.empty()) digest = Registry().input_digest(digest_key(input));
    if (digest.empty())
      digest = hash_files(input, input.content.stamp, hashing_threads(), stop_requested);
  }
}

std::optional<RunEntry> find_cached(const std::string& key,
                                    const std::map<std::string, std::string>& wanted) {
  if (key.empty()) return std::nullopt;
  for (const RunEntry& run : Registry().reusable(key)) {
    const bool whole = std::ranges::all_of(run.outputs, [&](const auto& output) {
      const auto& [name, path] = output;
      const std::string& stamp = run.stamps.at(name);
      const bool is_usable =
          is_url(path) ? !stamp.empty() && wanted.contains(name) && wanted.at(name) == path
                       : std::filesystem::is_regular_file(path);
      return is_usable && stamps_at(path) == stamp;
    });
    if (whole) return run;
  }
  return std::nullopt;
}

RunEnd end_of_cached(const RunEntry& earlier) {
  return {.status = RunStatus::kSucceeded,
          .rows = static_cast<std::uint64_t>(earlier.rows),
          .results = numbers_of<double>(earlier.results),
          .counters = numbers_of<std::int64_t>(earlier.counters),
          .supersteps = static_cast<std::uint64_t>(earlier.supersteps),
          .cached_from = earlier.cached_from.empty() ? earlier.id : earlier.cached_from};
}

}  // namespace understudy::engine
