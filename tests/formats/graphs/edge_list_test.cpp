#include <random>

#include "tests/formats/graphs/graph_checks.hpp"

namespace understudy::testing {
namespace {

using namespace std::string_literals;

// Lines near the end of a file take the general path, so each text is read with a tail too.
struct EdgeListChecks : GraphChecks {
  void reads(const std::string& text, const std::string& expected,
             const Options& options = {}) const {
    for (const std::string& tail : {""s, std::string(80, '\n')})
      GraphChecks::reads(text + tail, expected, options);
  }
  void refuses(const std::string& text, const std::string& start, const std::string& remedy = "",
               const Options& options = {}) const {
    for (const std::string& tail : {""s, std::string(80, '\n')})
      GraphChecks::refuses(text + tail, start, remedy, options);
  }
};

BOOST_FIXTURE_TEST_SUITE(edge_lists, EdgeListChecks)

BOOST_AUTO_TEST_CASE(ordinary_spellings_give_the_same_edges) {
  for (const char* text : {
           "1 20\n300 0\n",
           "1 20\n300 0",
           "1\t20\r\n300\t0\r\n",
           "1 20\r300 0\r",
           "# c\r1 20 9\n300 0 9\r\n\x1a",
           "1\t20\r\r\n300 0\r\r\n",
           "\ufeff1,20\n\ufeff300,0\n",
           "# a, b\n% \"c\n\n1 20\n  # 5 6\n#7 8\n \t\n300 0\n\n",
           "  1   20  \n\t300 \t 0\t\n",
           "1\t\t20\n300\t0\n",
           "1, 20\n,\n300 , 0,,\n",
           "1,\t20\n300,\t0\n",
           "1|20\n300|0\n",
           "sep=:\n1:20\n300:0\n",
           "1;20;0,5\n300;0;1,5\n",
           "1 20 0,5\n300 0 1,5 2020-01-01\n",
           "1\t20 0.5\n300\t0 1.5\n",
           "1 20 {'weight': 3, 'a': 1}\n300 0 {}\n",
           "1\t20\t12\" pipe\n300\t0\t\t\n",
           "1,20,\"open\n300,0,\xff\n",
           "\"1\",\"20\",\"a, \"\"b\"\"\"\n300,0,\"c\"\n",
           "1,20,\"a\n5,6\n\nb\"\n300,0,c\n",
           "#nodes #edges\n#4 2\n1 20\n300 0\n",
           "My first graph\n1 20\n300 0\n",
       }) {
    reads(text, "1>20 300>0 ");
  }
}

BOOST_AUTO_TEST_CASE(a_header_is_known_by_its_names_or_as_text_above_numbers) {
  for (const char* text : {
           "from,to\n1,20\n300,0\n",
           "a b\n1 20\n300 0\n",
           "caller,callee,minutes\n1,20,5\n300,0,5\n",
           "weight,Target,source_id\n9,20,1\n9,0,300\n",
           ":END_ID,:START_ID\n20,1\n0,300\n",
           ",src,dst\n0,1,20\n1,300,0\n",
           ",0,1\n0,1,20\n1,300,0\n",
           "\"a\" \"b\"\n\"1\" 1 20\n\"2\" 300 0\n",
           "Edge label\tsource\ttarget\nin a\t1\t20\n\t300\t0\n",
           "Calls of 2024,,\nExported,2024,\n,,\nto,from,\n20,1,\n0,300,\n",
           "Calls,all\n\ncaller,callee\n1,20\n300,0\n",
           "# made today\n# ToNodeId\tFromNodeId\n20\t1\n0\t300\n",
       }) {
    reads(text, "1>20 300>0 ");
  }
  const std::string edges = "'a'>'b' 'c'>'d' ";
  for (const char* text :
       {"TARGET;Source\nb;a\nd;c\n", "x,y,z\na,b,1\nc,d,2\n", "Title\nnode1 node2\na b\nc d\n",
        "#source,target\na,b\nc,d\n", "By,me\n\nfrom,to\na,b\nc,d\n", "a,b,NaN\nc,d,1\n",
        "Who,,How long\nx,y,z\na,b,1\nc,d,2\n"}) {
    reads(text, edges);
  }
  reads("node1 node2\nnode3 node4\n", "'node1'>'node2' 'node3'>'node4' ");
  reads("a,b,heavy\nb,c,1\n", "'a'>'b' 'b'>'c' ");
  reads("x,y\na,b\nc,d\n", edges, {{"--header", "true"}});
  reads("from,to\na,b\n", "'from'>'to' 'a'>'b' ", {{"--no-header", "true"}});
  refuses("x,y\nfrom,to\na,b\n", "g:2: this line looks like a header", "--no-header");
  for (const char* header : {"row,a,b", "date,a,b", "a,b,source"}) {
    refuses(header + "\n0,1,2\n"s, "g:1: the header names no source and target", "--columns");
  }
}

BOOST_AUTO_TEST_CASE(counts_and_titles_above_the_edges_are_skipped_as_a_header) {
  const auto settles = [&](const std::string& text, const std::string& expected) {
    refuses(text, "g:1: ", "give --header");
    reads(text, expected, {{"--header", "true"}});
  };
  settles("9\n1 2\n2 3\n", "1>2 2>3 ");
  settles("9\n2\n1 2\n2 3\n", "1>2 2>3 ");
  settles("Report,\n,\nperson,friend\nann,bob\n", "'ann'>'bob' ");
  needs.weights = true;
  settles("9 2\n1 2 0.5\n2 3 4\n", "1>2=0.5 2>3=4 ");
  settles("9\n2\n1 2 0.5\n2 3 4\n", "1>2=0.5 2>3=4 ");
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

BOOST_AUTO_TEST_CASE(any_other_ids_are_text_and_stay_as_they_are) {
  const auto reads = [&](const std::string& text, const std::string& expected) {
    const bool named = text.starts_with("to|from");
    this->reads(text, expected, named ? Options{} : kNoHeader);
  };
  reads("1 2\n007 4\n", "'1'>'2' '007'>'4' ");
  reads("1 18446744073709551617\n", "'1'>'18446744073709551617' ");
  reads("1 ann\n2 NA\n3 bob\n", "'1'>'ann' '2'>'NA' '3'>'bob' ");
  reads("Route 66,Route 5\n a b , c\n", "'Route 66'>'Route 5' 'a b'>'c' ");
  reads("Doe, J;Roe, K\nA, B;C, D\n", "'Doe, J'>'Roe, K' 'A, B'>'C, D' ");
  reads("\"a \"\"b\"\"\",\" c\"\n\"d \\\"e\\\"\",\"f\r\ng\"\n",
        "'a \"b\"'>' c' 'd \"e\"'>'f\r\ng' ");
  reads("\"Al\" Y\tb\n5\" pipe\tc\n", "'\"Al\" Y'>'b' '5\" pipe'>'c' ");
  reads("#ai #ml\n# note\n#go #ai\n", "'#ai'>'#ml' '#go'>'#ai' ");
  reads("to|from\na\t1|b\nc\t2|d\n", "'b'>'a\t1' 'd'>'c\t2' ");
  reads("10.0.0.1 10.0.0.2\n", "'10.0.0.1'>'10.0.0.2' ");
  this->reads("1 2.0\n", "'1'>'2.0' ", {{"--ids", "text"}});
}

BOOST_AUTO_TEST_CASE(the_whole_file_decides_and_not_its_head) {
  const std::string head = repeated("1 2\n", 20'000);
  BOOST_TEST((read(head + "03 4\n") == repeated("'1'>'2' ", 20'000) + "'03'>'4' "));
  BOOST_TEST(read(head + repeated("a b\n", 1000)).ends_with("'a'>'b' "));
  BOOST_TEST(
      read(repeated("1,2\n", 20'000) + "3,4,\"" + head + "\"\n5,6\n").ends_with("1>2 3>4 5>6 "));
  refuses(head + "3 x\n" + head, "g:20001: 'x' in column 2 is not a whole number", "--ids text");
  refuses("3 x\n" + repeated("4 x\n", 30) + head, "g:1: 'x' in column 2");
}

BOOST_AUTO_TEST_CASE(a_stray_cell_among_numbers_is_pointed_out) {
  refuses("1 2\n3 4.5\n", "g:2: '4.5' in column 2 is not a whole number", "--ids text");
  refuses("1 2\n+3 4\n", "g:2: '+3' in column 1 is not a whole number",
          "--ids numbers if it means 3");
  refuses("1 2\nNaN 4\n", "g:2: 'NaN' in column 1", "--ids text");
  refuses("1 ann\n2 bob\nnull cy\n", "g:3: 'null' in column 1");
  refuses("1 2\n2 3\n3 1\n3 4\xb2\n", "g:4: '4\\xb2' in column 2");
  refuses("1\t2\n1,000\t2,000\n", "g:2: '1,000' in column 1");
  refuses("12 345\t6\n", "g:1: '12 345' in column 1");
  refuses("a,b\n1,2\na,b\n3,4\n", "g:3: 'a,b' looks like a repeated header");
  refuses("1,2\nfrom,to\n3,4\n", "g:2: 'from,to' looks like a repeated header");
  refuses("from,to\n-,-\n3,4\n", "g:2: '-,-' looks like a repeated header");
  refuses("from,to\na,b\nfrom,to\n", "g:3: 'from,to' looks like a repeated header");
  reads("1 2.0\n+3 004\n5e0 -6.00\n", "1>2 3>4 5>-6 ", {{"--ids", "numbers"}});
  refuses("1 2.5\n", "g:1: '2.5' in column 2", "", {{"--ids", "numbers"}});
  reads("1 2\nNaN 4\n", "'1'>'2' 'NaN'>'4' ", {{"--ids", "text"}});
}

BOOST_AUTO_TEST_CASE(columns_are_chosen_by_number_or_name) {
  const auto columns = [](const char* text) { return Options{{"--columns", text}}; };
  reads("x 1 2\ny 3 4\n", "2>1 4>3 ", columns("3,2"));
  reads("\"a,b\",1,2\n,3,4\n", "1>2 3>4 ", columns("2,3,1"));
  reads("New York\t1\t2\n", "1>2 ", columns("2,3"));
  reads("source,target\n1,2\n", "2>1 ", columns("2,1"));
  reads("day,who,whom\nmon,a,b\n", "'b'>'a' ", columns("Whom,who"));
  refuses("x,y\n1,2\n", "g: no column is named 'z'; the header has 'x', 'y'", "", columns("x,z"));
  for (const char* text : {"1", "0,1", "2,2", "1,2,3,4", "1,,2", ""}) {
    refuses("1 2\n", "--columns needs", "", columns(text));
  }
}

BOOST_AUTO_TEST_CASE(a_missing_endpoint_is_refused_with_its_line) {
  refuses("# c\n1 2\n\n3\n", "g:4: an endpoint is missing: column 2 is empty in '3'");
  refuses("1,2,9\r3,,9\r", "g:2: an endpoint is missing: column 2 is empty");
  refuses("1\t\t9\n3\t4\t9\n", "g:1: an endpoint is missing: column 2 is empty");
  refuses("1\t2\t9\n\t4\t9\n", "g:2: an endpoint is missing: column 1 is empty");
  refuses("a,b\n#N/A,b\n", "g:2: an endpoint is missing: column 1 is '#N/A'");
  refuses("a\tb\nb\td\nNew York\n", "g:3: an endpoint is missing");
  refuses("1,2,\"a\nb\"\n3\n", "g:3: an endpoint is missing");
}

BOOST_AUTO_TEST_CASE(what_could_be_misread_is_refused_and_an_option_settles_it) {
  const auto settles = [&](const std::string& text, const std::string& start,
                           const Options& options, const std::string& expected) {
    refuses(text, start, options.begin()->first);
    reads(text, expected, options);
  };
  const std::string stray_quotes = "1,2,\"a\n3,4,b\"\n";
  settles(stray_quotes, "g:1: a quote opens here", {{"--quotes", "on"}}, "1>2 ");
  settles(stray_quotes, "g:1: a quote opens here", {{"--quotes", "off"}}, "1>2 3>4 ");
  settles("a,b\nb,\"d\n", "g:2: a quoted field is not closed", {{"--quotes", "off"}},
          "'a'>'b' 'b'>'\"d' ");
  settles("a,b\n#c,d\nb,a\n", "g:2: '#c,d' may be a comment", {{"--comment", "none"}},
          "'a'>'b' '#c'>'d' 'b'>'a' ");
  settles("a,b\n#c,d\nb,a\n", "g:2: '#c,d' may be a comment", {{"--comment", "#"}},
          "'a'>'b' 'b'>'a' ");
  settles("a,b;c,d\nc,d;e,f\n", "g:2: both ';' and ','", {{"--delimiter", ";"}},
          "'a,b'>'c,d' 'c,d'>'e,f' ");
  settles("a b 1,5\nb c 2,5\n", "g:2: both ',' and ' '", {{"--delimiter", "blanks"}},
          "'a'>'b' 'b'>'c' ");
  settles("a b\nb c\nNew York a\n", "g:3: 'New York a' has 3 fields", {{"--columns", "1,2"}},
          "'a'>'b' 'b'>'c' 'New'>'York' ");
  settles("a -> b\nb -> c\n", "g:1: column 2 may be a relation", {{"--columns", "1,3"}},
          "'a'>'b' 'b'>'c' ");
  settles("1 2 3 4\n2 3\n3 1 4\n", "g:1: the lines look like lists of neighbours",
          {{"--columns", "1,2"}}, "1>2 2>3 3>1 ");
  settles("0,1,1\n1,0,0\n1,0,0\n", "g:1: this is a dense matrix", {{"--columns", "1,2"}},
          "0>1 1>0 1>0 ");
  settles("% bip unweighted\n1 1\n", "g:1: the two sides of a bipartite", {{"--bipartite", "true"}},
          "'source:1'>'target:1' ");
  refuses("a,b\nc\0,b\n"s, "g:2: 'c\\x00' in column 1 holds a zero byte");
}

BOOST_AUTO_TEST_CASE(weights_are_found_and_read_in_the_style_of_the_file) {
  needs.weights = true;
  for (const char* text :
       {"1 2 0.5\n3 4 1250\n", "1;2;0,5\n3;4;1250\n", "1\t2\t0,5\n3\t4\t+1,25E3\n",
        "1,2,\"0,5\"\n3,4,1250\n", "year,Cost (EUR),to,from\n1999,.5,2,1\n2000,1250,4,3\n",
        "a,b,minutes\n1,2,0.5\n3,4,1250\n"}) {
    reads(text, "1>2=0.5 3>4=1250 ");
  }
  reads("a b 0.5 x\nc d 2 y\n", "'a'>'b'=0.5 'c'>'d'=2 ");
  refuses("1;2;3\n3;4;1.250\n", "g:2: the point in '1.250'", "--decimal");
  reads("1;2;3\n3;4;1.250\n", "1>2=3 3>4=1250 ", {{"--decimal", "comma"}});
  refuses("1\t2\t1,250\n", "g:1: the weight '1,250' in column 3 has a comma", "--decimal");
  reads("1\t2\t1,250.5\n", "1>2=1250.5 ", {{"--decimal", "point"}});
  refuses("1,2,3\n2,3,4\n3,4,1,5\n", "g:3: a comma may have cut the weight '1,5'");
  refuses("1 2\n", "g:1: the job needs a weight in column 3");
  refuses("from,to,year\n1,2,1999\n", "g:1: the job needs weights", "--columns");
  refuses("from,to,a,b\n1,2,3,4\n", "g:1: the header names no weight", "--columns");
}

BOOST_AUTO_TEST_CASE(a_konect_header_tells_the_direction_and_the_length) {
  reads("% sym unweighted\n1 2\n", "undirected: 1>2 ");
  reads("% asym positive\n% 1 2 2\n1 2\n", "1>2 ");
  refuses("% asym positive\n% 3 2 2\n1 2\n", "g:2: the file ends after 1 of its 3 edges",
          "--ignore-edge-count");
}

BOOST_AUTO_TEST_CASE(bad_records_are_skipped_up_to_a_count_or_a_share) {
  const std::string text = "1 2\n3\n4 NaN\n5 6\n";
  for (const char* most : {"2", "50%"}) reads(text, "1>2 5>6 ", {{"--max-bad-records", most}});
  for (const char* most : {"1", "49.9%", "0"}) {
    refuses(text, "g:2: an endpoint", "2 of 4 records are bad", {{"--max-bad-records", most}});
  }
  refuses("1,\n", "g:1: an endpoint", "1 of 1", {{"--max-bad-records", "100%"}});
  refuses(text, "--max-bad-records needs", "", {{"--max-bad-records", "101%"}});
}

BOOST_AUTO_TEST_CASE(ids_and_rows_are_read_up_to_their_limits) {
  const std::string id(engine::kMostIdBytes, 'x');
  BOOST_TEST((read("a " + id, kNoHeader) == "'a'>'" + id + "' "));
  GraphChecks::refuses("a b\na x" + id, "g:2: the id in column 2 is longer than the limit");
  const std::string wide = "1,2" + repeated(",3", engine::kMostFields - 2);
  BOOST_TEST(read_graph({name}, wide, {}, 1) == "1>2 ");
  BOOST_TEST(read_graph({name}, wide + ",3", {}, 1).starts_with("g:1: the line has more fields"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::testing
