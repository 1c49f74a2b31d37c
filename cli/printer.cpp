#include "cli/printer.hpp"

#include <cstdio>
#include <iostream>
#include <utility>

#include "reports/text.hpp"

namespace understudy::engine {

void say(const std::string& line) { std::cerr << "understudy: " + harmless(line) + "\n"; }

void Printer::print(const std::string& text) {
  constexpr std::size_t kMostWaitingBytes = std::size_t{16} << 20U;
  const std::scoped_lock lock(mutex_);
  if (waiting_.size() < kMostWaitingBytes) waiting_ += text;
  more_.notify_one();
}

void Printer::finish() { writer_ = {}; }

void Printer::write_until(const std::stop_token& ending) {
  std::unique_lock lock(mutex_);
  while (more_.wait(lock, ending, [this] { return !waiting_.empty(); })) {
    const std::string text = std::exchange(waiting_, {});
    lock.unlock();
    std::fputs(text.c_str(), stderr);
    lock.lock();
  }
}

}  // namespace understudy::engine
