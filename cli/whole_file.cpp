#include "cli/whole_file.hpp"

#include "messages/random_number.hpp"

namespace understudy::engine {

bool write_whole(ResultTarget& target, const ResultTarget::Source& source,
                 const std::stop_token& stop) {
  struct Interrupted : std::exception {};
  const auto stoppable = [&](const ByteSink& sink) {
    source([&](std::string_view bytes) {
      if (stop.stop_requested()) throw Interrupted();
      sink(bytes);
    });
  };
  try {
    // In the place of a run directory, which only tells the drafts of different writers apart.
    target.prepare(real_file_system(), std::to_string(random_number()), stoppable,
                   ResultTarget::Rehearse::kNo);
    return target.publish(real_file_system(), [&] { return stop.stop_requested(); }) !=
           Publication::kStopped;
  } catch (const Interrupted&) {
    return false;
  }
}

}  // namespace understudy::engine
