// The client and Storage against a store that has no faults.
#include <thread>

#include "tests/storage/in_a_bucket.hpp"
#include "understudy/errors.hpp"

namespace understudy::testing {
namespace {

using Mode = engine::FileSystem::Mode;

void write_in_pieces(engine::File& file, const std::string& bytes) {
  for (std::size_t at = 0; at < bytes.size(); at += 300'000) {
    const std::string_view piece = std::string_view(bytes).substr(at, 300'000);
    file.write(at, std::array{std::as_bytes(std::span(piece))});
  }
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(objects, InABucket)

BOOST_AUTO_TEST_CASE(an_object_is_written_read_and_removed_on_one_connection) {
  BOOST_TEST(!s3.head(url));
  BOOST_TEST(!s3.get(url));
  s3.put(url, "0123456789");
  const ObjectInfo object = s3.head(url).value();
  BOOST_TEST(object.size == 10);
  BOOST_TEST(read(object, 2, 3) == "234");
  BOOST_TEST(read(object, 8, 5) == "89");
  BOOST_TEST(read(object, 10, 5).empty());
  s3.remove(url);
  s3.remove(url);
  expect_failure(ESTALE, "removed", [&] { read(object, 0, 1); });
  const std::vector<SeenRequest> seen = proxy.requests();
  BOOST_TEST(seen.front().connection == seen.back().connection);
}

BOOST_AUTO_TEST_CASE(an_object_may_be_empty) {
  s3.put(url, "");
  BOOST_TEST(s3.get(url).value().empty());
  BOOST_TEST(files.open(url, Mode::kRead)->size() == 0);
  s3.begin_upload(url + "2")->complete();
  BOOST_TEST(s3.head(url + "2").value().size == 0);
}

BOOST_AUTO_TEST_CASE(keys_may_have_any_characters) {
  for (const std::string name :
       {"a b", "day=1", "a+b", "100%", "%41", "größe", "a&b<c>", "q?#~*"}) {
    const std::string inner = store.new_folder() + "/" + name;
    const std::string key = inner + "/" + name;
    s3.put(key, name);
    BOOST_TEST(s3.get(key).value() == name);
    BOOST_TEST(s3.list(inner).at(0).url == key);
    BOOST_TEST(s3.names_in(inner) == Names{name});
    BOOST_TEST(s3.names_in(std::filesystem::path(inner).parent_path()) == Names{name});
    const auto aborted = s3.begin_upload(key);
    s3.abort_uploads(key);
    expect_failure(ENOENT, "aborted", [&] { aborted->complete(); });
    const auto upload = s3.begin_upload(key);
    upload->append("new");
    upload->complete();
    BOOST_TEST(s3.get(key).value() == "new");
  }
}

BOOST_AUTO_TEST_CASE(a_replaced_object_is_not_read_on) {
  s3.put(url, "old");
  const ObjectInfo object = s3.list(url).at(0);
  s3.put(url, "new");
  expect_failure(ESTALE, "replaced", [&] { read(object, 1, 1); });
  proxy.inject({.kind = Kind::kStripConditions});
  expect_failure(ESTALE, "replaced", [&] { read(object, 1, 1); });
}

BOOST_AUTO_TEST_CASE(a_folder_is_not_an_object_and_goes_with_its_last_one) {
  for (const char* name : {"/a/b/c", "/a.txt", "/ab/d"}) s3.put(folder + name, "12");
  BOOST_TEST(files.list(folder) == (Names{"a", "a.txt", "ab"}));
  BOOST_TEST(!s3.head(folder + "/a"));
  BOOST_TEST(!s3.get(folder + "/a"));
  files.remove(folder + "/a");
  BOOST_TEST(files.bytes_in(folder + "/a") == 2);
  const auto upload = s3.begin_upload(folder + "/a/unfinished");
  files.remove_all(folder + "/a");
  BOOST_TEST(unfinished_uploads().empty());
  BOOST_TEST(files.list(folder) == (Names{"a.txt", "ab"}));
  BOOST_TEST(!s3.head(folder + "/a/b"));
  BOOST_TEST(!s3.get(folder + "/a/b"));
  BOOST_TEST(files.list(folder + "/none").empty());
  files.remove_all(folder + "/none");
}

BOOST_AUTO_TEST_CASE(of_writers_that_race_exactly_one_wins) {
  for (int race = 0; race < 3; ++race) {
    const std::string key = url + std::to_string(race);
    std::array<bool, 3> won{};
    {
      std::vector<std::jthread> writers;
      for (std::size_t writer = 0; writer < won.size(); ++writer) {
        writers.emplace_back(
            [&, writer] { won[writer] = s3.put_if_absent(key, std::to_string(writer)); });
      }
    }
    BOOST_TEST(std::ranges::count(won, true) == 1);
    BOOST_TEST(won.at(std::stoi(s3.get(key).value())));
  }
}

BOOST_AUTO_TEST_CASE(a_large_file_is_sent_in_parts_and_read_in_few_requests) {
  const std::string bytes = noise(17 * kMiB);
  const auto file = files.open(url, Mode::kCreate);
  write_in_pieces(*file, bytes);
  BOOST_TEST(count_requests("PUT", "partNumber") == 2);
  BOOST_TEST(!s3.head(url));
  file->sync();
  file->close();
  BOOST_TEST((read(s3.list(url).at(0), 0, 20 * kMiB) == bytes));

  proxy.clear_log();
  const auto reader = files.open(url, Mode::kRead);
  std::string copy(bytes.size(), '\0');
  for (std::size_t at = 0; at < copy.size(); at += 4096)
    reader->read(at, std::as_writable_bytes(std::span(copy).subspan(at, 4096)));
  BOOST_TEST((copy == bytes));
  BOOST_TEST(proxy.requests().size() == 4);
}

BOOST_AUTO_TEST_CASE(a_new_file_replaces_none_and_is_discarded_unless_it_is_closed) {
  s3.put(url, "first");
  for (const std::size_t size : {std::size_t{10}, 9 * kMiB}) {
    const std::string bytes = noise(size);
    write_in_pieces(*files.open(url + "2", Mode::kCreate), bytes);
    const auto second = files.open(url, Mode::kCreate);
    write_in_pieces(*second, bytes);
    expect_failure(EEXIST, url, [&] { second->close(); });
  }
  BOOST_TEST(files.list(folder) == Names{"object"});
  BOOST_TEST((s3.get(url).value() == "first"));
  BOOST_TEST(unfinished_uploads().empty());
}

BOOST_AUTO_TEST_CASE(files_are_linked_renamed_and_overwritten) {
  files.put(folder + "/a", "aaa");
  files.put(folder + "/b", "bbb");
  files.link(folder + "/a", url);
  expect_failure(EEXIST, url, [&] { files.link(folder + "/b", url); });
  BOOST_TEST(files.get(url).value() == "aaa");
  files.rename(folder + "/b", url);
  BOOST_TEST(files.list(folder) == (Names{"a", "object"}));
  files.open(url, Mode::kOverwrite)->write(1, std::array{std::as_bytes(std::span("x", 1))});
  BOOST_TEST(files.get(url).value() == "bxb");
  expect_failure(ENOENT, "no such object", [&] { files.open(folder + "/b", Mode::kRead); });
}

BOOST_AUTO_TEST_CASE(an_aborted_upload_cannot_be_completed) {
  s3.put(url, "old");
  const auto upload = s3.begin_upload(url);
  const auto other = s3.begin_upload(url + "2");
  upload->append("new");
  upload->flush();
  s3.abort_uploads(url, [&](const std::string& found) { return found == url; });
  expect_failure(ENOENT, "aborted", [&] { upload->complete(); });
  BOOST_TEST(s3.get(url).value() == "old");
  BOOST_TEST(unfinished_uploads() == Names{url + "2"});
}

BOOST_AUTO_TEST_CASE(a_store_that_ignores_conditional_writes_is_refused) {
  files.require_conditional_writes(folder);
  proxy.inject({.kind = Kind::kStripConditions, .times = StoreFault::kAlways});
  BOOST_CHECK_EXCEPTION(files.require_conditional_writes(folder), InputError,
                        [](const auto& error) {
                          return std::strstr(error.what(), "ignores conditional writes") != nullptr;
                        });
  BOOST_TEST(files.list(folder).empty());
}

BOOST_AUTO_TEST_CASE(a_bad_url_or_a_missing_bucket_is_named) {
  expect_failure(ENOENT, "no such bucket", [&] { s3.get("s3://missing/key"); });
  expect_failure(ENOENT, "no such bucket", [&] { s3.list("s3://missing/"); });
  expect_failure(EINVAL, "s3://BUCKET/KEY", [&] { s3.put("s3://bucket", "x"); });
  expect_failure(EINVAL, "not the name of a bucket", [&] { s3.get("s3://a b/key"); });
  expect_failure(EINVAL, "not the name of a bucket", [&] { s3.get("s3:///key"); });
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace understudy::testing
