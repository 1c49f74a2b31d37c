#include "persistence/stored_name.hpp"

#include <fmt/core.h>

#include <array>
#include <charconv>

namespace understudy::engine {
namespace {

constexpr std::string_view kSetAside = ".damaged";

std::string stem(const StoredName& name) {
  const std::string of_epoch = fmt::format("w{}-e{}.{}", name.worker.value, name.epoch.value >> 32U,
                                           name.epoch.value & 0xffff'ffffU);
  const std::string of_round =
      fmt::format("{}-a{}-r{}", of_epoch, name.attempt.value, name.round.value);
  switch (name.kind) {
    case FileKind::kSegment: return fmt::format("{}-s{}.log", of_round, name.number);
    case FileKind::kRelease1Log: return of_round + ".log";
    case FileKind::kCheckpoint: return of_round + ".checkpoint";
    case FileKind::kConstants: return of_round + ".constants";
    case FileKind::kNotes: return of_epoch + ".notes";
    case FileKind::kNotesDraft: return fmt::format("{}-{}.draft", of_epoch, name.number);
    case FileKind::kManifest: return fmt::format("m{}.manifest", name.number);
    case FileKind::kManifestDraft: return fmt::format("m{}.draft", name.number);
    case FileKind::kReplay: return "failed.replay";
    case FileKind::kRelease1Replay: return "failed.releases";
  }
  return {};
}

/// The first six runs of digits, or zeros.
std::array<std::uint64_t, 6> numbers_in(std::string_view text) {
  std::array<std::uint64_t, 6> numbers{};
  for (std::uint64_t& number : numbers) {
    const std::size_t start = text.find_first_of("0123456789");
    if (start == std::string_view::npos) break;
    const char* end = std::from_chars(&text[start], text.data() + text.size(), number).ptr;
    text.remove_prefix(end - text.data());
  }
  return numbers;
}

StoredName name_from(FileKind kind, const std::array<std::uint64_t, 6>& numbers) {
  if (kind == FileKind::kManifest || kind == FileKind::kManifestDraft) {
    return {.kind = kind, .number = numbers[0]};
  }
  StoredName name{.kind = kind,
                  .worker = WorkerId(static_cast<std::uint32_t>(numbers[0])),
                  .epoch = Epoch(numbers[1] << 32U | numbers[2])};
  if (kind == FileKind::kNotesDraft) {
    name.number = numbers[3];
  } else {
    name.attempt = Attempt(static_cast<std::uint32_t>(numbers[3]));
    name.round = Round(numbers[4]);
    name.number = numbers[5];
  }
  return name;
}

}  // namespace

std::string StoredName::text() const { return stem(*this).append(set_aside ? kSetAside : ""); }

std::optional<StoredName> StoredName::parse(const std::string& text) {
  using enum FileKind;
  const auto numbers = numbers_in(text);
  for (const FileKind kind : {kSegment, kCheckpoint, kConstants, kNotes, kNotesDraft, kManifest,
                              kManifestDraft, kReplay, kRelease1Log, kRelease1Replay}) {
    StoredName name = name_from(kind, numbers);
    name.set_aside = name.holds_states() && text.ends_with(kSetAside);
    if (name.text() == text) return name;
  }
  return std::nullopt;
}

std::vector<StoredName> list_stored(FileSystem& files, const std::filesystem::path& folder) {
  std::vector<StoredName> names;
  for (const std::string& text : files.list(folder)) {
    if (const auto name = StoredName::parse(text)) names.push_back(*name);
  }
  return names;
}

}  // namespace understudy::engine
