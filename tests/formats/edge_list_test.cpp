#include "formats/edge_list.hpp"

#include <sys/stat.h>

#include <boost/test/unit_test.hpp>
#include <random>

#include "tests/support/temporary_folder.hpp"
#include "understudy/errors.hpp"

namespace understudy::testing {
namespace {

using namespace std::string_literals;

struct Reader : TemporaryFolder {
  /// The edges as "1>2 3>4 ", or the error without the folder.
  std::string read_path(const std::string& file, const char* columns = nullptr) const {
    try {
      const engine::EdgeList list(
          file, columns != nullptr ? std::optional(engine::parse_columns(columns)) : std::nullopt);
      std::vector<engine::IdEdge> edges(engine::EdgeList::most_edges(list.body().size()));
      const auto parsed = list.parse(list.body(), edges.data());
      if (parsed.bad_line) list.refuse(*parsed.bad_line);
      edges.resize(parsed.edges);
      std::string text;
      for (const auto [source, target] : edges) {
        text += std::to_string(source) + ">" + std::to_string(target) + " ";
      }
      return text;
    } catch (const InputError& error) {
      const std::string message = error.what();
      return message.starts_with(file) ? message.substr(path().string().size() + 1) : message;
    }
  }

  // Lines near the end of a file take the general path, so each text is read with a tail too.
  std::string read(const std::string& text, const char* columns = nullptr) const {
    std::string result = read_path(write("g", text), columns);
    BOOST_TEST(read_path(write("g", text + "\n#" + std::string(80, '-')), columns) == result);
    return result;
  }

  void refuses(const std::string& text, const std::string& start) const {
    BOOST_TEST(read(text).substr(0, start.size()) == start);
  }
};

BOOST_FIXTURE_TEST_SUITE(edge_lists, Reader)

BOOST_AUTO_TEST_CASE(ordinary_spellings_give_the_same_edges) {
  for (const char* text : {
           "1 20\n300 0\n",
           "1 20\n300 0",
           "1\t20\r\n300\t0\r\n",
           "1\t20\r\r\n300 0\r\r\n",
           "\ufeff1,20\n300,0\n",
           "# a, b\n% \"c\n\n1 20\n  # 5 6\n \t\n300 0\n\n",
           "  1   20  \n\t300 \t 0\t\n",
           "1\t\t20\n300\t0\n",
           "1, 20\n,\n300 , 0,,\n",
           "1;20;0,5\n300;0;1,5\n",
           "1 20 0,5\n300 0 1,5 2020-01-01\n",
           "1 20 {'weight': 3}\n300 0 {}\n",
           "1\t20\t12\" pipe\n300\t0\t\t\n",
           "\"1\",\"20\",\"a, \"\"b\"\"\"\n300,0,\"c\"\n",
           "from,to\n1,20\n300,0\n",
           "a b\n1 20\n300 0\n",
           "weight,Target,source_id\n9,20,1\n9,0,300\n",
           ",src,dst\n0,1,20\n1,300,0\n",
           "Edge label\tsource\ttarget\nin a\t1\t20\n\t300\t0\n",
       }) {
    BOOST_TEST(read(text) == "1>20 300>0 ", text << " gave " << read(text));
  }
}

BOOST_AUTO_TEST_CASE(ids_of_every_length_and_sign_are_read_exactly) {
  std::mt19937_64 random(1);
  std::string text = "9223372036854775807 -9223372036854775808\n100000000 10000000\n";
  std::string expected = "9223372036854775807>-9223372036854775808 100000000>10000000 ";
  for (int line = 0; line < 3000; ++line) {
    for (const char* after : {" >", "\n "}) {
      const std::string id = std::to_string(static_cast<std::int64_t>(random() >> random() % 64));
      text += id + after[0];
      expected += id + after[1];
    }
  }
  BOOST_TEST((read(text) == expected));
}

BOOST_AUTO_TEST_CASE(columns_are_chosen_by_number) {
  BOOST_TEST(read("x 1 2\ny 3 4\n", "3,2") == "2>1 4>3 ");
  BOOST_TEST(read("\"a,b\",1,2\n,3,4\n", "2,3,1") == "1>2 3>4 ");
  BOOST_TEST(read("New York\t1\t2\n", "2,3") == "1>2 ");
  BOOST_TEST(read("source,target\n1,2\n", "2,1") == "2>1 ");
  for (const char* columns : {"1", "0,1", "2,2", "a,b", "1,2,3,4", "1,,2", ""}) {
    BOOST_TEST(read("1 2\n", columns).starts_with("--columns needs the numbers"));
  }
}

BOOST_AUTO_TEST_CASE(a_bad_line_is_refused_with_its_number_and_cause) {
  refuses("# c\n1 2\n\n3\n", "g:4: an edge needs 2 columns, but '3' has 1");
  refuses("1 2\n3 4x\n", "g:2: '4x' in column 2 is not a whole number");
  refuses("1 2\n3 4.0\n", "g:2: '4.0' in column 2 is not a whole number");
  refuses("1 2\n+3 4\n", "g:2: '+3' in column 1 is not a whole number");
  refuses("1 2\n3 4\xb2\n", "g:2: '4\\xb2' in column 2");
  refuses("ann bob\nbob cy\n", "g:1: 'ann' in column 1 is not a whole number");
  refuses("1 2\n007 4\n", "g:2: '007' in column 1 has a leading zero");
  refuses("1 2\n3 9223372036854775808\n", "g:2: '9223372036854775808' in column 2 is too large");
  refuses("1 2\n3 18446744073709551617\n", "g:2: '18446744073709551617' in column 2 is too large");
  refuses("1 2\n" + std::string(500, '7') + " 1\n", "g:2: '" + std::string(40, '7') + "...' in");
}

BOOST_AUTO_TEST_CASE(what_could_be_misread_is_refused) {
  refuses("1,2,9\n3,,9\n", "g:2: column 2 is empty");
  refuses("1\t2\t9\n3\t\t9\n", "g:2: column 2 is empty");
  refuses("1\t2\t9\n\t4\t9\n", "g:2: column 1 is empty");
  refuses("1\t2\n1,000\t2,000\n", "g:2: '1,000' in column 1");
  refuses("1,500\t2,500\n", "g:1: '500\\x092' in column 2");
  refuses("12 345\t6\n", "g:1: '12 345' in column 1");
  refuses("1,2\n#N/A,4\n", "g:2: '#N/A' in column 1");
  refuses("1 2\r3 4\r5 6\r", "g:1: a carriage return stands alone");
  refuses("1 2 9\r3 4 9\r", "g:1: a carriage return stands alone");
  refuses("# c\r1 2\n3 4\n", "g:1: a carriage return stands alone");
  refuses("1,2,\"a\n3,4,b\"\n", "g:1: a quoted field is not closed");
  refuses("row,a,b\n0,1,2\n", "g:1: the header names no source and target");
  refuses("% bip unweighted\n1 1\n", "g:1: the two sides of a bipartite");
  refuses("1 2 3 4\n2 3\n3 1 4\n", "g: the lines differ in length like lists of neighbours");
  BOOST_TEST(read("1 2 3 4\n2 3\n3 1 4\n", "1,2") == "1>2 2>3 3>1 ");
}

BOOST_AUTO_TEST_CASE(other_formats_are_refused_by_name) {
  refuses("%%MatrixMarket matrix coordinate real general\n2 2 1\n1 2 1\n", "g: this is a Matrix M");
  refuses("c roads\np sp 2 1\na 1 2 5\n", "g: this is a DIMACS file");
  refuses("*Vertices 2\n1 2\n", "g: this is a Pajek file");
  refuses("\x1f\x8b\x08", "g: this is compressed with gzip");
  refuses("\xff\xfe\x31\0 \0"s, "g: this is UTF-16");
  refuses("1\0 \0\x32\0"s, "g: this is binary data or UTF-16");
  BOOST_TEST(
      read_path(write("g", "4 5\n2 3 4\n1 3\n1 2 4\n1 3\n")).starts_with("g: this is a METIS"));
  BOOST_TEST(
      read_path(write("g.graph", "3 3\n2 3\n1 3\n1 2\n")).starts_with("g.graph: this is a ME"));
  BOOST_TEST(read_path(write("g.graph", "1 2\n2 3\n3 1\n")) == "1>2 2>3 3>1 ");
}

BOOST_AUTO_TEST_CASE(what_is_no_file_is_refused) {
  BOOST_REQUIRE(::mkfifo((path() / "pipe").c_str(), 0600) == 0);
  std::filesystem::create_directory(path() / "parts");
  BOOST_TEST(read_path(path() / "pipe").starts_with("pipe: a pipe or device"));
  BOOST_TEST(read_path(path() / "parts").starts_with("parts: this is a folder"));
  BOOST_TEST(read_path(path() / "none") == "none: No such file or directory");
}

BOOST_AUTO_TEST_CASE(a_konect_header_tells_the_direction) {
  BOOST_TEST(engine::EdgeList(write("g", "% sym unweighted\n1 2\n"), {}).declares_undirected());
  BOOST_TEST(!engine::EdgeList(write("g", "% asym positive\n1 2\n"), {}).declares_undirected());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::testing
