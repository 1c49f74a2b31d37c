// Where the credentials and the endpoint come from, and that no message shows a secret.
#include <iomanip>
#include <thread>

#include "storage/s3/endpoint.hpp"
#include "storage/s3/signature.hpp"
#include "tests/storage/in_a_bucket.hpp"

// NOLINTBEGIN(concurrency-mt-unsafe): the environment changes only between requests.
namespace understudy::testing {
namespace {

const std::string kWriterKeys = std::string("aws_access_key_id = ") + TestStore::kKeyId +
                                "\naws_secret_access_key = " + TestStore::kSecret + "\n";

void set(const char* name, const std::string& value) { ::setenv(name, value.c_str(), 1); }

struct WithProfiles : InABucket {
  void use_files(const std::string& config, const std::string& credentials = "") {
    const std::string number = std::to_string(++uses);
    set("AWS_ACCESS_KEY_ID", "");
    set("AWS_SECRET_ACCESS_KEY", "");
    set("AWS_CONFIG_FILE", home.write("config" + number, config));
    set("AWS_SHARED_CREDENTIALS_FILE", home.write("credentials" + number, credentials));
  }

  /// The process prints what `offer` has written.
  void use_process() {
    use_files("[default]\ncredential_process = cat '" + (home / "offer").native() + "'\n");
  }

  void offer(const char* key_id, const char* secret, std::time_t lifetime) const {
    // In a time zone that is two hours behind.
    const std::time_t expiry = std::time(nullptr) + lifetime - 7200;
    std::tm parts{};
    std::ostringstream text;
    text << R"({"Version": 1, "AccessKeyId": ")" << key_id << R"(", "SecretAccessKey": ")" << secret
         << R"(", "Expiration": ")" << std::put_time(::gmtime_r(&expiry, &parts), "%FT%T.25-02:00")
         << "\"}";
    rename(home.write("draft", text.str()), home / "offer");
  }

  bool last_signed_by(const std::string& key_id) const {
    return proxy.requests().back().headers.at("authorization").find(key_id) != std::string::npos;
  }

  TemporaryFolder home;
  int uses = 0;
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(credentials, WithProfiles)

BOOST_AUTO_TEST_CASE(the_signature_is_that_of_an_example_in_the_manual_of_s3) {
  engine::HttpHeaders headers{{"host", "examplebucket.s3.amazonaws.com"},
                              {"x-amz-content-sha256", engine::sha256_hex("")}};
  engine::sign({"GET", "/", engine::query_text({{"prefix", "J"}, {"max-keys", "2"}}), "us-east-1",
                1'369'353'600},
               {"EXAMPLE", "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY"}, headers);
  BOOST_TEST(headers.at("authorization")
                 .ends_with("=34b48302e7b5fa45bde8084f4b7868a86f0a534bc59db6670ed5711ef69dc6f7"));
}

BOOST_AUTO_TEST_CASE(the_store_checks_the_keys) {
  s3.put(url, "x");
  set("AWS_ACCESS_KEY_ID", TestStore::kReaderKeyId);
  expect_failure(EACCES, "does not accept the credentials", [&] { s3.head(url); });
  set("AWS_SECRET_ACCESS_KEY", TestStore::kReaderSecret);
  BOOST_TEST(s3.get(url).value() == "x");
  expect_failure(EACCES, "do not permit", [&] { s3.remove(url); });
}

BOOST_AUTO_TEST_CASE(a_profile_gives_the_keys_the_region_and_the_endpoint) {
  use_files(
      "# A comment\r\n[default]\nregion = wrong\n[profile my.work]\nregion=eu-north-1\r\n"
      "s3 =\n  region = nested\nservices = local\n[services local]\n"
      "sqs =\n  endpoint_url = wrong\ns3 =\n  endpoint_url = " +
          proxy.url() + "/\n",
      "[default]\naws_access_key_id = wrong\n[my.work]\n" + kWriterKeys);
  set("AWS_PROFILE", "my.work");
  set("AWS_ENDPOINT_URL", "");
  // No request may go to any other address.
  const engine::StoreEndpoint endpoint = engine::endpoint_of("bucket");
  BOOST_TEST_REQUIRE(endpoint.scheme + endpoint.host == proxy.url());
  s3.put(url, "x");
  BOOST_TEST(last_signed_by("/eu-north-1/"));
}

// This makes no request.
BOOST_AUTO_TEST_CASE(aws_is_addressed_by_virtual_hosts_and_other_stores_by_paths) {
  const auto address = [](const char* bucket) {
    const engine::StoreEndpoint endpoint = engine::endpoint_of(bucket);
    return endpoint.scheme + endpoint.host + endpoint.path;
  };
  set("AWS_ENDPOINT_URL", "");
  BOOST_TEST(address("data") == "https://data.s3.us-east-1.amazonaws.com");
  set("AWS_DEFAULT_REGION", "cn-north-1");
  BOOST_TEST(address("data") == "https://data.s3.cn-north-1.amazonaws.com.cn");
  set("AWS_REGION", "eu-west-1");
  BOOST_TEST(address("my.data") == "https://s3.eu-west-1.amazonaws.com/my.data");
  set("AWS_ENDPOINT_URL", "http://all.test");
  set("AWS_ENDPOINT_URL_S3", "https://store.test:9000/s3/");
  BOOST_TEST(address("data") == "https://store.test:9000/s3/data");
  for (const char* bad : {"store.test", "http://", "https://me:hunter2@store.test"}) {
    set("AWS_ENDPOINT_URL_S3", bad);
    const std::string message = expect_failure(EINVAL, "must have the form", [&] { address("a"); });
    BOOST_TEST(message.find("hunter2") == std::string::npos);
  }
}

BOOST_AUTO_TEST_CASE(an_unusable_profile_is_explained_without_a_request_or_a_secret) {
  const std::string process = "[default]\ncredential_process = ";
  for (const auto& [config, cause] : std::map<std::string, std::string>{
           {"", "there are no credentials"},
           {"[default]\nsso_session = work", "aws configure export-credentials"},
           {"[default]\nrole_arn = admin\n" + kWriterKeys, "aws configure export-credentials"},
           {"[default]\naws_secret_access_key = hunter2", "only one of"},
           {process + "echo hunter2; echo hunter2 >&2; exit 3", "status 3"},
           {process + "echo '{\"SecretAccessKey\": hunter2'", "did not print JSON"},
           {process + "true\nrole_arn = admin", "role_arn"},
           {process + "true", "did not print JSON"},
           {process + "yes hunter2", "did not end"}}) {
    use_files(config);
    const std::string message = expect_failure(EACCES, cause, [&] { s3.get(url); });
    BOOST_TEST(message.find("hunter2") == std::string::npos);
  }
  use_files("", "[default]\nhunter2");
  BOOST_TEST(expect_failure(EINVAL, ":2: ", [&] { s3.get(url); }).find("hunter2") ==
             std::string::npos);
  use_files("");
  set("AWS_PROFILE", "absent");
  expect_failure(EACCES, "'absent' of $AWS_PROFILE", [&] { s3.get(url); });
  BOOST_TEST(proxy.requests().empty());
}

BOOST_AUTO_TEST_CASE(credentials_are_renewed_before_they_expire) {
  use_process();
  offer(TestStore::kReaderKeyId, TestStore::kReaderSecret, 4);
  const engine::Credentials first = engine::current_credentials({});
  offer(TestStore::kKeyId, TestStore::kSecret, 3600);
  for (;; std::this_thread::sleep_for(Seconds(0.05))) {
    const auto before = engine::Credentials::Clock::now();
    if (engine::current_credentials({}) != first) break;
    BOOST_TEST_REQUIRE((before < first.expiry));
  }
  s3.put(url, "x");
}

BOOST_AUTO_TEST_CASE(credentials_are_kept_until_the_store_calls_them_expired) {
  use_process();
  offer(TestStore::kReaderKeyId, TestStore::kReaderSecret, 3600);
  s3.head(url);
  offer(TestStore::kKeyId, TestStore::kSecret, 3600);
  s3.head(url);
  BOOST_TEST(last_signed_by(TestStore::kReaderKeyId));
  proxy.inject(
      {.kind = Kind::kAnswer, .times = 2, .status = 400, .body = error_body("ExpiredToken")});
  BOOST_TEST(!s3.head(url));
  BOOST_TEST(last_signed_by(TestStore::kKeyId));
}

BOOST_AUTO_TEST_CASE(a_renewal_that_fails_is_repeated) {
  use_process();
  offer(TestStore::kKeyId, TestStore::kSecret, 3600);
  s3.put(url, "x");
  remove(home / "offer");
  proxy.inject({.kind = Kind::kAnswer, .status = 400, .body = error_body("ExpiredToken")});
  int retries = 0;
  const engine::S3Client client({.before_retry = [&] {
    if (++retries == 3) offer(TestStore::kKeyId, TestStore::kSecret, 3600);
  }});
  BOOST_TEST(client.get(url).value() == "x");
  BOOST_TEST(retries == 3);
}

BOOST_AUTO_TEST_CASE(a_token_is_signed_and_is_not_shown_when_the_store_echoes_it) {
  set("AWS_SESSION_TOKEN", "hunter2");
  for (const std::string& body :
       {error_body("hunter2"), std::string("hunter2"),
        std::string("<Error><Code>ExpiredToken</Code><Message>hunter2</Message>"
                    "<Token-0>hunter2</Token-0><Region>hunter2</Region></Error>")}) {
    proxy.heal();
    proxy.inject(
        {.kind = Kind::kAnswer, .times = StoreFault::kAlways, .status = 401, .body = body});
    const std::string message = expect_failure(EACCES, url, [&] { s3.get(url); });
    BOOST_TEST(message.find("hunter2") == std::string::npos);
  }
  BOOST_TEST(proxy.requests().back().headers.at("x-amz-security-token") == "hunter2");
  BOOST_TEST(last_signed_by(";x-amz-security-token,"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace understudy::testing
// NOLINTEND(concurrency-mt-unsafe)
