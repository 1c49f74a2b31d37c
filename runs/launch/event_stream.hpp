// A run's events as lines of JSON, from which all reports are made.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>

#include "runs/launch/request.hpp"
#include "supervision/core/events.hpp"

namespace understudy::engine {

struct RunStart {
  std::string job;
  TreeOptions options;
  std::filesystem::path folder;
  std::filesystem::path output;
  std::optional<std::uint64_t> resumed_from;
  std::string address;  ///< Where nodes join; empty on one host.
  std::string id;       ///< Empty if the run is not recorded.
  std::optional<std::uint64_t> expected_supersteps;
};

/// One thread at a time may use it. Text that is not UTF-8 gets U+FFFD for each stray byte.
class EventStream {
 public:
  /// Takes one object, without a line end. It must neither throw nor wait for a reader.
  using Sink = std::function<void(const std::string& line)>;

  /// `flush` waits, though not for long, until the lines so far have been written out.
  explicit EventStream(Sink sink, std::function<void()> flush = {})
      : sink_(std::move(sink)), flush_(std::move(flush)) {}

  void started(const RunStart& start);
  void happened(const Event& event);
  void ended(const RunEnd& end, const std::string& id = "");

  void warn(std::string text) { happened(event::Warning{std::move(text)}); }

  /// Keeps earlier events ahead of a result that goes to the same terminal or pipe.
  void flush() const {
    if (flush_) flush_();
  }

 private:
  using Clock = std::chrono::steady_clock;

  /// Superstep events are limited to this many per second, with bursts of the same size.
  static constexpr double kSuperstepsPerSecond = 100;

  bool may_show_superstep();
  void catch_up();
  void emit(const char* name, const nlohmann::ordered_json& fields);

  Sink sink_;
  std::function<void()> flush_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point last_superstep_ = start_;
  double allowance_ = kSuperstepsPerSecond;
  std::optional<std::uint64_t> held_superstep_;  ///< The newest, if the limit suppressed it.
};

}  // namespace understudy::engine
