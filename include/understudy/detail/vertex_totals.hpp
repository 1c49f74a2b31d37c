// What the vertices of one task add to aggregates and counters. It is kept apart from the other
// tasks', so that the order of every sum is the order of the tasks and not of the threads.
#pragma once

#include <array>
#include <cstddef>
#include <cstring>
#include <vector>

namespace understudy::detail {

class VertexTotals {
 public:
  /// `target` has an `add(T)` that `Fold` matches.
  template <class Fold, class Target, class T>
  void add(const Target& target, T value) {
    for (Part& part : parts_) {
      if (part.target == &target) return part.set(Fold::combine(part.get<T>(), value));
    }
    // It is const only in `compute`, which keeps the vertices from calling its `add` at once.
    parts_.push_back({const_cast<Target*>(&target), [](const Part& part) {
                        static_cast<Target*>(part.target)->add(part.get<T>());
                      }});
    parts_.back().set(value);
  }

  void hand_over() {
    for (const Part& part : parts_) part.hand_over(part);
    parts_.clear();
  }

 private:
  struct Part {
    template <class T>
    T get() const {
      T value;
      std::memcpy(&value, bytes.data(), sizeof value);
      return value;
    }
    template <class T>
    void set(T value) {
      static_assert(sizeof value <= sizeof bytes);
      std::memcpy(bytes.data(), &value, sizeof value);
    }

    void* target;
    void (*hand_over)(const Part&);
    std::array<std::byte, 8> bytes{};
  };

  std::vector<Part> parts_;
};

}  // namespace understudy::detail
