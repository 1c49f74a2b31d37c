#include "graph/load/load_note.hpp"

#include <algorithm>

#include "understudy/errors.hpp"

namespace understudy::engine {
namespace {

// A note is the counts and the rules, and then each of these arrays after its size.
template <class Part, class AnyRoom, class Visit>
void for_each_noted(Part& partition, AnyRoom& room, const Visit& visit) {
  visit(partition.cuts);
  visit(partition.first_ids);
  visit(partition.ids);
  visit(partition.id_texts.offsets);
  visit(partition.id_texts.items);
  visit(partition.out_degrees);
  visit(partition.exports.offsets);
  visit(partition.exports.items);
  visit(room.in);
  visit(room.out);
}

void need(bool enough) {
  if (!enough) throw FatalError("the data saved for reloading the graph is cut short");
}

}  // namespace

Array<std::byte> encode_note(const Partition& partition, const RowCapacity& room,
                             const GraphRules& rules) {
  std::size_t size = sizeof partition.counts + sizeof rules;
  for_each_noted(partition, room, [&](const auto& array) {
    size += sizeof(std::uint64_t) + std::span(array).size_bytes();
  });
  Array<std::byte> bytes(size);
  std::byte* next = bytes.data();
  const auto put = [&](auto items) { next = std::ranges::copy(std::as_bytes(items), next).out; };
  put(std::span(&partition.counts, 1));
  put(std::span(&rules, 1));
  for_each_noted(partition, room, [&](const auto& array) {
    const std::uint64_t count = array.size();
    put(std::span(&count, 1));
    put(std::span(array));
  });
  return bytes;
}

LoadNote decode_note(std::span<const std::byte> bytes) {
  const auto get = [&](auto items) {
    need(items.size_bytes() <= bytes.size());
    std::ranges::copy(bytes.first(items.size_bytes()), std::as_writable_bytes(items).begin());
    bytes = bytes.subspan(items.size_bytes());
  };
  LoadNote note;
  get(std::span(&note.partition.counts, 1));
  get(std::span(&note.rules, 1));
  for_each_noted(note.partition, note.room, [&]<class T>(Array<T>& array) {
    std::uint64_t count = 0;
    get(std::span(&count, 1));
    need(count <= bytes.size() / sizeof(T));
    array = Array<T>(count);
    get(std::span(array));
  });
  return note;
}

}  // namespace understudy::engine
