// Graphs in other formats than edge lists.

#include <cmath>

#include "tests/formats/bytes/packing.hpp"
#include "tests/formats/graphs/graph_checks.hpp"

namespace understudy::testing {
namespace {

using namespace std::string_literals;

const std::string kMatrix = "%%MatrixMarket matrix coordinate ";

BOOST_FIXTURE_TEST_SUITE(graph_formats, GraphChecks)

BOOST_AUTO_TEST_CASE(a_matrix_is_a_graph_with_its_declared_vertices) {
  reads(kMatrix + "pattern general\n% c\n\n 5 5 2\n1 2\n\n% d\n 3\t1 \n", "5 vertices: 1>2 3>1 ");
  reads("%MatrixMarket MATRIX Coordinate Real Symmetric\r2 2 1\r2 1 -4\r",
        "undirected: 2 vertices: 2>1 ");
  reads(kMatrix + "pattern general\n3 3 0\n", "3 vertices: ");
  needs = {.weights = true, .negative_weights = true};
  reads(kMatrix + "real skew-symmetric\n3 3 1\n2 1 1.5D+01\n", "3 vertices: 2>1=15 1>2=-15 ");
  needs.negative_weights = false;
  refuses(kMatrix + "real skew-symmetric\n3 3 1\n2 1 4\n", "g:3: the mirror image of '4'",
          "negative");
  refuses(kMatrix + "pattern general\n2 2 1\n1 2\n", "g: the job needs weights");
}

BOOST_AUTO_TEST_CASE(a_matrix_that_is_no_whole_graph_is_refused) {
  const std::string lines = repeated("1 2\n", 40);
  refuses(kMatrix + "pattern general\n3 4 0\n", "g:2: the matrix is not square (3 by 4)");
  refuses(kMatrix + "complex general\n2 2 0\n", "g:1: the file says 'complex'");
  refuses(kMatrix + "pattern general\n2 2 41\n" + lines, "g:2: the file ends after 40 of its 41");
  refuses(kMatrix + "pattern general\n2 2 39\n" + lines,
          "g:2: the file declares 39 entries, but has 40");
  refuses(kMatrix + "pattern general\n2 2 81\n" + lines + "1 3\n" + lines,
          "g:43: row 1, column 3 is outside");
  reads(kMatrix + "pattern general\n2 2 2\n0 1\n2 1\n", "2 vertices: 2>1 ",
        {{"--max-bad-records", "1"}});
  name = "g.mtx";
  refuses("3 3 1\n1 2 1\n", "g.mtx:1: a Matrix Market file starts like");
  reads("1 2\n", "1>2 ");
}

BOOST_AUTO_TEST_CASE(a_small_file_cannot_declare_any_number_of_vertices) {
  for (const std::string count : {"1000000000000", "3000000000"}) {
    const std::string error = "g:2: the file declares " + count + " vertices, which is too many";
    refuses(kMatrix + "pattern general\n" + count + " " + count + " 1\n1 2\n", error);
    refuses("c\np sp " + count + " 1\na 1 2 3\n", error);
    refuses("%\n" + count + " 1\n2\n1\n", error, "", {{"--format", "metis"}});
  }
  refuses("p sp 99999999999999999999 0\n", "g:1: '99999999999999999999' is too large");
}

BOOST_AUTO_TEST_CASE(dimacs_has_arcs_or_edges) {
  reads("c x\np edge 4 2\nn 1 7\ne 1 2\nc y\ne 3 1\n", "undirected: 4 vertices: 1>2 3>1 ");
  reads("p tw 3 1\n1 2\n", "undirected: 3 vertices: 1>2 ");
  reads("c d\np q\na b\n", "'c'>'d' 'p'>'q' 'a'>'b' ", kNoHeader);
  refuses("p sp 2 2\na 1 2 5\n", "g:1: the file ends after 1 of its 2 edges");
  refuses("p sp 2 1\na 1\n", "g:2: an endpoint is missing");
  refuses("a 1 2 5\na 2 1 5\n", "g:1: a DIMACS graph starts with a problem line", "--format edges");
  needs.weights = true;
  reads("p sp 3 1\r\na 1 2 5\r\n", "3 vertices: 1>2=5 ");
  reads("p max 2 1\nn 1 s\nn 2 t\na 1 2 7\n", "2 vertices: 1>2=7 ");
  reads("p min 2 1\nn 1 4\na 1 2 0 7 3\n", "2 vertices: 1>2=3 ");
  refuses("p edge 2 1\ne 1 2\n", "g: the job needs weights");
}

BOOST_AUTO_TEST_CASE(metis_is_read_in_each_of_its_forms) {
  const std::string graph = "undirected: 4 vertices: ";
  for (const char* text :
       {"% c\n4 2\n2 4\n1\n\n% d\n1\n\n", "4 2 000\r2 4\r1\r\r1", "4 2 10\n7 2 4\n7 1\n7\n7 1\n",
        "4 2 110 2\n1 7 7 2 4\n1 7 7 1\n1 7 7\n1 7 7 1\n", "4 2 1\n2 5 4 6\n1 5\n\n1 6\n"}) {
    reads(text, graph + "1>2 1>4 ");
  }
  needs.weights = true;
  reads("4 2 011\n7 2 5 4 6\n7 1 5\n7\n7 1 6\n", graph + "1>2=5 1>4=6 ");
  refuses("2 1\n2\n1\n", "g:1: the job needs weights");
}

BOOST_AUTO_TEST_CASE(metis_is_told_from_an_edge_list) {
  const std::string triangle = "3 3\n2 3\n1 3\n1 2\n";
  refuses(triangle, "g: this may be a METIS file or an edge list", "--format metis");
  reads(triangle, "3>3 2>3 1>3 1>2 ", {{"--format", "edges"}, {"--no-header", "true"}});
  refuses("3 3\n2 3\n3 1\n2 3\n", "g:1: this line may count", "--no-header");
  reads("3 3\n2 3\n3 1\n2 3\n", "3>3 2>3 3>1 2>3 ", kNoHeader);
  name = "g.graph";
  reads(triangle, "undirected: 3 vertices: 1>2 1>3 2>3 ");
  reads("1 2\n2 3\n3 1\n", "1>2 2>3 3>1 ");
  refuses("5 2\n2\n1\n", "g.graph:1: the file ends after 2 of its 5");
  refuses("2 2\n2\n1\n", "g.graph:1: the file ends after 1 of its 2 edges");
  refuses("3 1\n2\n3\n\n", "g.graph: a METIS file lists each edge at both of its ends");
  refuses("2 1\n1\n0\n", "g.graph:3: '0' is outside", "", {{"--max-bad-records", "5"}});
  refuses("2 1\n2\n1\n1\n", "g.graph:4: the METIS file declares 2 vertices");
}

BOOST_AUTO_TEST_CASE(numpy_arrays_of_any_type_and_order_are_edges) {
  const std::string edges = "1>-2 3>4 5>6 7>8 ";
  reads(npy<std::int64_t>("'<i8'", "(4, 2)", {1, -2, 3, 4, 5, 6, 7, 8}), edges);
  reads(npy<std::int16_t>("'>i2'", "(4, 2)", {1, 3, 5, 7, -2, 4, 6, 8}, true), edges);
  reads(npy<std::int8_t>("'|i1'", "(2, 4)", {1, 3, 5, 7, -2, 4, 6, 8}), edges);
  reads(gzip(npy<float>("'<f4'", "(4, 2)", {1, -2, 3, 4, 5, 6, 7, 8})), edges);
  reads(npy<std::uint16_t>("'<f2'", "(1, 2)", {0x3c00, 0xc000}), "1>-2 ");
  needs.weights = true;
  reads(npy<double>("'>f8'", "(1, 3)", {1, 2, 0.5}), "1>2=0.5 ");
  reads(npy<std::uint32_t>("[('weight', '<u4'), ('dst', '<u4'), ('src', '<u4')]", "(1,)",
                           {9, 4000000000, 1}),
        "1>4000000000=9 ");
}

BOOST_AUTO_TEST_CASE(other_numpy_arrays_are_refused) {
  const std::vector<double> nine(9);
  refuses(npy<double>("'<f8'", "(3, 2)", {1, 2, 3, 4.5, 5, std::nan("")}),
          "g: row 2: 4.5 in column 2 is no id");
  refuses(npy<float>("'<f4'", "(1, 2)", {1, 16777216}), "g: row 1: 16777216 in column 2 is no id");
  refuses(npy<std::uint64_t>("'<u8'", "(1, 2)", {1, UINT64_MAX}), "g: row 1: 18446744073709551615");
  refuses(npy("'<f8'", "(1000000000000, 2)", nine),
          "g: the NumPy array declares 1000000000000 by 2", "cut off");
  refuses(npy("'<f8'", "(9,)", nine), "g: a NumPy array of 9 is no list of edges");
  refuses(npy("'<f8'", "(1, 3, 3)", nine), "g: the NumPy array has 3 dimensions");
  refuses(npy("'<f8'", "(4, 4)", std::vector<double>(16)),
          "g: a NumPy array of 4 by 4 may be a dense", "--columns");
  refuses(npy("'|O'", "(9,)", nine), "g: the NumPy array holds values of type '|O'");
  refuses(npy("'<f8'", "(9,)", nine).substr(0, 50), "g: the NumPy array is cut off");
}

BOOST_AUTO_TEST_CASE(formats_that_are_not_read_are_refused_by_name) {
  refuses("PAR1\x15\x04", "g: this is Parquet", "name the file itself");
  refuses("PK\3\4\x14\0[Content_Types].xml"s, "g: this is an Excel workbook", "CSV");
  refuses("\xd0\xcf\x11\xe0\xa1", "g: this is an Excel workbook");
  refuses("7z\xbc\xaf\x27\x1c", "g: this is a 7-Zip archive");
  refuses("\1\2\3\4 5\n", "g: this is binary data");
  refuses("*Vertices 2\n1 2\n", "g: this is a Pajek file");
  refuses("<?xml version=\"1.0\"?>\n<graphml a>", "g: this is XML");
  refuses("graph\n[\n node [\n", "g: this is a GML file");
  refuses("digraph G {\na -> b\n}", "g: this is a Graphviz file");
  refuses("{\"source\": 1, \"target\": 2}\n", "g: this is JSON");
  refuses("+1 1:0.5 2:3\n", "g: this is a LIBSVM table, and not a graph");
  reads("PAR1 BZh\ngraph ustar\n", "'PAR1'>'BZh' 'graph'>'ustar' ", kNoHeader);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::testing
