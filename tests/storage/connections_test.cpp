// TLS, against the test server of OpenSSL.
#include <cstdio>

#include "tests/storage/in_a_bucket.hpp"

// NOLINTBEGIN(concurrency-mt-unsafe): the environment changes only between requests.
namespace understudy::testing {

BOOST_FIXTURE_TEST_SUITE(connections, InABucket)

BOOST_AUTO_TEST_CASE(a_certificate_must_be_trusted) {
  const TemporaryFolder keys;
  // The server ends after two connections.
  const std::string command =
      "cd '" + keys.path().native() +
      "' && mkdir bucket && printf served >bucket/key && openssl req -x509 -nodes "
      "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=test -addext "
      "subjectAltName=IP:127.0.0.1 -keyout key.pem -out ca.pem 2>/dev/null && exec timeout 60 "
      "openssl s_server -accept 127.0.0.1:0 -naccept 2 -cert ca.pem -key key.pem -WWW 2>/dev/null";
  const std::unique_ptr<FILE, int (*)(FILE*)> server(::popen(command.c_str(), "re"), ::pclose);
  std::array<char, 200> line{};
  while (!std::string_view(line.data()).starts_with("ACCEPT"))
    BOOST_TEST_REQUIRE((std::fgets(line.data(), line.size(), server.get()) != nullptr));
  const std::string port = std::to_string(std::stoi(std::strchr(line.data(), ':') + 1));
  ::setenv("AWS_ENDPOINT_URL", ("https://127.0.0.1:" + port).c_str(), 1);

  expect_failure(EACCES, "$AWS_CA_BUNDLE", [&] { s3.get("s3://bucket/key"); });
  ::setenv("AWS_CA_BUNDLE", (keys / "ca.pem").c_str(), 1);
  BOOST_TEST(s3.get("s3://bucket/key").value() == "served");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace understudy::testing
// NOLINTEND(concurrency-mt-unsafe)
