// A real SeaweedFS for a test, behind a proxy that injects faults. For example:
//
//   struct Fixture { TestStore& store = TestStore::shared(); };
//   BOOST_FIXTURE_TEST_SUITE(name, Fixture, *boost::unit_test::fixture<SkipWithoutStore>())
//   ...
//   const std::string folder = store.new_folder();           // s3://bucket/1
//   S3Client().put(folder + "/in.txt", "1 2\n");             // this process is set up for the
//   store store.proxy().inject({.kind = StoreFault::Kind::kDropReply, .method = "PUT"});
//   shell(store.environment() + " understudy run ...");      // its children inherit that, too
#pragma once

#include <sys/types.h>

#include <map>
#include <memory>
#include <string>

#include "base/files/descriptor.hpp"
#include "tests/storage/fault_proxy.hpp"
#include "tests/support/temporary_folder.hpp"

namespace understudy::testing {

/// Ends the program with status 77 if there is no `weed` on $PATH.
struct SkipWithoutStore {
  SkipWithoutStore();
};

class TestStore {
 public:
  static constexpr const char* kBucket = "bucket";
  static constexpr const char* kKeyId = "WRITERKEYID";
  static constexpr const char* kSecret = "secret/of+the/writer0123456789";
  /// These may only read and list.
  static constexpr const char* kReaderKeyId = "READERKEYID";
  static constexpr const char* kReaderSecret = "secret/of+the/reader0123456789";

  /// For other hosts: the store runs in a network namespace of the test's, and also listens there.
  struct Place {
    std::string prefix;   ///< Such as "nsenter --net=/proc/123/ns/net". It must exec the command.
    std::string address;  ///< Such as "10.7.0.100". The namespace must already have it.
  };

  /// Takes 16 idle seconds. Without a place, the store gets a network namespace of its own
  /// where that is permitted, and otherwise stays on loopback. It sets this process's AWS
  /// variables for the proxy, and ends when the calling thread does. Skips as SkipWithoutStore.
  explicit TestStore(const Place& place = {});
  TestStore(const TestStore&) = delete;
  TestStore& operator=(const TestStore&) = delete;
  ~TestStore();

  /// One for the whole program. Each call removes the faults, clears the log, and sets the
  /// variables again.
  static TestStore& shared();

  /// "s3://bucket/N", which has not been used.
  std::string new_folder();
  FaultProxy& proxy() { return *proxy_; }
  /// Another way to the store, with faults and a log of its own, for $AWS_ENDPOINT_URL.
  std::unique_ptr<FaultProxy> new_proxy() const;

  /// "NAME=VALUE ...", to precede a shell command, or to follow `env` or `export`. With a place,
  /// the endpoint is its address, and so the proxy is left out.
  std::string environment() const;
  /// Sets this process's variables, and unsets all others that start with AWS_.
  void set_variables() const;

 private:
  std::map<std::string, std::string> variables() const;
  void reserve_ports();
  void start(const Place& place);
  void make_bucket();
  void stop();

  TemporaryFolder folder_;
  engine::Descriptor reservation_;
  int first_port_ = 0;
  std::string direct_url_;
  pid_t server_ = 0;
  std::unique_ptr<FaultProxy> proxy_;
  int folders_ = 0;
};

}  // namespace understudy::testing
