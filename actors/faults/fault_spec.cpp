#include "actors/faults/fault_spec.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/words.hpp"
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
constexpr std::array<std::string_view, 5> kMoments{"", ".replay", ".barrier", ".publish",
                                                   ".checkpoint"};
constexpr std::string_view kCollective = ".collective-";
constexpr std::string_view kWhenHelp =
    "WHEN is N (a superstep), N.replay, N.publish, N.barrier, N.collective-K, "
    "N.collective-K.publish, N.checkpoint, load or finish";

bool parse_when(std::string_view when, FaultSpec& fault) {
  if (when == "load" || when == "finish") {
    fault.place.phase = when == "load" ? Phase::kLoad : Phase::kFinish;
    return true;
  }
  const std::size_t dot = std::min(when.find('.'), when.size());
  const auto superstep = number_in<std::uint64_t>(when.substr(0, dot));
  std::string_view rest = when.substr(dot);
  if (rest.starts_with(kCollective)) {
    rest.remove_prefix(kCollective.size());
    const std::size_t end = std::min(rest.find('.'), rest.size());
    fault.collective = number_in<std::uint64_t>(rest.substr(0, end));
    if (!fault.collective || (end != rest.size() && rest.substr(end) != ".publish")) return false;
    rest = end == rest.size() ? ".barrier" : ".publish";
  }
  const auto* moment = std::ranges::find(kMoments, rest);
  if (!superstep || moment == kMoments.end()) return false;
  fault.place = {Phase::kCompute, *superstep};
  fault.moment = static_cast<FaultSpec::Moment>(moment - kMoments.begin());
  return true;
}

}  // namespace

bool FaultSpec::needs_processes() const {
  return kind == Kind::kKill || kind == Kind::kFreeze || kind == Kind::kCrash ||
         kind == Kind::kHang || kind == Kind::kCutLinks || kind == Kind::kDeviceLost ||
         kind == Kind::kKillNode;
}

FaultSpec parse_fault(std::string_view text) {
  const auto refusal = [&](const std::string& why) {
    return InputError(fmt::format("--fault '{}': {}", text, why));
  };
  const std::size_t colon = text.find(':');
  const std::size_t at = text.find('@', colon);
  if (at == std::string_view::npos) throw refusal("use KIND:WORKER@WHEN, such as kill:1@7");

  const auto* kind = std::ranges::find(kKinds, text.substr(0, colon));
  if (kind == kKinds.end()) throw refusal(fmt::format("the kinds are {}", fmt::join(kKinds, ", ")));
  const auto worker = number_in<std::uint32_t>(text.substr(colon + 1, at - colon - 1));
  if (!worker) throw refusal("WORKER is the number of a worker, counted from 0");

  FaultSpec fault{static_cast<FaultSpec::Kind>(kind - kKinds.begin()), WorkerId(*worker)};
  if (!parse_when(text.substr(at + 1), fault)) throw refusal(std::string(kWhenHelp));
  return fault;
}

std::string to_string(const FaultSpec& fault) {
  std::string when = fault.place.phase == Phase::kLoad ? "load" : "finish";
  if (fault.place.phase == Phase::kCompute) {
    when = std::to_string(fault.place.superstep);
    if (fault.collective) when += fmt::format("{}{}", kCollective, *fault.collective);
    if (!fault.collective || fault.moment != FaultSpec::Moment::kBarrier) {
      when += kMoments.at(static_cast<std::size_t>(fault.moment));
    }
  }
  return fmt::format("{}:{}@{}", kKinds.at(static_cast<std::size_t>(fault.kind)),
                     fault.worker.value, when);
}

std::string fault_help() {
  return fmt::format("KIND is one of {}.\n{}.", fmt::join(kKinds, ", "), kWhenHelp);
}

}  // namespace understudy::engine
