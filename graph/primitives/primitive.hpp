// The base class of the graph primitives: their state, and the exchange between owners and ghosts.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "graph/device_graph.hpp"
#include "graph/graph.hpp"
#include "graph/primitives/value_channel.hpp"
#include "graph/stored_field.hpp"

namespace understudy::engine {

/// A known vertex is one with a source number: see partition.hpp. Those of other workers are this
/// worker's ghosts. Two workers name a ghost by its place among the owner's exports to the other.
class Primitive : public detail::Member {
 public:
  Primitive(GraphActor* job, const std::string& name) : Member(job, name), graph_(Graph::of(job)) {}

  /// Gives the declared state its first values, once the graph is loaded.
  virtual void allocate() = 0;

 protected:
  template <class Field>
  void declare(const std::string& part, Field& field) {
    states_.push_back(std::make_unique<StoredField<Field>>(&job(), name() + " " + part, field));
  }

  /// Throws unless `held`, saying that the job's `needs()` must ask for `what`.
  void require(bool held, const std::string& what) const {
    if (!held)
      throw FatalError("'" + name() + "' works only if the job's needs() asks for " + what);
  }

  const Partition& partition() const { return graph_->partition(); }
  std::uint32_t known_count() const {
    return static_cast<std::uint32_t>(partition().sources.items.size());
  }
  std::uint32_t own_count() const { return static_cast<std::uint32_t>(partition().ids.size()); }
  /// The source number of a worker's first known vertex.
  std::uint32_t first_of(int worker) const {
    return static_cast<std::uint32_t>(partition().sources.offsets[worker]);
  }
  std::uint32_t first_own() const { return first_of(job().worker()); }

  DeviceGraph device_graph() const {
    return {out_rows_for_kernels(partition()), first_own(), own_count(), known_count(),
            partition().outgoing().items.size()};
  }

  template <class T>
  View<const T> own_part(const Array<T>& known) const {
    return {known.data() + first_own(), own_count()};
  }

  template <class Visit>
  void for_each_peer(const Visit& visit) const {
    for (int peer = 0; peer < job().workers(); ++peer) {
      if (peer != job().worker()) visit(peer);
    }
  }

  /// Sends `value(number)` to the owner of each ghost for which `chosen(number)` holds.
  template <class T, class Chosen, class Value>
  void send_to_owners(ValueChannel& channel, const Chosen& chosen, const Value& value) const {
    for_each_peer([&](int peer) {
      const std::uint32_t first = first_of(peer);
      const std::uint32_t all = first_of(peer + 1) - first;
      const auto places = places_where(all, [&](auto place) { return chosen(first + place); });
      channel.send<T>(peer, all, places, [&](std::uint32_t place) { return value(first + place); });
    });
  }

  /// The same for ghosts that a device has chosen. A dense run gives the others `harmless(number)`.
  template <class T, class Harmless>
  void send_to_owners(ValueChannel& channel, GhostValues<T> ghosts,
                      const Harmless& harmless) const {
    auto next = ghosts.numbers.begin();
    for_each_peer([&](int peer) {
      const std::uint32_t first = first_of(peer);
      const std::span places(next,
                             std::lower_bound(next, ghosts.numbers.end(), first_of(peer + 1)));
      for (std::uint32_t& number : places) number -= first;
      const auto end = next + std::ssize(places);
      channel.send<T>(peer, first_of(peer + 1) - first, places, [&](std::uint32_t place) {
        if (next == end || *next != place) return harmless(first + place);
        return ghosts.values[next++ - ghosts.numbers.begin()];
      });
    });
  }

  /// Calls `take(vertex, value)` for what `send_to_owners` has sent here.
  template <class T, class Take>
  void receive_as_owner(const ValueChannel& channel, const Take& take) const {
    for (const ReceivedBatch& batch : channel.received()) {
      const std::span<const std::uint32_t> exports = partition().exports[batch.sender];
      read_values<T>(batch, [&](std::uint32_t place, T value) { take(exports[place], value); });
    }
  }

  /// Sends the values of the own vertices for which `chosen(vertex)` holds to their ghosts.
  template <class T, class Chosen>
  void send_to_ghosts(ValueChannel& channel, const Array<T>& known, const Chosen& chosen) const {
    for_each_peer([&, own = own_part(known)](int peer) {
      const std::span<const std::uint32_t> exports = partition().exports[peer];
      const auto places = places_where(exports.size(), [&](auto i) { return chosen(exports[i]); });
      channel.send<T>(peer, exports.size(), places, [&](auto i) { return own[exports[i]]; });
    });
  }

  template <class T>
  void receive_as_ghosts(const ValueChannel& channel, Array<T>& known) const {
    for (const ReceivedBatch& batch : channel.received()) {
      T* ghosts = known.data() + first_of(batch.sender);
      read_values<T>(batch, [&](std::uint32_t place, T value) { ghosts[place] = value; });
    }
  }

 private:
  const Graph* graph_;
  std::vector<std::unique_ptr<detail::StateBase>> states_;
};

}  // namespace understudy::engine
