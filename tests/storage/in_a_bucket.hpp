// What the tests of the bucket side share.
#pragma once

#include <boost/test/unit_test.hpp>
#include <cstring>
#include <random>

#include "storage/storage.hpp"
#include "tests/storage/test_store.hpp"

namespace understudy::testing {

using engine::ObjectInfo;
using engine::Seconds;
using Kind = StoreFault::Kind;
using Names = std::vector<std::string>;

inline constexpr std::size_t kMiB = std::size_t{1} << 20U;

inline std::string noise(std::size_t size) {
  std::string bytes(size + 8, '\0');
  std::mt19937_64 random(size);
  for (std::size_t at = 0; at < size; at += 8) {
    const std::uint64_t word = random();
    std::memcpy(&bytes[at], &word, 8);
  }
  bytes.resize(size);
  return bytes;
}

inline std::string error_body(const std::string& code) {
  return "<Error><Code>" + code + "</Code></Error>";
}

/// Checks that `action` fails with that code and text, and returns the whole message.
inline std::string expect_failure(int code, const std::string& text,
                                  const std::function<void()>& action) {
  try {
    action();
  } catch (const std::system_error& error) {
    std::string message = error.what();
    BOOST_TEST(error.code().value() == code, message);
    BOOST_TEST(message.find(text) != std::string::npos, message << " lacks " << text);
    return message;
  }
  BOOST_ERROR("no failure with " << text);
  return "";
}

struct InABucket {
  std::string read(const ObjectInfo& object, std::uint64_t offset, std::size_t count) const {
    std::string bytes(count, '\0');
    bytes.resize(s3.read(object, offset, std::as_writable_bytes(std::span(bytes))));
    return bytes;
  }

  std::size_t count_requests(const std::string& method, const std::string& target = "") const {
    return std::ranges::count_if(proxy.requests(), [&](const SeenRequest& request) {
      return request.method == method && request.has(target);
    });
  }

  Names unfinished_uploads() const {
    Names urls;
    s3.abort_uploads(folder + "/", [&](const std::string& found) {
      urls.push_back(found);
      return false;
    });
    return urls;
  }

  TestStore& store = TestStore::shared();
  FaultProxy& proxy = store.proxy();
  std::string folder = store.new_folder();
  std::string url = folder + "/object";
  engine::Storage files{{.patience = Seconds(30)}};
  const engine::S3Client& s3 = files.s3();
};

}  // namespace understudy::testing
