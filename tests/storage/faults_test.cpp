// The client with faults between it and the store.
#include "tests/storage/in_a_bucket.hpp"

namespace understudy::testing {

using engine::S3Client;

BOOST_FIXTURE_TEST_SUITE(faults, InABucket)

BOOST_AUTO_TEST_CASE(passing_failures_are_retried) {
  for (const StoreFault& fault : std::vector<StoreFault>{
           {.times = 3},
           {.kind = Kind::kAnswer},
           {.kind = Kind::kAnswer, .status = 500, .body = ""},
           {.kind = Kind::kAnswer, .status = 502, .body = "<html>Bad gateway"},
           {.kind = Kind::kAnswer, .status = 429, .body = ""},
           {.kind = Kind::kAnswer, .status = 400, .body = error_body("RequestTimeout")},
           {.kind = Kind::kAnswer, .status = 409, .body = error_body("ConditionalRequestConflict")},
           {.kind = Kind::kCorruptUpload}}) {
    const std::string key = store.new_folder() + "/key";
    proxy.clear_log();
    proxy.inject(fault);
    BOOST_TEST(s3.put_if_absent(key, "bytes"));
    BOOST_TEST(proxy.faulted() == fault.times);
    BOOST_TEST(s3.get(key).value() == "bytes");
  }
}

BOOST_AUTO_TEST_CASE(a_refusal_is_not_retried) {
  proxy.inject({.kind = Kind::kAnswer, .status = 501, .body = error_body("NotImplemented")});
  expect_failure(EINVAL, "NotImplemented", [&] { s3.put(url, "x"); });
  BOOST_TEST(proxy.requests().size() == 1);
}

BOOST_AUTO_TEST_CASE(an_upload_that_is_always_damaged_stores_nothing) {
  proxy.inject({.kind = Kind::kCorruptUpload, .times = StoreFault::kAlways});
  expect_failure(EINVAL, "damaged", [&] { s3.put(url, "bytes"); });
  BOOST_TEST(!s3.head(url));
}

BOOST_AUTO_TEST_CASE(a_body_that_is_cut_is_fetched_again) {
  const std::string bytes = noise(100'000);
  s3.put(url, bytes);
  const ObjectInfo object = s3.head(url).value();
  proxy.inject({.kind = Kind::kCutBody});
  BOOST_TEST((s3.get(url) == bytes));
  proxy.inject({.kind = Kind::kCutBody});
  BOOST_TEST((read(object, 10, 50'000) == bytes.substr(10, 50'000)));
  proxy.inject({.kind = Kind::kReplaceReply, .status = 200, .body = "<ListBucketResult><Con"});
  BOOST_TEST(s3.list(folder + "/").size() == 1);
  BOOST_TEST(proxy.faulted() == 3);
}

BOOST_AUTO_TEST_CASE(a_store_that_ignores_ranges_gives_no_wrong_bytes) {
  proxy.inject({.kind = Kind::kStripRange, .times = StoreFault::kAlways});
  for (const std::size_t size : {100, 100'000}) {
    s3.put(url, noise(size));
    expect_failure(EINVAL, "asked for", [&] { read(s3.head(url).value(), 10, 20); });
  }
}

BOOST_AUTO_TEST_CASE(a_conditional_write_whose_reply_is_lost_has_won) {
  for (const Kind kind : {Kind::kDropReply, Kind::kReplaceReply}) {
    const std::string key = store.new_folder() + "/key";
    proxy.clear_log();
    proxy.inject({.kind = kind});
    BOOST_TEST(s3.put_if_absent(key, "mine"));
    BOOST_TEST(proxy.requests().at(1).status == 412);
    proxy.inject({.kind = kind});
    BOOST_TEST(!s3.put_if_absent(key, "late"));
  }
}

BOOST_AUTO_TEST_CASE(an_upload_survives_a_fault_in_each_of_its_requests) {
  const std::string bytes = noise(9 * kMiB);
  proxy.inject({.kind = Kind::kAnswer, .target = "uploads"});
  proxy.inject({.kind = Kind::kCorruptUpload, .target = "partNumber=1"});
  proxy.inject({.kind = Kind::kReplaceReply, .target = "partNumber=2"});
  proxy.inject({.kind = Kind::kAnswer,
                .method = "POST",
                .target = "uploadId",
                .status = 200,
                .body = "\n  " + error_body("InternalError")});
  const auto upload = s3.begin_upload(url);
  upload->append(bytes);
  upload->complete();
  BOOST_TEST(proxy.faulted() == 4);
  BOOST_TEST((s3.get(url) == bytes));
}

BOOST_AUTO_TEST_CASE(an_upload_whose_completion_is_not_confirmed_has_completed) {
  for (const int status : {0, 404, 412}) {
    const std::string key = store.new_folder() + "/key";
    const auto upload = s3.begin_upload(key);
    upload->append("bytes");
    proxy.inject({.kind = Kind::kDropReply, .method = "POST"});
    // Stores differ in what they say to the repeated request.
    if (status != 0)
      proxy.inject({.kind = Kind::kAnswer, .method = "POST", .status = status, .body = ""});
    BOOST_TEST(upload->complete_if_absent());
    BOOST_TEST(s3.get(key).value() == "bytes");
  }
}

BOOST_AUTO_TEST_CASE(an_error_in_a_successful_answer_is_a_failure) {
  s3.put(url, "older");
  const auto upload = s3.begin_upload(url);
  proxy.inject(
      {.kind = Kind::kAnswer, .method = "POST", .status = 200, .body = error_body("InvalidPart")});
  expect_failure(EINVAL, "InvalidPart", [&] { upload->complete(); });
}

BOOST_AUTO_TEST_CASE(an_upload_with_a_failed_part_cannot_be_completed) {
  const auto upload = s3.begin_upload(url);
  proxy.inject({.kind = Kind::kAnswer, .status = 403, .body = ""});
  expect_failure(EACCES, url, [&] { upload->append(noise(9 * kMiB)); });
  expect_failure(EIO, "an earlier part", [&] { upload->complete(); });
}

BOOST_AUTO_TEST_CASE(the_parts_of_an_upload_hold_the_largest_object) {
  std::uint64_t total = 0;
  for (std::size_t part = 0; part < 10'000; ++part) total += engine::upload_part_bytes(part);
  BOOST_TEST(total >= std::uint64_t{5} << 40U);
  BOOST_TEST(engine::upload_part_bytes(9'999) <= std::uint64_t{5} << 30U);
}

BOOST_AUTO_TEST_CASE(a_long_listing_is_read_in_pages) {
  Names names;
  for (int number = 1000; number < 2010; ++number) {
    names.push_back("k+ " + std::to_string(number));
    s3.put(folder + "/" + names.back(), "");
  }
  proxy.inject({.kind = Kind::kAnswer, .target = "continuation-token"});
  BOOST_TEST(s3.names_in(folder) == names);
  BOOST_TEST(s3.list(folder + "/").size() == names.size());
  BOOST_TEST(count_requests("GET", "continuation-token") == 3);
}

BOOST_AUTO_TEST_CASE(a_stalled_attempt_is_given_up_and_patience_ends) {
  proxy.inject({.kind = Kind::kHang, .times = StoreFault::kAlways});
  const S3Client hasty({.patience = Seconds(0), .stall = Seconds(0.2)});
  expect_failure(EHOSTUNREACH, "No answer", [&] { hasty.get(url); });
  proxy.heal();
  proxy.begin_outage();
  const S3Client brief({.patience = Seconds(0.3)});
  expect_failure(EHOSTUNREACH, proxy.url() + " is unavailable", [&] { brief.get(url); });
}

BOOST_AUTO_TEST_CASE(a_request_can_be_ended_by_its_caller) {
  proxy.inject({.kind = Kind::kHang});
  const S3Client cancelled({.cancelled = [&] { return proxy.faulted() > 0; }});
  expect_failure(ECANCELED, url, [&] { cancelled.get(url); });
  proxy.inject({.kind = Kind::kAnswer});
  const S3Client checked({.before_retry = [] { throw std::domain_error("lost"); }});
  BOOST_CHECK_THROW(checked.put(url, "x"), std::domain_error);
  BOOST_TEST(!s3.head(url));
}

BOOST_AUTO_TEST_CASE(the_wrong_region_is_named) {
  proxy.inject({.kind = Kind::kAnswer,
                .status = 301,
                .body = "",
                .headers = "X-Amz-Bucket-Region: eu-west-1\r\n"});
  expect_failure(EINVAL, "set AWS_REGION=eu-west-1", [&] { s3.head(url); });
  proxy.inject({.kind = Kind::kAnswer,
                .status = 400,
                .body = "<Error><Code>AuthorizationHeaderMalformed</Code>"
                        "<Region>ap-south-1</Region></Error>"});
  expect_failure(EINVAL, "set AWS_REGION=ap-south-1", [&] { s3.get(url); });
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace understudy::testing
