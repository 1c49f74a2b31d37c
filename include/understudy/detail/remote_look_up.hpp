// Asks other workers for the values of some keys.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "understudy/detail/key_index.hpp"
#include "understudy/step.hpp"

namespace understudy::detail {

/// Returns `answer(key)` for each key, as its `owner(key)` computes it. A key crosses only once.
template <class T, class Key, class Owner, class Answer>
std::vector<T> remote_look_up(Step& step, std::span<const Key> keys, const Owner& owner,
                              const Answer& answer) {
  const int self = StepAccess::worker(step);
  std::vector<T> values(keys.size());
  KeyIndex remote;
  std::vector<std::uint32_t> numbers(keys.size(), KeyIndex::kAbsent);
  for (std::size_t at = 0; at < keys.size(); ++at) {
    if (owner(keys[at]) == self) {
      values[at] = answer(keys[at]);
    } else {
      numbers[at] = remote.insert(keys[at]);
    }
  }

  std::vector<std::vector<Key>> questions(StepAccess::workers(step));
  std::vector<std::vector<std::uint32_t>> asked(questions.size());
  for (std::uint32_t number = 0; number < remote.keys().size(); ++number) {
    const auto key = static_cast<Key>(remote.keys()[number]);
    const int worker = owner(key);
    questions[worker].push_back(key);
    asked[worker].push_back(number);
  }
  std::vector<std::vector<T>> answers(questions.size());
  step.all_to_all(questions, [&](int sender, std::span<const Key> run) {
    for (const Key key : run) answers[sender].push_back(answer(key));
  });
  std::vector<T> by_number(remote.keys().size());
  std::vector<std::size_t> taken(questions.size());
  step.all_to_all(answers, [&](int sender, std::span<const T> run) {
    for (const T& value : run) by_number[asked[sender][taken[sender]++]] = value;
  });

  for (std::size_t at = 0; at < keys.size(); ++at) {
    if (numbers[at] != KeyIndex::kAbsent) values[at] = by_number[numbers[at]];
  }
  return values;
}

}  // namespace understudy::detail
