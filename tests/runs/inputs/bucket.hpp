// What the tests of inputs in a bucket share.
#pragma once

#include <random>
#include <string>

#include "storage/s3/client.hpp"
#include "tests/storage/test_store.hpp"

namespace understudy::testing {

struct Bucket {
  /// Returns the object's URL.
  std::string put(const std::string& name, std::string_view bytes) const {
    engine::S3Client().put(url(name), bytes);
    return url(name);
  }
  std::string url(const std::string& name) const { return prefix + "/" + name; }

  TestStore& store = TestStore::shared();
  FaultProxy& proxy = store.proxy();
  std::string prefix = store.new_folder();
};

/// The bytes of objects that have been read through the proxy.
inline std::size_t fetched_bytes(const FaultProxy& proxy) {
  std::size_t bytes = 0;
  for (const SeenRequest& request : proxy.requests()) {
    if (request.method == "GET" && !request.has("list-type")) bytes += request.reply_bytes;
  }
  return bytes;
}

/// At least `bytes` of random edges, one to a line, between the vertices 1 to 1000.
inline std::string random_edges(std::size_t bytes, const std::string& before = "",
                                const std::string& between = " ", const std::string& end = "\n") {
  std::minstd_rand random(bytes);
  std::string text;
  while (text.size() < bytes) {
    text.append(before).append(std::to_string(1 + random() % 1000)).append(between);
    text.append(std::to_string(1 + random() % 1000)).append(end);
  }
  return text;
}

}  // namespace understudy::testing
