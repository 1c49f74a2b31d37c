// Stores, data and kinds of damage for the tests of this folder.
#pragma once

#include <boost/test/unit_test.hpp>
#include <cstring>
#include <random>
#include <system_error>

#include "messages/protocol/batch.hpp"
#include "persistence/frame.hpp"
#include "persistence/intercepted_file_system.hpp"
#include "persistence/run_store.hpp"
#include "tests/persistence/memory_file_system.hpp"

namespace understudy::testing {

using namespace engine;
using Bytes = std::vector<std::byte>;
using Call = InterceptedFileSystem::Call;

constexpr WorkerId kWorker(3);
constexpr Epoch kEpoch = first_epoch(1);
constexpr Attempt kFirst(1);
constexpr Attempt kSecond(2);

/// A run directory in memory, whose calls pass through `before`.
struct MemoryRun {
  MemoryRun() { make_run_folders(store); }

  /// The only file in a folder.
  std::filesystem::path only(const std::filesystem::path& folder) {
    BOOST_REQUIRE_EQUAL(memory.list(folder).size(), 1U);
    return folder / memory.list(folder).front();
  }

  MemoryFileSystem memory;
  std::function<void(Call)> before = [](Call) {};
  InterceptedFileSystem files{memory, [this](Call call, const auto&) { before(call); }};
  RunStore store{&files, "/run", RunId(7)};
};

[[noreturn]] inline void fail_call() {
  throw std::system_error(std::make_error_code(std::errc::io_error));
}

/// Runs `scenario` in a new run once for each call that it makes, with that call failing.
template <class Scenario>
void with_each_call_failing(Scenario scenario) {
  for (int failing = 0;; ++failing) {
    MemoryRun run;
    int calls = 0;
    run.before = [&](Call) {
      if (calls++ == failing) fail_call();
    };
    BOOST_TEST_CONTEXT("call " << failing) { scenario(run); }
    if (calls > failing) continue;
    BOOST_CHECK_GT(failing, 0);
    return;
  }
}

/// Runs `check` for each truncation of `file`, and with each of its bits flipped.
template <class Check>
void with_each_damage(MemoryFileSystem& memory, const std::filesystem::path& file, Check check) {
  const Bytes whole = memory.bytes(file);
  const auto place = [&](const Bytes& bytes) {
    memory.remove(file);
    memory.open(file, FileSystem::Mode::kCreate);
    memory.bytes(file) = bytes;
  };
  for (std::size_t size = 0; size < whole.size(); ++size) {
    place(Bytes(whole.data(), whole.data() + size));
    check();
  }
  for (std::size_t bit = 0; bit < 8 * whole.size(); ++bit) {
    place(whole);
    memory.bytes(file)[bit / 8] ^= std::byte{1} << bit % 8;
    check();
  }
  place(whole);
}

/// Makes `file` what a build with the next format version would write.
inline void make_newer(Bytes& file) {
  FileHeader header;
  std::memcpy(&header, file.data(), sizeof header);
  ++header.version;
  header.check = header.expected_check();
  std::memcpy(file.data(), &header, sizeof header);
}

/// Whether an error names the file and both versions.
inline auto names_versions(const std::filesystem::path& file) {
  return [file](const NewerFormat& error) {
    const std::string text = error.what();
    return text.starts_with(file.string() + " has format version 3") &&
           text.find("version 2") != std::string::npos;
  };
}

/// Bytes that do not shrink.
inline Bytes noise(std::size_t size, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::vector<std::uint64_t> words(size / 8 + 1);
  for (std::uint64_t& word : words) word = random();
  const auto bytes = std::as_bytes(std::span(words)).first(size);
  return {bytes.begin(), bytes.end()};
}

inline Mailbox mailbox_of(const Bytes& bytes) {
  return {{WorkerId(1), {{2, Payload::copy_of(bytes)}}}};
}

}  // namespace understudy::testing
