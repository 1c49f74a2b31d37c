// From the rows that workers write to the file that the user reads.

#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <boost/test/unit_test.hpp>
#include <cmath>
#include <cstring>
#include <random>

#include "base/files/descriptor.hpp"
#include "persistence/intercepted_file_system.hpp"
#include "runs/output/result_target.hpp"
#include "tests/runs/small_run.hpp"

namespace understudy::testing {
namespace {

using namespace engine;
using enum ResultFormat;
using Ids = std::vector<std::int64_t>;
namespace fs = std::filesystem;

struct Parts {
  Parts() { make_run_folders(store); }

  template <class Value = double>
  void write(const Ids& ids, const std::vector<Value>& values, const char* column = "rank") {
    write([&](Output& output) { output.write(column, ids, values); });
  }

  void write(const std::function<void(Output&)>& fill) {
    const WorkerId worker(static_cast<std::uint32_t>(parts.size()));
    parts.push_back(write_parts(store, {{"", shape}}, {worker}, fill));
  }

  std::string joined() {
    std::string text;
    join_parts(store, std::exchange(parts, {}), "", shape,
               [&](std::string_view more) { text += more; });
    remove_all(store.parts());
    make_run_folders(store);
    return text;
  }

  TemporaryFolder folder;
  RunStore store{&real_file_system(), folder.path()};
  ResultShape shape;
  std::vector<WorkerOutput> parts;
};

BOOST_FIXTURE_TEST_SUITE(formats, Parts)

BOOST_AUTO_TEST_CASE(the_name_chooses_the_format) {
  BOOST_TEST((result_format_for("a.b/R.CSV") == kCsv));
  BOOST_TEST((result_format_for("r.jsonl") == kJsonLines));
  BOOST_TEST((result_format_for("r.npy") == kNumpy));
  BOOST_TEST((result_format_for("r.csv/ranks") == kTsv));
  BOOST_TEST((result_format_for("r.json") == kJson));
  BOOST_TEST((result_format_for("r.csv.gz") == kCsv));
  for (const char* name : {"r.feather", "r.XLSX", "r.parquet.gz", "r.tar.gz", "r.zip", "r.gz.gz"})
    BOOST_CHECK_THROW(check_result_name(name), InputError);
  for (const char* name : {"", "r", "r.txt", "r.v2", "r.gz", "r.zip/out", "r.npy.xz"})
    BOOST_CHECK_NO_THROW(check_result_name(name));
}

BOOST_AUTO_TEST_CASE(json_is_one_array_whichever_workers_have_rows) {
  shape.format = kJson;
  BOOST_TEST(joined() == "[\n]\n");
  for (const auto top : {std::optional<std::uint64_t>(), {2}}) {
    shape.top = top;
    write({}, {});
    write({1}, {HUGE_VAL});
    write({2}, {0.5});
    BOOST_TEST(joined() == "[\n{\"id\":1,\"rank\":\"inf\"},\n{\"id\":2,\"rank\":0.5}\n]\n");
  }
  shape.top.reset();
  write([](Output& out) { out.write_array(Ids{1, 2, 3, 4}, 2); });
  BOOST_TEST(joined() == "[\n[1,2],\n[3,4]\n]\n");
}

BOOST_AUTO_TEST_CASE(numbers_take_their_shortest_form) {
  write({INT64_MIN, 1, 2}, {0.1, 3.0, -2.2250738585072014e-308});
  write({}, {});
  write({3, 4, INT64_MAX}, {HUGE_VAL, -HUGE_VAL, -std::nan("")});
  BOOST_TEST(joined() ==
             "-9223372036854775808\t0.1\n1\t3\n2\t-2.2250738585072014e-308\n"
             "3\tinf\n4\t-inf\n9223372036854775807\tnan\n");
}

BOOST_AUTO_TEST_CASE(whole_numbers_of_up_to_fifteen_digits_have_no_exponent) {
  write({1, 2, 3}, {1e5, -2e14, 1e15});
  BOOST_TEST(joined() == "1\t100000\n2\t-200000000000000\n3\t1e+15\n");
}

BOOST_AUTO_TEST_CASE(any_double_reads_back_exactly_across_many_blocks) {
  std::mt19937_64 random(1);
  Ids ids;
  std::vector<double> values;
  while (ids.size() < 50'000) {
    const auto value = std::bit_cast<double>(random());
    if (std::isnan(value)) continue;
    ids.push_back(static_cast<std::int64_t>(random()));
    values.push_back(value);
  }
  write(ids, values);
  std::string text = joined();
  char* next = text.data();
  for (std::size_t row = 0; row < ids.size(); ++row) {
    const std::int64_t id = std::strtoll(next, &next, 10);
    BOOST_TEST_REQUIRE((id == ids[row] && std::strtod(next, &next) == values[row]));
  }
  BOOST_TEST(std::string(next) == "\n");
}

BOOST_AUTO_TEST_CASE(csv_and_json_quote_the_columns_name) {
  shape.format = kCsv;
  write<std::int64_t>({1}, {9007199254740993}, "a,\"b\"");
  BOOST_TEST(joined() == "id,\"a,\"\"b\"\"\"\n1,9007199254740993\n");
  BOOST_TEST(joined() == "id,value\n");
  shape.format = kJsonLines;
  write({1, 2}, {0.5, HUGE_VAL}, "\"\n");
  BOOST_TEST(joined() == R"({"id":1,"\"\u000a":0.5})"
                         "\n"
                         R"({"id":2,"\"\u000a":"inf"})"
                         "\n");
}

BOOST_AUTO_TEST_CASE(numpy_gets_an_array_of_records) {
  shape.format = kNumpy;
  write({7}, {0.5});
  write({8}, {-2.0});
  const std::string file = joined();
  BOOST_TEST_REQUIRE(file.size() == 128U + 32U);
  BOOST_TEST(file.substr(0, 10) == std::string("\x93NUMPY\1\0\x76\0", 10));
  BOOST_TEST(file.substr(10).starts_with(
      R"({'descr': [("id", '<i8'), ("rank", '<f8')], 'fortran_order': False, 'shape': (2,), } )"));
  BOOST_TEST(file[127] == '\n');
  const std::array<std::int64_t, 4> records{7, std::bit_cast<std::int64_t>(0.5), 8,
                                            std::bit_cast<std::int64_t>(-2.0)};
  BOOST_TEST(std::memcmp(&file[128], records.data(), sizeof records) == 0);
}

BOOST_AUTO_TEST_CASE(rows_and_columns_of_any_types_share_a_table) {
  const auto table = [&](ResultFormat format) {
    shape.format = format;
    write([](Output& out) { out.write_row({"w", "n", "x"}, "a b", UINT64_MAX, 0.1F); });
    write([](Output& /*out*/) {});
    write([](Output& out) {
      out.write({{"w", std::vector<std::string>{"", "7"}},
                 {"n", std::array<std::uint64_t, 2>{1, 2}},
                 {"x", std::vector{-2.5F, HUGE_VALF}}});
    });
    return joined();
  };
  BOOST_TEST(table(kTsv) == "a b\t18446744073709551615\t0.1\n\t1\t-2.5\n7\t2\tinf\n");
  BOOST_TEST(table(kCsv) == "w,n,x\na b,18446744073709551615,0.1\n\"\",1,-2.5\n7,2,inf\n");
  BOOST_TEST(table(kJsonLines) == R"({"w":"a b","n":18446744073709551615,"x":0.1}
{"w":"","n":1,"x":-2.5}
{"w":"7","n":2,"x":"inf"}
)");
  BOOST_CHECK_EXCEPTION(table(kNumpy), InputError,
                        [](const auto& error) { return contains(error.what(), "'w' is text"); });
}

BOOST_AUTO_TEST_CASE(text_is_escaped_and_never_becomes_a_formula) {
  const auto cell = [&](ResultFormat format, const std::string& text) {
    shape.format = format;
    write([&](Output& out) { out.write_row({"=t"}, text); });
    return joined();
  };
  BOOST_TEST(cell(kTsv, "a\\n\xff") == "a\\n\xff\n");
  BOOST_TEST(cell(kTsv, "a\t\r\n\"") == "\"a\t\r\n\"\"\"\n");
  BOOST_TEST(cell(kTsv, "2\" pipe") == "2\" pipe\n");
  BOOST_TEST(cell(kTsv, "\"a") == "\"\"\"a\"\n");
  BOOST_TEST(cell(kTsv, "a ") == "\"a \"\n");
  for (const std::string number : {"-1", "+4917012345", "-.5", "-1.5e-3"}) {
    BOOST_TEST(cell(kCsv, number) == "'=t\n" + number + "\n");
  }
  for (const std::string formula :
       {"=1+1", "+1+1", "-A1", "-inf", "-", "@SUM(A1)", " =1", "'=1", "'-1"}) {
    BOOST_TEST(cell(kCsv, formula) == "'=t\n'" + formula + "\n");
  }
  BOOST_TEST(cell(kCsv, "'tis a-b") == "'=t\n'tis a-b\n");
  BOOST_TEST(cell(kCsv, "=\"a\",\n") == "'=t\n\"'=\"\"a\"\",\n\"\n");
  BOOST_TEST(cell(kJsonLines, "\u00e9\U0001f600\\") == "{\"=t\":\"\u00e9\U0001f600\\\\\"}\n");
  BOOST_TEST(cell(kJsonLines, "\xc0\x80\xed\xa0\x80\xe2\x82") ==
             R"({"=t":"\udcc0\udc80\udced\udca0\udc80\udce2\udc82"})"
             "\n");
  const std::string longer_than_two_blocks(600'000, 'x');
  BOOST_TEST((cell(kTsv, longer_than_two_blocks) == longer_than_two_blocks + "\n"));
}

BOOST_AUTO_TEST_CASE(an_array_is_the_rows_of_the_workers_in_their_order) {
  const auto array = [&](ResultFormat format) {
    shape.format = format;
    write([](Output& out) { out.write_array(std::vector{1.0F, 2.0F, 0.5F, -2.0F}, 2); });
    write([](Output& out) { out.write_array(std::vector{0.0F, 1.5F}, 2); });
    return joined();
  };
  BOOST_TEST(array(kTsv) == "1\t2\n0.5\t-2\n0\t1.5\n");
  BOOST_TEST(array(kCsv) == "c1,c2\n1,2\n0.5,-2\n0,1.5\n");
  BOOST_TEST(array(kJsonLines) == "[1,2]\n[0.5,-2]\n[0,1.5]\n");
  std::string file("\x93NUMPY\1\0\x76\0", 10);
  file += "{'descr': '<f4', 'fortran_order': False, 'shape': (3, 2), }";
  file.resize(127, ' ');
  file.append("\n\0\0\x80\x3f\0\0\0\x40\0\0\0\x3f\0\0\0\xc0\0\0\0\0\0\0\xc0\x3f", 25);
  BOOST_TEST(array(kNumpy) == file);
}

BOOST_AUTO_TEST_CASE(misuse_of_an_output_is_named) {
  const auto refused = [&](const char* words, const std::function<void(Output&)>& fill) {
    BOOST_CHECK_EXCEPTION(write(fill), FatalError,
                          [&](const auto& error) { return contains(error.what(), words); });
  };
  refused("a name of its own", [](Output& out) { out.write_row({"a", "a"}, 1, 2); });
  refused("not whole rows of 2", [](Output& out) { out.write_array(Ids{1, 2, 3}, 2); });
  refused("a width of 0", [](Output& out) { out.write_array(Ids{}, 0); });
  refused("both the columns 'a' (integers) and an array of integers, 1 wide", [](Output& out) {
    out.write_row({"a"}, 1);
    out.write_array(Ids{1}, 1);
  });
  shape.top = 1;
  refused("--top needs", [](Output& out) { out.write_row({"source", "target"}, 1, 2); });
}

BOOST_AUTO_TEST_CASE(top_gives_the_largest_first_with_ties_by_id_and_nan_last) {
  shape.top = 100;
  write({1, 2, 3}, {std::nan(""), 2, -HUGE_VAL});
  write({0, 4}, {2, 5});
  BOOST_TEST(joined() == "4\t5\n0\t2\n2\t2\n3\t-inf\n1\tnan\n");
}

BOOST_AUTO_TEST_CASE(top_agrees_with_a_full_sort) {
  std::mt19937 random(2);
  for (const std::size_t top : {1, 7, 20'000}) {
    shape.top = top;
    std::vector<std::pair<std::int64_t, std::int64_t>> sorted;
    for (int part = 0; part < 3; ++part) {
      Ids ids;
      Ids values;
      while (ids.size() < 25'000) {
        ids.push_back(static_cast<std::int64_t>(sorted.size()));
        values.push_back(static_cast<std::int64_t>(random() % 5000));
        sorted.emplace_back(-values.back(), ids.back());
      }
      write(ids, values);
    }
    std::ranges::sort(sorted);
    std::string expected;
    for (const auto& [negated, id] : std::span(sorted).first(top)) {
      expected += std::to_string(id) + "\t" + std::to_string(-negated) + "\n";
    }
    BOOST_TEST((joined() == expected));
  }
}

BOOST_AUTO_TEST_CASE(rows_that_do_not_fit_together_are_refused) {
  BOOST_CHECK_THROW(write({1, 2}, {1.0}), FatalError);
  write({1}, {1.0});
  write<std::int64_t>({2}, {1});
  BOOST_CHECK_THROW(joined(), FatalError);
}

BOOST_AUTO_TEST_CASE(a_part_that_was_changed_or_cut_short_is_refused) {
  for (const char* bytes : {"1\t7\n", "1\t5"}) {
    write({1}, {5.0});
    const std::string file = "parts/" + parts.at(0).parts.at(0).file;
    folder.write(file, bytes);
    BOOST_CHECK_THROW(joined(), DamagedFile);
    fs::remove(folder / file);
  }
}

BOOST_AUTO_TEST_CASE(a_disk_that_is_found_full_only_on_closing_yields_no_part) {
  InterceptedFileSystem files(real_file_system(), [](auto call, const auto& /*path*/) {
    if (call == InterceptedFileSystem::Call::kClose) {
      throw std::system_error(ENOSPC, std::generic_category());
    }
  });
  const Ids rows{1};
  const auto finish = [&](Output& output) { output.write("rank", rows, rows); };
  BOOST_CHECK_THROW(write_parts({&files, folder.path()}, {{"", shape}}, {}, finish),
                    std::system_error);
  BOOST_TEST(count_entries(store.parts()) == 0U);
}

BOOST_AUTO_TEST_CASE(a_job_that_swallows_a_failed_write_yields_no_part) {
  int writes = 0;
  InterceptedFileSystem files(real_file_system(), [&](auto call, const auto& /*path*/) {
    if (call == InterceptedFileSystem::Call::kWrite && ++writes == 1) {
      throw std::system_error(ENOSPC, std::generic_category());
    }
  });
  const Ids rows(100'000, 1);
  const auto finish = [&](Output& output) {
    BOOST_CHECK_THROW(output.write("rank", rows, rows), std::system_error);
  };
  BOOST_CHECK_THROW(write_parts({&files, folder.path()}, {{"", shape}}, {}, finish),
                    TransientError);
  BOOST_TEST(count_entries(store.parts()) == 0U);
}

BOOST_AUTO_TEST_SUITE_END()
BOOST_FIXTURE_TEST_SUITE(publishing, TemporaryFolder)

Publication publish(const fs::path& output, bool whole = true,
                    FileSystem& files = real_file_system()) {
  const auto source = [&](const ByteSink& sink) {
    sink("new");
    if (!whole) throw DamagedFile("a part is damaged");
  };
  ResultTarget target(output, {});
  target.prepare(files, "run", source);
  return target.publish(files, [] { return false; });
}

BOOST_AUTO_TEST_CASE(the_output_is_synced_before_it_gets_its_name_and_its_folder_after) {
  using enum InterceptedFileSystem::Call;
  std::vector<InterceptedFileSystem::Call> calls;
  InterceptedFileSystem files(real_file_system(),
                              [&](auto call, const auto& /*path*/) { calls.push_back(call); });
  publish(path() / std::string(255, 'n'), true, files);
  BOOST_TEST((calls == std::vector{kOpen, kWrite, kSync, kRename, kSyncFolder}));
  BOOST_TEST(count_entries(path()) == 1U);
}

BOOST_AUTO_TEST_CASE(a_failure_leaves_the_older_output_and_no_temporary) {
  BOOST_CHECK_THROW(publish(write("out", "older"), false), DamagedFile);
  BOOST_TEST(read_text(path() / "out") == "older");
  BOOST_TEST(count_entries(path()) == 1U);
}

BOOST_AUTO_TEST_CASE(a_stream_gets_nothing_of_a_damaged_result) {
  const Descriptor file(::creat((path() / "redirected").c_str(), 0600));
  BOOST_CHECK_THROW(publish("/dev/fd/" + std::to_string(file.get()), false), DamagedFile);
  BOOST_TEST(file_size(path() / "redirected") == 0U);
}

BOOST_AUTO_TEST_CASE(permissions_are_those_of_the_older_file_or_of_any_new_one) {
  publish(path() / "out");
  BOOST_TEST((status(path() / "out").permissions() == status(write("plain", "")).permissions()));
  permissions(path() / "out", fs::perms(0640));
  publish(path() / "out");
  BOOST_TEST((status(path() / "out").permissions() == fs::perms(0640)));
}

BOOST_AUTO_TEST_CASE(a_symbolic_link_stays_and_its_target_is_written) {
  create_directory(path() / "far");
  create_symlink("far/out", path() / "link");
  for (const char* state : {"yet to be made", "there"}) {
    publish(path() / "link");
    BOOST_TEST(is_symlink(path() / "link"), state);
    BOOST_TEST(read_text(path() / "far/out") == "new", state);
  }
  create_symlink("loop", path() / "loop");
  BOOST_CHECK_THROW(publish(path() / "loop"), InputError);
}

BOOST_AUTO_TEST_CASE(a_device_is_written_to_and_not_replaced) {
  const Descriptor terminal(::posix_openpt(O_RDWR | O_NOCTTY));
  std::array<char, 64> name{};
  BOOST_TEST_REQUIRE(::unlockpt(terminal.get()) == 0);
  BOOST_TEST_REQUIRE(::ptsname_r(terminal.get(), name.data(), name.size()) == 0);
  publish(name.data());
  std::string shown(3, ' ');
  BOOST_TEST(::read(terminal.get(), shown.data(), shown.size()) == 3);
  BOOST_TEST(shown == "new");
}

BOOST_AUTO_TEST_CASE(a_socket_that_nobody_reads_does_not_hold_up_a_stop) {
  std::array<int, 2> ends{};
  BOOST_TEST_REQUIRE(::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0);
  const Descriptor reader(ends[0]);
  const Descriptor writer(ends[1]);
  const std::string result(std::size_t{16} << 20U, 'x');
  ResultTarget target("/dev/fd/" + std::to_string(writer.get()), {});
  target.prepare(real_file_system(), "run", [&](const ByteSink& sink) { sink(result); });
  BOOST_TEST((target.publish(real_file_system(), [] { return true; }) == Publication::kStopped));
}

/// In a child process, once `arrange` has succeeded there, which takes privileges.
void check_refusal(const fs::path& output, const char* why, const std::function<bool()>& arrange) {
  enum Verdict : std::uint8_t { kRefused, kNotRefused, kUnarranged };
  const pid_t child = ::fork();
  BOOST_TEST_REQUIRE(child >= 0);
  if (child == 0) {
    try {
      if (!arrange()) ::_exit(kUnarranged);
      const ResultTarget target(output, {});
    } catch (const InputError& error) {
      if (contains(error.what(), why)) ::_exit(kRefused);
    }
    ::_exit(kNotRefused);
  }
  int status = 0;
  BOOST_TEST_REQUIRE((::waitpid(child, &status, 0) == child && WIFEXITED(status)));
  BOOST_TEST(WEXITSTATUS(status) != kNotRefused, why);
  BOOST_TEST_WARN(WEXITSTATUS(status) != kUnarranged, "not tried without privileges: " << why);
}

BOOST_AUTO_TEST_CASE(a_file_that_can_be_written_but_not_replaced_is_refused_before_the_work) {
  const fs::path out = write("out", "older");
  check_refusal(out, "mounted on its own", [&] {
    return ::unshare(CLONE_NEWNS) == 0 &&
           ::mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0 &&
           ::mount(out.c_str(), out.c_str(), nullptr, MS_BIND, nullptr) == 0;
  });
  permissions(path(), fs::perms(01777));
  permissions(out, fs::perms(0666));
  constexpr uid_t kNobody = 65534;
  check_refusal(out, "sticky bit", [&] {
    return ::getuid() == 0 && ::setuid(kNobody) == 0 && ::access(out.c_str(), W_OK) == 0;
  });
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::testing
