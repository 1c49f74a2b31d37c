#include "actors/protocol/record.hpp"

#include <algorithm>
#include <array>

#include "base/checksum.hpp"

namespace understudy::engine {
namespace {

static_assert(sizeof(RecordHead) + sizeof(double) == kCacheLine);
static_assert(std::has_unique_object_representations_v<Call>);

std::string name_of_type(const Call& call) {
  constexpr std::array kNames{"value", "signed integer", "unsigned integer", "float"};
  return std::to_string(call.value_bytes) + "-byte " +
         kNames.at(static_cast<std::size_t>(call.type));
}

std::string describe_call(const Call& call) {
  constexpr std::array kOperators{"", "sum", "min", "max", "its own operator"};
  const std::string number = std::to_string(call.number);
  switch (call.kind) {
    case Call::Kind::kAllReduce:
      return "called all_reduce (" + std::string(kOperators.at(static_cast<std::size_t>(call.op))) +
             ") on " + number + " " + name_of_type(call) + (call.number == 1 ? "" : "s");
    case Call::Kind::kAllGather: return "called all_gather on a " + name_of_type(call);
    case Call::Kind::kBroadcast:
      return "called broadcast on " +
             std::string(call.op == Call::Operator::kNone ? "a " : "an array of ") +
             name_of_type(call) + (call.op == Call::Operator::kNone ? "" : "s") + " from worker " +
             number;
    case Call::Kind::kAllToAll: return "called all_to_all on " + name_of_type(call) + "s";
    case Call::Kind::kSync: return "called sync()";
    case Call::Kind::kSyncPeers: return "called sync(peers)";
    case Call::Kind::kHalo:
      return "exchanged a halo of " + name_of_type(call) + "s in dimension " + number;
    default: return "ended the superstep";
  }
}

}  // namespace

BatchEntries Record::entries_for(WorkerId receiver) const {
  const std::span<const BatchEntry> all = entries();
  auto to_everyone = all.end();
  while (to_everyone != all.begin() && to_everyone[-1].to == BatchEntry::kEveryone) --to_everyone;
  const auto first =
      std::ranges::lower_bound(all.begin(), to_everyone, receiver.value, {}, &BatchEntry::to);
  auto last = first;
  while (last != to_everyone && last->to == receiver.value) ++last;
  BatchEntries found;
  std::ranges::merge(first, last, to_everyone, all.end(), std::back_inserter(found), {},
                     &BatchEntry::order, &BatchEntry::order);
  return found;
}

RecordDigest::RecordDigest(const Call& call, RoundFlags flags, std::span<const std::byte> value,
                           std::span<const int> peers)
    : sum_(checksum(std::as_bytes(std::span(&call, 1)),
                    (flags.halt ? 1U : 0U) + (flags.active ? 2U : 0U))) {
  sum_ = checksum(std::as_bytes(peers), checksum(value, sum_));
}

void RecordDigest::add(const BatchEntry& entry, std::span<const std::byte> bytes) {
  const std::array<std::uint64_t, 4> fields{entry.to, entry.order, entry.channel, checksum(bytes)};
  sum_ += checksum(std::as_bytes(std::span(fields)));
}

RoundHeader header_after(const RoundHeader& header, Round round, std::span<const Record> records) {
  auto contributions = std::make_shared<std::vector<std::string>>();
  contributions->reserve(records.size());
  bool continues = false;
  for (const Record& record : records) {
    contributions->emplace_back(reinterpret_cast<const char*>(record.value().data()),
                                record.value().size());
    continues = continues || !record.head().flags.halt || record.head().flags.active;
  }
  if (header.phase == Phase::kLoad) {
    const bool loaded = records.front().head().call.kind == Call::Kind::kEndOfLoad;
    return {round, loaded ? Phase::kCompute : Phase::kLoad, 0, std::move(contributions)};
  }
  return {round, continues ? Phase::kCompute : Phase::kFinish, header.superstep + 1,
          std::move(contributions)};
}

std::string describe_mismatch(std::uint64_t superstep, WorkerId worker, const Call& call,
                              WorkerId other, const Call& others) {
  if (call.kind <= Call::Kind::kEndOfLoad) {
    return "the job's workers did not call Loading::exchange equally often";
  }
  const std::string where = "in superstep " + std::to_string(superstep);
  if (call.kind <= Call::Kind::kRelay && others.kind <= Call::Kind::kRelay) {
    return where + " some workers added to an array aggregate, and others did not";
  }
  std::array<std::string, 2> parts{
      "worker " + std::to_string(worker.value) + " " + describe_call(call),
      "worker " + std::to_string(other.value) + " " + describe_call(others)};
  if (other < worker) std::swap(parts[0], parts[1]);
  return where + ", " + parts[0] + ", but " + parts[1] +
         ". All workers must make the same collective calls in the same order";
}

}  // namespace understudy::engine
