#include "actors/drill.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

#include "understudy/errors.hpp"

namespace understudy::engine {
namespace {

// In the order of the enumerations.
constexpr std::array<std::string_view, 15> kKinds{"kill",
                                                  "freeze",
                                                  "crash",
                                                  "hang",
                                                  "throw",
                                                  "fatal",
                                                  "oom",
                                                  "cut",
                                                  "full",
                                                  "damage-log",
                                                  "damage-checkpoint",
                                                  "kill-root",
                                                  "kill-node",
                                                  "device-lost",
                                                  "device-busy"};
constexpr std::array<std::string_view, 4> kMoments{"", ".replay", ".barrier", ".checkpoint"};

template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  Number number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional(number)
                                                                  : std::nullopt;
}

bool parse_when(std::string_view when, Drill& drill) {
  if (when == "load" || when == "finish") {
    drill.place.phase = when == "load" ? Phase::kLoad : Phase::kFinish;
    return true;
  }
  const std::size_t dot = std::min(when.find('.'), when.size());
  const auto superstep = parse_number<std::uint64_t>(when.substr(0, dot));
  const auto* moment = std::ranges::find(kMoments, when.substr(dot));
  if (!superstep || moment == kMoments.end()) return false;
  drill.place = {Phase::kCompute, *superstep};
  drill.moment = static_cast<Drill::Moment>(moment - kMoments.begin());
  return true;
}

}  // namespace

bool Drill::needs_processes() const {
  return kind == Kind::kKill || kind == Kind::kFreeze || kind == Kind::kCrash ||
         kind == Kind::kHang || kind == Kind::kCutLinks || kind == Kind::kDeviceLost ||
         kind == Kind::kKillNode;
}

Drill parse_drill(std::string_view text) {
  const auto refusal = [&](const std::string& why) {
    return InputError(fmt::format("--fault '{}': {}", text, why));
  };
  const std::size_t colon = text.find(':');
  const std::size_t at = text.find('@', colon);
  if (at == std::string_view::npos) throw refusal("write KIND:WORKER@SUPERSTEP, such as kill:1@7");

  const auto* kind = std::ranges::find(kKinds, text.substr(0, colon));
  if (kind == kKinds.end()) throw refusal(fmt::format("the kinds are {}", fmt::join(kKinds, ", ")));
  const auto worker = parse_number<std::uint32_t>(text.substr(colon + 1, at - colon - 1));
  if (!worker) throw refusal("the worker is a number, from 0");

  Drill drill{static_cast<Drill::Kind>(kind - kKinds.begin()), WorkerId(*worker)};
  if (!parse_when(text.substr(at + 1), drill)) {
    throw refusal(
        "after the @ comes N (a superstep), N.replay, N.barrier, N.checkpoint, load or finish");
  }
  return drill;
}

std::string to_string(const Drill& drill) {
  std::string when = drill.place.phase == Phase::kLoad ? "load" : "finish";
  if (drill.place.phase == Phase::kCompute) {
    when = fmt::format("{}{}", drill.place.superstep,
                       kMoments.at(static_cast<std::size_t>(drill.moment)));
  }
  return fmt::format("{}:{}@{}", kKinds.at(static_cast<std::size_t>(drill.kind)),
                     drill.worker.value, when);
}

std::string drill_help() {
  return fmt::format(
      "KIND is one of {}.\nWHEN is N (a superstep), N.replay, N.barrier, N.checkpoint, load or "
      "finish.",
      fmt::join(kKinds, ", "));
}

}  // namespace understudy::engine
