#include "cli/output/printer.hpp"

#include "base/background_writer.hpp"
#include "reports/text.hpp"

namespace understudy::engine {

void say(const std::string& line) {
  say_without_waiting(line);
  standard_error().drain();
}

void say_without_waiting(const std::string& line) {
  standard_error().write("understudy: " + harmless(line) + "\n");
}

}  // namespace understudy::engine
