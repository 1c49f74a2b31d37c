// The status line that a run keeps updating at the bottom of a terminal.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

namespace understudy::engine {

class LiveLine {
 public:
  struct Terminal {
    std::function<void(const std::string&)> write;
    std::function<std::size_t()> columns;
    bool colour = true;
  };

  explicit LiveLine(Terminal terminal) : terminal_(std::move(terminal)) {}

  void add(std::string_view event_line);

  /// Prints whole lines above the status line.
  void print(const std::string& lines) const;

 private:
  struct Moment {
    double elapsed = 0;
    std::uint64_t superstep = 0;
  };

  std::string describe(const nlohmann::ordered_json& sample);
  std::string pace(Moment now);
  void show(std::string text);
  std::string drawn() const;

  Terminal terminal_;
  std::string text_;
  std::deque<Moment> recent_;  ///< Of the last few supersteps or seconds.
  std::uint64_t expected_supersteps_ = 0;
  bool shares_terminal_ = false;  ///< The result may be written there too.
};

}  // namespace understudy::engine
