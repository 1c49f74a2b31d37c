#include "cli/output/whole_file.hpp"

#include "base/random_number.hpp"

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
    // The number stands in for a run directory, which only keeps different writers' drafts apart.
    target.prepare(real_file_system(), std::to_string(random_number()), stoppable,
                   ResultTarget::DryRun::kNo);
    return target.publish(real_file_system(), [&] { return stop.stop_requested(); }) !=
           Publication::kStopped;
  } catch (const Interrupted&) {
    return false;
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::operation_canceled) throw;
    return false;
  }
}

}  // namespace understudy::engine
