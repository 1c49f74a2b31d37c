// Archives, encodings and folders of parts.

#include "formats/bytes/content.hpp"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <random>

#include "formats/bytes/compression.hpp"
#include "formats/inspection.hpp"
#include "tests/formats/bytes/packing.hpp"
#include "tests/formats/graphs/graph_checks.hpp"
#include "tests/support/temporary_folder.hpp"

namespace understudy::testing {
namespace {

using namespace std::string_literals;
using engine::Content;

std::string long_text() {
  std::mt19937 random(1);
  std::string text;
  while (text.size() < 700'000) text += "é" + std::to_string(random() % 5000) + " 😀\n";
  return text;
}

std::string plain(const std::string& bytes, const std::string& encoding = "") {
  try {
    return std::string(Content({"f", {.encoding = encoding}}, bytes).bytes());
  } catch (const InputError& error) {
    return error.what();
  }
}

bool is_refused(const std::string& bytes) {
  return plain(bytes).find("archive is cut off or damaged") != std::string::npos;
}

struct Parts : TemporaryFolder {
  /// With the folder's path left out of an error.
  std::string read() const {
    const std::string result = read_graph({path()}, std::nullopt, {}, 2);
    return result.substr(result.starts_with(path().native()) ? path().native().size() : 0);
  }
};

BOOST_AUTO_TEST_SUITE(content)

BOOST_AUTO_TEST_CASE(archives_of_any_number_of_members_are_unpacked) {
  const std::string text = long_text();
  // This much fills the decompressor's buffer exactly.
  const std::string even = repeated("1 2\n", 1 << 17);
  for (const auto pack : {gzip, zstd, lz4, bzip2, xz}) {
    BOOST_TEST((plain(pack(text)) == text));
    BOOST_TEST(plain(pack("")) == "");
    BOOST_TEST((plain(pack(even) + pack(text)) == even + text));
    // libarchive 3.6 stops at an empty LZ4 frame. The rest must not be lost without an error.
    const std::string with_empty = pack(even) + pack("") + pack(text);
    BOOST_TEST((plain(with_empty) == even + text || (pack == lz4 && is_refused(with_empty))));
    // As for `zstd -d`, zeros are no frame.
    if (pack != zstd) BOOST_TEST(plain(pack("1 2\n") + "\0\0\0\0"s) == "1 2\n");
    BOOST_TEST(plain(gzip(pack(encoded("a é", "UTF-16")))) == "a é");
  }
  BOOST_TEST(
      plain(gzip(gzip(gzip(gzip("1 2"))))).starts_with("f: this is compressed again and again"));
}

BOOST_AUTO_TEST_CASE(frames_that_are_to_be_skipped_may_stand_between_the_others) {
  for (const auto pack : {zstd, lz4}) {
    for (const char kind : {'\x50', '\x5f'}) {
      const std::string skipped = kind + "\x2a\x4d\x18\3\0\0\0xyz"s;
      // pzstd starts with one, and libarchive takes any file that does for zstd.
      const std::string first = pack == zstd ? skipped : "";
      BOOST_TEST(plain(first + repeated(pack("1 2\n") + skipped, 2)) == "1 2\n1 2\n");
      BOOST_TEST(plain(skipped.substr(0, 6)).find("archive is cut off") != std::string::npos);
    }
  }
}

BOOST_AUTO_TEST_CASE(an_archive_that_is_cut_anywhere_or_damaged_is_refused) {
  for (const auto pack : {gzip, zstd, lz4, bzip2, xz}) {
    const std::string whole = pack(long_text().substr(0, 300));
    for (std::size_t size = 1; size < whole.size(); ++size) {
      const std::string cut = whole.substr(0, size);
      BOOST_TEST(is_refused(whole + cut), size << ": " << plain(whole + cut).substr(0, 80));
      if (size >= (pack == bzip2 ? 10 : pack == xz ? 5 : 4)) BOOST_TEST(is_refused(cut), size);
    }
    BOOST_TEST(is_refused(whole + "1 2\n3 4\n5 6\n"));
  }
  const std::string text = long_text().substr(0, 3000);
  for (const auto pack : {gzip, bzip2, xz}) {
    const std::string whole = pack(text);
    for (std::size_t at = 10; at < whole.size(); ++at) {
      std::string flipped = whole;
      flipped[at] ^= 4;
      const std::string result = plain(flipped);
      BOOST_TEST((result == text || result.starts_with("f: ")), at);
    }
  }
  std::string flipped = gzip(tar({{"a", text}}));
  flipped.end()[-6] ^= 1;
  BOOST_TEST(plain(flipped).starts_with("f: the gzip archive is cut off or damaged"));
}

BOOST_AUTO_TEST_CASE(a_zip_or_tar_archive_gives_its_one_data_file) {
  const std::string text = long_text();
  for (const auto pack : {tar, zip}) {
    const std::string whole = pack({{"g/", ""},
                                    {"g/README.txt", "Words\n"},
                                    {"g/g.mtx", text},
                                    {"g/g_b.mtx", "1\n"},
                                    {"__MACOSX/g/._g.mtx", "\1\2"}});
    BOOST_TEST((plain(whole) == text));
    BOOST_TEST((plain(bzip2(whole)) == text));
    BOOST_TEST(plain(pack({{"é.csv.gz", gzip("1,2\n")}})) == "1,2\n");
    BOOST_TEST(is_refused(whole.substr(0, whole.size() / 2)));
    BOOST_TEST(
        plain(pack({{"a.csv", "1,2\n"}, {"b.csv", "3,4\n"}}))
            .ends_with("several data files, such as 'a.csv' and 'b.csv'; unpack it, and name one"));
    BOOST_TEST(plain(pack({{"README", "1 2\n"}})).ends_with("archive has no data file"));
  }
  std::string flipped = zip({{"a", text}});
  flipped[flipped.find("PK\7\b") + 4] ^= 1;
  BOOST_TEST(is_refused(flipped));
}

BOOST_AUTO_TEST_CASE(what_is_compressed_for_a_name_unpacks_to_the_same_bytes) {
  const std::string text = long_text();
  for (const char* name : {"a.gz", "a.tsv.BZ2", "a.xz", "a.zst", "a.lz4"}) {
    std::string packed;
    engine::compress(
        engine::compression_for(name), [&](const auto& sink) { sink(text); },
        [&](std::string_view bytes) { packed += bytes; });
    BOOST_TEST((packed.size() < text.size() && plain(packed) == text), name);
  }
}

BOOST_AUTO_TEST_CASE(wide_encodings_become_utf8_by_their_mark_or_by_the_option) {
  const std::string text = long_text();
  for (const char* encoding : {"UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"}) {
    BOOST_TEST((plain(encoded("\ufeff" + text, encoding)) == text), encoding);
  }
  for (const char* encoding : {"UTF-16LE", "UTF-16BE"}) {
    BOOST_TEST(plain(encoded("1 é\n", encoding)).find("--encoding") != std::string::npos);
    BOOST_TEST(plain(encoded("1 é\n", encoding), encoding) == "1 é\n");
  }
  BOOST_TEST(plain(encoded("1 2", "UTF-16") + "3") ==
             "f: the UTF-16LE text is cut off in a character");
  BOOST_TEST(plain(encoded("Юг b", "CP1251"), "CP1251") == "Юг b");
  BOOST_TEST(plain("a b\n\xff c\n", "UTF-8").starts_with("f: line 2 is not UTF-8 text"));
  BOOST_TEST(plain("a b", "none such").starts_with("--encoding needs"));
}

BOOST_AUTO_TEST_CASE(a_line_past_the_limit_is_refused_even_in_an_archive) {
  const std::string line(engine::kMostLineBytes + (1 << 20), '7');
  BOOST_TEST(plain("1 2\n" + line) == "f:2: the line is longer than the limit of 64 MiB");
  BOOST_TEST(plain(zstd(line)) == "f: a line is longer than the limit of 64 MiB");
}

BOOST_FIXTURE_TEST_CASE(a_folder_is_its_parts_in_order_with_one_header, Parts) {
  write("part-2.csv.gz", gzip("to,from\n4,3"));
  write("part-10.csv", "\ufeffto,from\r\n6,5\r\n");
  write("part-0.csv", "");
  write("part-1.csv", "to,from\n2,1\n");
  write("part-3.csv", "to,from\n");
  write("_SUCCESS", "");
  write(".part-1.csv.crc", "\1\2\3");
  create_directory(path() / "year=2024");
  write("year=2024/part-0.csv", "8,7\n");
  BOOST_TEST(read() == "1>2 3>4 5>6 7>8 ");
  write("part-4.csv", "to,from\n\n9,\n");
  BOOST_TEST(read().starts_with("/part-4.csv:3: an endpoint is missing"));
  write("part-4.csv", "from,to\n1,2\n");
  BOOST_TEST(read().starts_with("/part-4.csv:1: this part has another header"));
  write("part-4.csv", gzip("1,2\n").substr(0, 15));
  BOOST_TEST(read().starts_with("/part-4.csv: the gzip archive is cut off"));
}

BOOST_FIXTURE_TEST_CASE(parts_that_are_unpacked_at_once_keep_their_order_and_their_errors,
                        TemporaryFolder) {
  create_directory(path() / "parts");
  const auto name = [](int part) { return "parts/part-" + std::to_string(part); };
  const std::string large = long_text();
  std::string all;
  for (int part = 0; part < 12; ++part) {
    const std::string text = part == 5 ? "" : (part % 3 == 0 ? large : "") + name(part);
    write(name(part), part == 7 ? xz(text) : gzip(text));
    all += text + (text.empty() || part == 11 ? "" : "\n");
  }
  const Content content({.path = path() / "parts", .unpacked = path() / "run/good"});
  BOOST_TEST((content.bytes() == all));
  BOOST_TEST((content.packings() == std::set<std::string>{"12 part files", "gzip", "xz"}));
  BOOST_TEST(content.parts().at(11).offset == all.size() - name(11).size());
  // The index, the lock and the text.
  BOOST_TEST(std::ranges::distance(std::filesystem::directory_iterator(path() / "run")) == 3);

  const std::string packed = gzip(large);
  write(name(3), packed.substr(0, packed.size() - 9));
  write(name(4), packed.substr(0, 15));
  BOOST_CHECK_EXCEPTION(Content({.path = path() / "parts", .unpacked = path() / "run/bad"}),
                        InputError, [](const InputError& error) {
                          return std::string(error.what()).find("part-3: ") != std::string::npos;
                        });
}

BOOST_FIXTURE_TEST_CASE(a_folder_of_anything_else_is_refused, Parts) {
  BOOST_TEST(read() == " is a folder with no part files in it");
  write("edges_1.txt", "1 2\n");
  write("edges_2.txt", "3 4\n");
  BOOST_TEST(read() == "1>2 3>4 ");
  write("README", "Two edges\n");
  BOOST_TEST(read().find("not named like the parts of one file") != std::string::npos);
  create_directory(path() / "_temporary");
  BOOST_TEST(read().starts_with(": the job that writes this folder has not finished"));
}

BOOST_FIXTURE_TEST_CASE(an_archive_is_unpacked_once_even_if_the_first_to_try_is_killed,
                        TemporaryFolder) {
  const std::string text = long_text();
  const engine::Source source{.path = write("f.gz", gzip(text)), .unpacked = path() / "run/f"};
  const pid_t child = ::fork();
  BOOST_TEST_REQUIRE(child >= 0);
  if (child == 0) {
    // The kernel kills it halfway through, with the lock in its hands.
    const rlimit half{text.size() / 2, text.size() / 2};
    const rlimit none{};
    ::setrlimit(RLIMIT_FSIZE, &half);
    ::setrlimit(RLIMIT_CORE, &none);
    std::signal(SIGXFSZ, SIG_DFL);
    [&]() noexcept { Content{source}; }();
    ::_exit(0);
  }
  int status = 0;
  BOOST_TEST_REQUIRE(::waitpid(child, &status, 0) == child);
  BOOST_TEST_REQUIRE((WIFSIGNALED(status) && WTERMSIG(status) == SIGXFSZ));
  BOOST_TEST((Content(source).bytes() == text));
  write("f.gz", gzip("not unpacked again"));
  const Content again(source);
  BOOST_TEST((again.bytes() == text && again.packings() == std::set{"gzip"s}));
}

BOOST_AUTO_TEST_CASE(an_inspection_needs_only_the_start_of_a_file) {
  const std::string whole = gzip("%%MatrixMarket matrix coordinate real general\n9 9 2000000\n" +
                                 repeated("1 2 0.5\n", 2'000'000));
  const engine::Inspection inspection =
      engine::inspect({"m"}, whole.substr(0, whole.size() / 2), "");
  BOOST_TEST(inspection.refusal.empty());
  BOOST_TEST(
      inspection.text.starts_with(
          "m: gzip, going by its first 4 MiB\n\nAs a graph: directed, with the vertices 1 to 9; a "
          "general real Matrix Market file\n    source  target  weight\n    1       2       0.5\n"),
      inspection.text);
  std::vector<double> values(1'000'000, 1);
  values.back() = 0.5;
  const std::string array = engine::inspect({"a"}, npy("'<f8'", "(2, 500000)", values), "").text;
  BOOST_TEST(array.find("As a graph: directed; a NumPy array of 2 by 500000") != std::string::npos,
             array);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::testing
