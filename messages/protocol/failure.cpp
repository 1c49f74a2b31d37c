#include "messages/protocol/failure.hpp"

namespace understudy::engine {

std::string describe(Place place) {
  if (place.phase == Phase::kLoad) return "while loading";
  if (place.phase == Phase::kFinish) return "while writing the output";
  return "in superstep " + std::to_string(place.superstep);
}

}  // namespace understudy::engine
