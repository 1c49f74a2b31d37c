// An edge list is read on evidence. A doubt is refused, with the option that settles it.

#include "tests/formats/bytes/packing.hpp"
#include "tests/formats/graphs/graph_checks.hpp"

namespace understudy::testing {
namespace {

struct EvidenceChecks : GraphChecks {
  void settles(const std::string& text, const std::string& start, const Options& options,
               const std::string& expected) const {
    refuses(text, start, options.begin()->first);
    reads(text, expected, options);
  }

  const Options header{{"--header", "true"}};
  const Options adjacency{{"--format", "adjacency"}};
};

BOOST_FIXTURE_TEST_SUITE(evidence, EvidenceChecks)

BOOST_AUTO_TEST_CASE(a_first_line_without_evidence_needs_an_option) {
  const std::string words = "teacher,pupil\nann,bob\nbob,cy\n";
  settles(words, "g:1: nothing shows", header, "'ann'>'bob' 'bob'>'cy' ");
  settles(words, "g:1: nothing shows", kNoHeader, "'teacher'>'pupil' 'ann'>'bob' 'bob'>'cy' ");
  refuses(words, "g:1: ", "would be read as ('teacher', 'pupil') ('ann', 'bob') ('bob', 'cy')");
  settles("col1,col2\nu1,p7\nu2,p7\n", "g:1: nothing shows", header, "'u1'>'p7' 'u2'>'p7' ");
  settles("0,1\n5,6\n6,7\n", "g:1: nothing shows", header, "5>6 6>7 ");
  settles("0,1\nann,bob\n", "g:1: nothing shows", header, "'ann'>'bob' ");
  settles("0\t1\t2\n5\t6\t1\n", "g:1: nothing shows", header, "5>6 ");
  settles("0,1\n1,5\n1,7\n2,5\n", "g:1: nothing shows", header, "1>5 1>7 2>5 ");
  settles("1,2\nann,bob\nbob,cy\n", "g:1: nothing shows", header, "'ann'>'bob' 'bob'>'cy' ");
  settles("P1,P2\nP04637,P38398\n", "g:1: nothing shows", header, "'P04637'>'P38398' ");
  refuses("title\n7\n", "g:2: an endpoint is missing", "", header);
  settles("3\nann,bob\nbob,cy\ncy,di\n", "g:1: nothing shows", header,
          "'ann'>'bob' 'bob'>'cy' 'cy'>'di' ");
  refuses("Access denied\n", "g:1: the only line may be a header, or the error page",
          "--no-header");
}

BOOST_AUTO_TEST_CASE(a_line_of_counts_needs_an_option) {
  settles("4 3\n1 2\n2 3\n3 4\n", "g:1: this line may count", header, "1>2 2>3 3>4 ");
  settles("4 3\n1 2\n2 3\n3 4\n", "g:1: this line may count", kNoHeader, "4>3 1>2 2>3 3>4 ");
  settles("4 4 2\n1 2 9\n2 3 9\n", "g:1: this line may count", header, "1>2 2>3 ");
  settles("9,2\n1,2\n2,1\n3,4\n4,3\n", "g:1: this line may count", header, "1>2 2>1 3>4 4>3 ");
  refuses("5000 3000\n" + repeated("1 4000\n", 3000), "g:1: this line may count");
  refuses("3000 5000\n" + repeated("1 4000\n", 3000), "g:1: this line may count");
  refuses("5000 90000\n" + repeated("1 4000\n", 20), "g:1: this line may count");
  reads("4 3\n1 2\n2 3\n3 5\n", "4>3 1>2 2>3 3>5 ");
  reads("9 7\n1 2\n2 3\n", "9>7 1>2 2>3 ");
}

BOOST_AUTO_TEST_CASE(a_first_line_is_an_edge_if_it_is_like_the_rest_or_its_ids_occur_again) {
  reads("ann,bob\ncy,ann\n", "'ann'>'bob' 'cy'>'ann' ");
  reads("ann,bob,1\ncy,di,2.5\n", "'ann'>'bob' 'cy'>'di' ");
  reads("u1,p7\nu22,p8\n", "'u1'>'p7' 'u22'>'p8' ");
  reads("a@x.org b@y.org\nc@z.org d@x.org\n", "'a@x.org'>'b@y.org' 'c@z.org'>'d@x.org' ");
  reads("9f3a01bc,77e0ab12\n0c4d5e6f,a1b2c3d4\n", "'9f3a01bc'>'77e0ab12' '0c4d5e6f'>'a1b2c3d4' ");
  reads("0,1\n1,2\n", "0>1 1>2 ");
  reads("0 1\n2 3\n", "0>1 2>3 ");
  reads("0,1\n5,7\n7,0\n", "0>1 5>7 7>0 ");
  const std::string far = "ann,bob,x\n" + repeated("cy,di,ann\ndi,cy,x\nanna,bobby,x\n", 2000);
  refuses(far, "g:1: nothing shows");
  BOOST_TEST(read(far + "cy,bob,x\n").starts_with("'ann'>'bob' "));
}

BOOST_AUTO_TEST_CASE(a_relation_between_the_ids_needs_the_columns) {
  const Options ends{{"--columns", "1,3"}};
  const std::string start = "g:1: column 2 may be a relation";
  settles("a\tbinds\tb\nb\tcuts\tc\n", start, ends, "'a'>'b' 'b'>'c' ");
  settles("a treats x\nb treats y\na causes z\n", start, ends, "'a'>'x' 'b'>'y' 'a'>'z' ");
  settles("1 pp 2\n2 pp 3\n", start, ends, "1>2 2>3 ");
  settles("head,relation,tail\na,r,b\nb,r,c\n", start, {{"--columns", "head,tail"}},
          "'a'>'b' 'b'>'c' ");
  refuses("head,relation,tail\n1,0,2\n", "g:1: the header names no source and target");
  reads("a b knows\nb c likes\n", "'a'>'b' 'b'>'c' ");
  reads("u1,p1,buys\nu2,p2,buys\n", "'u1'>'p1' 'u2'>'p2' ");
  reads("u1,p1,2020-01-01\nu2,p1,2020-01-02\n", "'u1'>'p1' 'u2'>'p1' ");
}

BOOST_AUTO_TEST_CASE(lists_of_neighbours_are_read_only_as_such) {
  for (const char* text : {"1\t2,3\n2\t3\n", "1,\"[2, 3]\"\n2,[3]\n", "1 2 3\n2 3\n",
                           "1,2,3\n2,3\n", "1: 2 3\n2: 3\n", "# c\n1\t2\t3\r\n2\t3\r\n"})
    settles(text, "g:", adjacency, "1>2 1>3 2>3 ");
  for (const char* text :
       {"1: [2, 3]\n2: [3]\n3: []\n", "1:2,3\n2:3\n", "1\t2,3\n2\t3\n3\n", "1 2,3\n2 3.0\n"})
    reads(text, "1>2 1>3 2>3 ", adjacency);
  settles("a b c\nb c a\nc a\n", "g:1: the lines look like lists", adjacency,
          "'a'>'b' 'a'>'c' 'b'>'c' 'b'>'a' 'c'>'a' ");
  refuses("1 2 3 4\n2 3 4 1\n3 4 1 2\n4 1 2 3\n", "g:1: the lines look like lists");
  reads("a: ['b', 'c']\nb: ['http://c']\n", "'a'>'b' 'a'>'c' 'b'>'http://c' ", adjacency);
  reads("1 2 7\n1 3\n2 3 9\n", "1>2 1>3 2>3 ");
  const std::string cities = "New York,Rome,Oslo\nRome,Oslo\n";
  refuses(cities, "g:1: a space in", "--delimiter", adjacency);
  reads(cities, "'New York'>'Rome' 'New York'>'Oslo' 'Rome'>'Oslo' ",
        {{"--format", "adjacency"}, {"--delimiter", ","}});
  refuses("node,friends\na,b,c\n", "g:1: no value of", "--header", adjacency);
  reads("node,friends\na,b\n", "'a'>'b' ", {{"--format", "adjacency"}, {"--header", "true"}});
  refuses("1 2 3\n2 3 NaN\n", "g:2: 'NaN' in the list of neighbours", "", adjacency);
  reads("1 2 3\n2 3 NaN\n", "1>2 1>3 ", {{"--format", "adjacency"}, {"--max-bad-records", "1"}});
  needs.weights = true;
  refuses("1 2 3\n", "g: the job needs weights", "", adjacency);
}

BOOST_AUTO_TEST_CASE(a_matrix_with_names_is_refused_as_one) {
  for (const char* text :
       {",a,b,c\na,0,1,0\nb,0,0,2\nc,1,0,0\n", "a,b,c\n0,1,0\n0,0,1\n1,0,0\n",
        ",0,1,2\n0,1,1,0\n1,0,0,1\n2,1,0,0\n", "who,a,b,c\na,0,1,0\nb,0,0,2\nc,1,0,0\n"}) {
    refuses(text, "g:", "this is a dense matrix");
  }
}

BOOST_AUTO_TEST_CASE(punctuation_does_not_stay_in_the_ids) {
  const Options tuples{{"--format", "tuples"}};
  settles("(1,2)\n(2,3)\n", "g:1: the ids have brackets", tuples, "1>2 2>3 ");
  settles("[1, 2],\n[2, 3]\n", "g:1: the ids have brackets", tuples, "1>2 2>3 ");
  settles("('a', 'b')\n('b', 'c')\n", "g:1: the ids have brackets", tuples, "'a'>'b' 'b'>'c' ");
  settles("1: 2\n2: 3\n", "g:1: the ids have brackets", {{"--ids", "text"}}, "'1:'>'2' '2:'>'3' ");
  reads("Paris (TX),Rome\nParis (TX),Oslo\n", "'Paris (TX)'>'Rome' 'Paris (TX)'>'Oslo' ");
  needs.weights = true;
  reads("(1,2,0.5)\n", "1>2=0.5 ", tuples);
}

BOOST_AUTO_TEST_CASE(two_kinds_of_vertex_with_the_same_numbers_are_kept_apart_on_request) {
  const Options bipartite{{"--bipartite", "true"}};
  const std::string text = "buyer_id,shop_id\n1,2\n2,1.0\n";
  settles(text, "g:2: the header names two kinds", bipartite,
          "'buyer_id:1'>'shop_id:2' 'buyer_id:2'>'shop_id:1' ");
  settles(text, "g:2: the header names two kinds", {{"--columns", "1,2"}}, "1>2 2>1 ");
  refuses("user,item\n" + repeated("1,2\n", 2000) + "2,3\n", "g:2: the header names two kinds");
  reads("a a\nb a\n", "'source:a'>'target:a' 'source:b'>'target:a' ", bipartite);
  reads("user,item\n1,7\n2,8\n", "1>7 2>8 ");
  for (const std::string names : {"follower_id,followee_id", "user_id,friend_id", "winner,loser"})
    reads(names + "\n1,2\n2,1\n", "1>2 2>1 ");
  refuses("p sp 2 1\na 1 2 3\n", "g: --bipartite is for edge lists", "", bipartite);
}

BOOST_AUTO_TEST_CASE(what_a_file_says_about_itself_holds_unless_an_option_overrides_it) {
  const Options directed{{"--directed", "true"}};
  const std::string snap = "# Undirected graph: a.txt\r\n# Nodes: 3 Edges: 2\r\n1\t2\r\n";
  reads(snap + "2\t3\r\n", "undirected: 1>2 2>3 ");
  reads(snap + "2\t3\r\n3\t2\r\n", "1>2 2>3 3>2 ", directed);
  settles(snap, "g:2: the file ends after 1 of its 2 edges", {{"--ignore-edge-count", "true"}},
          "undirected: 1>2 ");
  reads("# Directed graph (each unordered pair of nodes is saved once)\n1 2\n", "1>2 ");

  const std::string gephi = "Source,Target,Type,Weight\n";
  reads(gephi + "1,2,Undirected,5\n", "undirected: 1>2 ");
  reads(gephi + "1,2,Undirected,5\n", "1>2 ", directed);
  reads(gephi + "1,2,road,5\n", "1>2 ");
  const std::string late = gephi + repeated("1,2,Undirected,5\n", 2000) + "2,3,Directed,1\n";
  refuses(late, "g:2002: the type of the first edges is undirected", "--directed");
  needs.weights = true;
  reads(gephi + "a,b,Undirected,5\nb,c,Directed,1\nc,c,Undirected,2\n",
        "'a'>'b'=5 'b'>'a'=5 'b'>'c'=1 'c'>'c'=2 ");
  needs = {.undirected = true};
  reads(gephi + "1,2,Undirected,5\n2,3,Directed,1\n", "1>2 2>3 ");
}

BOOST_AUTO_TEST_CASE(whole_numbers_that_are_written_as_floats_are_numbers) {
  reads("7.0,1e+05\n1.000000000000000000e+00,-2.00\n7,1.2e+07\n", "7>100000 1>-2 7>12000000 ");
  reads("1;2,0\n2;3,0\n", "1>2 2>3 ");
  reads("ann 7.0\nbob 7\n" + std::string(80, '\n'), "'ann'>'7' 'bob'>'7' ");
  reads("1.0 a\n2.0 1.0\n3.0 b\n", "'1.0'>'a' '2.0'>'1.0' '3.0'>'b' ");
  refuses("1.0,2.0\n2.0,NaN\n", "g:2: 'NaN' in column 2");
  refuses("1.0,2.0\n2.0,2.5\n", "g:2: '2.5' in column 2");
  refuses("1,2\n2,1.23457E+11\n", "g:2: '1.23457E+11' in column 2");
  refuses("1,2\n2,9.007199254740993e+15\n", "g:2: '9.007199254740993e+15' in column 2");
  refuses("1\t2\n2\t1.000\n", "g:2: '1.000' in column 2", "--decimal");
}

BOOST_AUTO_TEST_CASE(a_no_break_space_is_padding) {
  reads("from,to\n\u00a0a,b\u00a0 \nb,c\u00a0d\n", "'a'>'b' 'b'>'c\u00a0d' ");
  reads("1\u00a0\t2\n2\t3\u00a0\n", "1>2 2>3 ");
}

BOOST_AUTO_TEST_CASE(only_the_ids_must_be_utf8) {
  const std::string text = encoded("from,to\nЮг,Запад\n", "CP1251");
  refuses(text, "g:2: '\\xde\\xe3' in column 1 ('from') is not UTF-8",
          "--encoding, such as CP1252");
  reads(text, "'Юг'>'Запад' ", {{"--encoding", "CP1251"}});
  reads("# \xe9\nfrom,to,n\xf6te\na,b,\xe9\n", "'a'>'b' ");
  refuses("v\xf6n,nach\n1,2\n", "g: no column is named 'vön'", "--encoding",
          {{"--columns", "vön,nach"}});
}

BOOST_AUTO_TEST_CASE(the_weight_is_found_among_the_attributes_that_networkx_writes) {
  needs.weights = true;
  reads(
      "a b {'weight': 1.5}\nc d {'kind': 'x', 'weight': 2, 'n': 7}\ne f {'weight': "
      "np.float64(3e-1)}\n",
      "'a'>'b'=1.5 'c'>'d'=2 'e'>'f'=0.3 ");
  reads("1,2,{'weight': 1, 'n': 7}\n", "1>2=1 ");
  refuses("1 2 {'weight': 1}\n2 3 {'n': 4}\n", "g:2: the job needs a weight");
  refuses("1 2 {'weight': -1}\n", "g:1: the weight '-1'", "negative");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::testing
