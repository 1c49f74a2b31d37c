#include "cli/whole_file.hpp"

#include <random>
#include <utility>

namespace understudy::engine {

bool write_whole(ResultTarget& target, const ResultTarget::Source& source,
                 const std::stop_token& stop) {
  struct Interrupted : std::exception {};
  // A run's result is read through once before any of it goes to a stream. These need no such
  // check.
  bool skips = target.is_stream();
  const auto once = [&](const ByteSink& sink) {
    if (std::exchange(skips, false)) return;
    source([&](std::string_view bytes) {
      if (stop.stop_requested()) throw Interrupted();
      sink(bytes);
    });
  };
  try {
    // In the place of a run directory, which only tells the drafts of different writers apart.
    target.prepare(real_file_system(), std::to_string(std::random_device()()), once);
    return target.publish(real_file_system(), [&] { return stop.stop_requested(); }) !=
           Publication::kStopped;
  } catch (const Interrupted&) {
    return false;
  }
}

}  // namespace understudy::engine
