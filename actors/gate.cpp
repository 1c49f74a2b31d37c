#include "actors/gate.hpp"

#include <utility>

namespace understudy::engine {
namespace {

Attempt addressee(const Gate::Item& item) {
  return std::visit([](const auto& message) { return message.to.attempt; }, item);
}

bool is_start(const Gate::Item& item) {
  const auto* order = std::get_if<Order>(&item);
  return order != nullptr && std::holds_alternative<Start>(order->body);
}

}  // namespace

std::vector<Gate::Item> Gate::admit(Item item) {
  std::vector<Item> passed;
  const Attempt to = addressee(item);
  if (!is_start(item)) {
    if (to == attempt_)
      passed.push_back(std::move(item));
    else if (to > attempt_)
      held_.push_back(std::move(item));
  } else if (to > attempt_) {
    attempt_ = to;
    passed.push_back(std::move(item));
    for (Item& waiting : std::exchange(held_, {})) {
      for (Item& next : admit(std::move(waiting))) passed.push_back(std::move(next));
    }
  }
  return passed;
}

}  // namespace understudy::engine
