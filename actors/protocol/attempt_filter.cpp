#include "actors/protocol/attempt_filter.hpp"

#include <utility>

namespace understudy::engine {
namespace {

Attempt addressee(const AttemptFilter::Item& item) {
  return std::visit([](const auto& message) { return message.to.attempt; }, item);
}

bool is_start(const AttemptFilter::Item& item) {
  const auto* command = std::get_if<WorkerCommand>(&item);
  return command != nullptr && std::holds_alternative<Start>(command->body);
}

}  // namespace

std::vector<AttemptFilter::Item> AttemptFilter::admit(Item item) {
  std::vector<Item> passed;
  const Attempt to = addressee(item);
  if (to == kAnyAttempt && attempt_ == Attempt()) return passed;
  if (!is_start(item)) {
    if (to == attempt_ || to == kAnyAttempt)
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
