#include <boost/test/unit_test.hpp>
#include <random>

#include "tests/formats/bytes/packing.hpp"
#include "tests/kernels/kernel_threads.hpp"
#include "tests/support/temporary_folder.hpp"
#include "understudy/row_ids.hpp"

namespace understudy::testing {
namespace {

struct Reading : Job {
  Reading(const std::string& path, int worker, int workers, const detail::InputSetup& setup = {}) {
    detail::JobAccess::place(*this, worker, workers);
    input.set_path(path);
    input.set_setup(setup);
  }
  void superstep(Step& /*step*/) override {}

  Input input{this, "data", ""};
};

struct Files {
  /// All workers' shares joined as "names | rows", or the error that every failing worker gives.
  std::string table(const std::string& text, const std::string& label, int workers) const {
    const std::string path = folder.write("t", text);
    std::string names;
    std::string rows;
    std::string error;
    std::size_t count = 0;
    for (int worker = 0; worker < workers; ++worker) {
      try {
        const Table share = Reading(path, worker, workers, setup).input.table(label);
        names.clear();
        for (const std::string& name : share.names) names += name + " ";
        for (std::size_t at = 0; at < share.values.size(); ++at) {
          rows += " " + detail::to_text(share.values[at]);
          if ((at + 1) % share.shape.columns != 0) continue;
          rows += share.labels.empty() ? ";" : "=" + share.labels[at / share.shape.columns] + ";";
        }
        if (error.empty()) BOOST_TEST(share.shape.first_row == count);
        count += share.shape.rows;
        if (error.empty() && worker + 1 == workers) BOOST_TEST(share.shape.total_rows == count);
      } catch (const InputError& thrown) {
        const std::string message = thrown.what() + path.size();
        if (!error.empty()) BOOST_TEST(message == error);
        error = message;
      }
    }
    return error.empty() ? names + "|" + rows : error;
  }

  void reads(const std::string& text, const std::string& label, const std::string& expected) const {
    for (const int workers : {1, 2, 3, static_cast<int>(text.size()) + 1}) {
      BOOST_TEST_INFO(text);
      BOOST_TEST(table(text, label, workers) == expected);
    }
  }

  void refuses(const std::string& text, const std::string& label, const std::string& start) const {
    const std::string error = table(text, label, 1);
    BOOST_TEST(error.substr(0, start.size()) == start);
    reads(text, label, error);
  }

  std::string matrix(const std::string& text, int workers) const {
    const std::string path = folder.write("m", "%%MatrixMarket " + text);
    std::string entries;
    try {
      for (int worker = 0; worker < workers; ++worker) {
        const SparseMatrix share = Reading(path, worker, workers).input.sparse_matrix();
        for (const auto& [row, column, value] : share.entries) {
          BOOST_TEST(row - share.shape.first_row < share.shape.rows);
          entries +=
              std::to_string(row) + std::to_string(column) + "=" + detail::to_text(value) + " ";
        }
      }
    } catch (const InputError& thrown) {
      return thrown.what() + path.size();
    }
    return entries;
  }

  TemporaryFolder folder;
  detail::InputSetup setup;
};

BOOST_FIXTURE_TEST_SUITE(input, Files)

BOOST_AUTO_TEST_CASE(a_table_reads_the_same_however_it_was_saved) {
  for (const char* text : {
           "x,y,kind\n1.5,-2,a\n3,0.25,b\n",
           "\xef\xbb\xbfx,y,kind\r\n1.5,-2,a\r\n3,.25,b",
           "x\ty\tkind\n1.5\t-2\ta\n\n\n+3\t2.5E-1\tb\n\t\t\n",
           "sep=;\nx;y;kind\n1,5;-2;a\n3;0,25;b\n",
           "x\ty\tkind\n1,5\t-2\ta\n3\t0,25\tb\n",
           "x,y,kind\r1.5,-2,a\r3,0.25,b\r",
           "x|y|kind\n1.5|-2|a\n3|0.25|b\n",
           "  x    y kind\n1.5   -2    a\n  3 0.25    b\n",
           "x , y , kind\n 1.5 , -2 , a\n3, 0.25, b \n",
           "\"x\",\"y\",\"kind\"\n\"1,5\",\"-2\",\"a\"\n\"3\",\"0,25\",\"b\"\n",
           "Survey of 2024,,,,\nExported,2024,,,\n,,,,\nx,y,kind,,\n1.5,-2,a,,\n3,0.25,b,,\n",
           "One, two, three\n\nx,y,kind\n1.5,-2,a\n3,0.25,b\n",
           "Place,,Class\nx,y,kind\n1.5,-2,a\n3,0.25,b\n",
           "# a, b, c\n%note\nx,y,kind\n1.5,-2,a\n# 1,2,c\n3,0.25,b\n",
       }) {
    for (const char* label : {"kind", "KIND", "3"}) reads(text, label, "x y | 1.5 -2=a; 3 0.25=b;");
  }
}

BOOST_AUTO_TEST_CASE(a_table_may_be_packed_or_in_another_encoding) {
  const std::string text = "größe,k\n1,é\n2,\"b\n3,c\"\n";
  for (const std::string& bytes : {text, gzip(text), zstd(encoded(text, "UTF-16")), bzip2(text)}) {
    reads(bytes, "k", "größe | 1=é; 2=b\n3,c;");
  }
  setup.options = {{"--encoding", "CP1252"}};
  reads(encoded(text, "CP1252"), "k", "größe | 1=é; 2=b\n3,c;");
}

BOOST_AUTO_TEST_CASE(only_the_names_and_labels_that_are_used_must_be_utf8) {
  refuses("gr\xf6,k\n1,a\n", "k",
          ": the name 'gr\\xf6' is not UTF-8; name the file's encoding with --encoding");
  refuses("x,k\n1,a\n2,\xe9\n", "k", ":3: '\\xe9' in column 2 ('k') is not UTF-8");
  setup.options = {{"--columns", "x"}};
  reads("# \xe9\nx,gr\xf6\n1,\xe9\n", "", "x | 1;");
  setup.options.clear();
  reads(npy<double>("[('gr\xf6', '<f8')]", "(1,)", {2}), "", "grö | 2;");
}

BOOST_AUTO_TEST_CASE(a_first_line_of_numbers_that_is_unlike_the_rest_needs_an_option) {
  const std::string rows = "5.5,2\n3,8\n4,7.5\n6,1\n5,5\n";
  const std::string values = " 5.5 2; 3 8; 4 7.5; 6 1; 5 5;";
  for (const std::string line : {"2019,2020", "2020,2010", "0,1", "400,450"}) {
    std::string names = line;
    std::ranges::replace(names, ',', ' ');
    const std::string text = line + "\n" += rows;
    setup.options.clear();
    refuses(text, "", ":1: this line is unlike the rest, and may name the columns; give --header");
    setup.options = {{"--header", "true"}};
    reads(text, "", names + " |" += values);
    setup.options = {{"--no-header", "true"}};
    reads(text, "", "1 2 | " + names + ";" += values);
  }
  setup.options.clear();
  refuses("land,2019,2020\na,1500,9\nb,2500,7\n", "1", ":1: this line is unlike the rest");
  refuses("0,1,2\n7,0,3\n0,9,2\n", "", ":1: this line is unlike the rest");
  reads("0,1,2\n0.5,2,1\n3,1.5,1\n", "", "0 1 2 | 0.5 2 1; 3 1.5 1;");
  reads("1999,2004\n1980,1991\n2001,2002\n", "", "1 2 | 1999 2004; 1980 1991; 2001 2002;");
  reads("2,3\n" + rows, "", "1 2 | 2 3;" + values);
}

BOOST_AUTO_TEST_CASE(a_column_that_numbers_the_rows_is_no_feature_unless_the_user_says_so) {
  const std::string named = "x,CustomerID\n5,17\n5,4\n";
  refuses(named, "", ":2: column 2 ('CustomerID') may only number the rows; give --id 2");
  std::string counting;
  for (int row = 11; row < 20; ++row) counting += std::to_string(row) + ",5\n";
  refuses(counting, "", ":1: column 1 may only number the rows");
  reads("paid,store_id\n17,1\n4,1\n", "", "paid store_id | 17 1; 4 1;");
  reads("Unnamed: 0.1,Unnamed: 0,x\n0,0,5\n1,1,7\n", "", "x | 5; 7;");
  setup.options = {{"--id", "CustomerID"}};
  reads(named, "", "x | 5; 5;");
  refuses("x,CustomerID\n5,a\n6,\n", "",
          ":3: column 2 ('CustomerID') is empty, but must hold an id");
  for (const auto& option : {std::pair("--id", "none"), {"--columns", "1,2"}}) {
    setup.options = {option};
    reads(named, "", "x CustomerID | 5 17; 5 4;");
  }
}

BOOST_AUTO_TEST_CASE(the_ids_of_rows_are_those_of_each_share) {
  const std::string path = folder.write("t", "name,x\n007,1\nbad,?\n\"a,\nb\",2\n1.0,3\n");
  BOOST_TEST(!row_ids(Reading(path, 0, 1), Reading(path, 0, 1).input));
  setup.options = {{"--id", "name"}, {"--max-bad-records", "1"}};
  for (int workers = 1; workers < 30; ++workers) {
    std::string all;
    for (int worker = 0; worker < workers; ++worker) {
      const Reading job(path, worker, workers, setup);
      const std::vector<std::string> ids = row_ids(job, job.input).value();
      BOOST_TEST(ids.size() == job.input.table().shape.rows);
      for (const std::string& id : ids) all += id + "/";
    }
    BOOST_TEST(all == "007/a,\nb/1.0/");
  }
}

BOOST_AUTO_TEST_CASE(true_and_false_are_one_and_zero_but_stay_labels) {
  reads("a,b,k\nTrue,FALSE,True\nfalse,2,False\n", "k", "a b | 1 0=True; 0 2=False;");
  reads("True,False\nFalse,False\n", "", "1 2 | 1 0; 0 0;");
}

BOOST_AUTO_TEST_CASE(options_choose_the_columns_and_the_header) {
  setup.options = {{"--columns", "y,2"}};
  reads("name,x,y,note\nann,1,2,\"open\nbob,3,4\ncy,5,6,a,b\n", "", "x y | 1 2; 3 4; 5 6;");
  setup.options = {{"--header", "true"}, {"--delimiter", ":"}};
  reads("2019:2020\n1:2\n", "", "2019 2020 | 1 2;");
  setup.options = {{"--no-header", "true"}};
  reads("0,1\n0.5,2\n", "", "1 2 | 0 1; 0.5 2;");
}

BOOST_AUTO_TEST_CASE(bad_rows_are_skipped_and_listed_once) {
  setup = {.options = {{"--max-bad-records", "2"}}, .bad_list = folder / "bad.csv"};
  reads("1,2\n3,NaN\n5,6\n=7\n", "", "1 2 | 1 2; 5 6;");
  const std::string list = read_text(setup.bad_list);
  BOOST_TEST(std::ranges::count(list, '\n') == 3);
  BOOST_TEST(list.find("/t,2,") != std::string::npos);
  BOOST_TEST(list.ends_with("/t,4,\"the table has 2 columns, but '=7' has 1\",'=7\n"), list);
  reads("1 1:4\n0 9:1 2:1\n0 2:5\n", "", "1 2 | 4 0=1; 0 5=0;");
  reads(npy<double>("'<f8'", "(3,)", {1, HUGE_VAL, 3}), "", "1 | 1; 3;");
  refuses("1,2\n,3\n,4\n,5\n", "", ":2: column 1 is empty, but must hold a number (3 of 4 records");
}

BOOST_AUTO_TEST_CASE(a_numpy_array_is_a_table) {
  reads(npy<float>("'<f4'", "(2, 3)", {1.5, -2, 1, 3, 0.25, 0}), "3", "1 2 | 1.5 -2=1; 3 0.25=0;");
  reads(npy<std::int32_t>("'>i4'", "(2, 2)", {1, 3, -2, 4}, true), "", "1 2 | 1 -2; 3 4;");
  reads(npy<double>("[('k', '<f8'), ('x', '<f8')]", "(2,)", {1, 2, 0, 4}), "k", "x | 2=1; 4=0;");
  refuses(npy<double>("'<f8'", "(3,)", {1, HUGE_VAL, HUGE_VAL}), "", ": row 2: inf in column 1");
}

BOOST_AUTO_TEST_CASE(a_first_line_is_a_header_only_if_it_is_no_row) {
  reads("a,1,2\nb,3,4\n", "1", "2 3 | 1 2=a; 3 4=b;");
  reads("1\n2.5\n", "", "1 | 1; 2.5;");
  reads("height in cm\n1\n2.5\n", "", "height in cm | 1; 2.5;");
  reads("land,2019,2020\nx,1,2\n", "land", "2019 2020 | 1 2=x;");
  reads("0,1\n1,0\n", "", "1 2 | 0 1; 1 0;");
  refuses("0,1\n0.5,2\n3,1.5\n", "", ":1: this line is unlike the rest");
  refuses("1,oops\n3,4\n", "", ":1: 'oops' in column 2 is not a number");
  refuses("NA,NA\n3,4\n", "", ":1: 'NA' in column 1 is not a finite number");
  refuses("x,y\nfive,six\n3,4\n", "", ":2: 'five' in column 1 ('x') is not a number");
  refuses("1,2\n3,4,5\n6,7,8\n", "", ":1: the table has 3 columns");
}

BOOST_AUTO_TEST_CASE(the_row_names_of_pandas_and_r_are_no_feature) {
  reads(",x,y\n0,5,6\n1,7,8\n", "", "x y | 5 6; 7 8;");
  reads(",0,1\n0,5,6\n1,7,8\n", "", "0 1 | 5 6; 7 8;");
  reads("\"x\" \"y\"\n\"1\" 5 6\n\"2\" 7 8\n", "", "x y | 5 6; 7 8;");
}

BOOST_AUTO_TEST_CASE(labels_stay_text_and_equal_numbers_are_one_label) {
  reads("k,x\n+1,1\n1.0,2\n007,3\n\"a, \"\"b\"\"\",4\n#ff0000,5\n12345678901234567891,6\n", "k",
        "x | 1=1; 2=1; 3=007; 4=a, \"b\"; 5=#ff0000; 6=12345678901234567891;");
}

BOOST_AUTO_TEST_CASE(libsvm_rows_have_zeros_for_absent_features) {
  reads("+1 1:0.5 3:2 \n-1\n\n-1 qid:4 2:7 # note\n", "", "1 2 3 | 0.5 0 2=1; 0 0 0=-1; 0 7 0=-1;");
  reads("1 1:4\n0 0:5\n", "1", "0 1 | 0 4=1; 5 0=0;");
  refuses("1 1:4\n1 5:1 2:1\n", "", ":2: index 2 follows index 5");
  refuses("1 1:4\n1 2:nan\n", "", ":2: '2:nan' is not an index and a finite number");
  refuses("1 1:4\n1:4\n", "", ":2: the row has no label");
  refuses("1 1:4\nyes 1:4\n", "", ":2: a LIBSVM row starts with a number");
  refuses("1 1000000000000:1\n", "", ": the index 1000000000000 is too large");
  refuses("1 2000000:1\n", "", ": 1 rows with indices up to 2000000 are too sparse");
  refuses("1 1:4\n", "2", ": the label of a LIBSVM file is its column 1");
}

BOOST_AUTO_TEST_CASE(a_number_too_small_for_a_double_is_zero) {
  reads("1,2\n3,1e-999\n", "", "1 2 | 1 2; 3 0;");
}

BOOST_AUTO_TEST_CASE(every_worker_names_the_first_bad_line) {
  refuses("x,y\n\n1,2\n3,b\n5,6\n7,c\n", "", ":4: 'b' in column 2 ('y') is not a number");
  refuses("1,2\n3,NaN\n", "", ":2: 'NaN' in column 2 is not a finite number");
  refuses("1,2\n3,1e999\n", "", ":2: '1e999' in column 2 is not a number");
  refuses("1,2\n#N/A,4\n", "", ":2: '#N/A' in column 1 is not a finite number");
  refuses("1,2\n3,\n5,6\n", "", ":2: column 2 is empty");
  refuses("1,2\n3,4,5\n", "", ":2: the table has 2 columns, but '3,4,5' has 3");
  refuses("x,y\n1,2\nx,y\n3,4\n", "", ":3: 'x' in column 1");
  refuses("1,a\n2,\"b\nc\n", "2", ":2: a quoted field is not closed");
  refuses("k,x\na,1\nb,2\nTotal,3\n", "k", ":4: 'Total,3' looks like a line of totals");
  refuses("1,234\t5\n2,500\t6\n", "", ":1: '1,234' in column 1 has a comma that may mark");
  refuses("1,5;2,5\n1.000;3\n", "", ":2: '1.000' in column 1 has a point");
  refuses("1,2\r3,x\r", "", ":2: 'x' in column 2");
}

BOOST_AUTO_TEST_CASE(a_table_without_the_wanted_parts_is_refused) {
  refuses("", "", ": the table is empty");
  refuses("x,y\n", "", ": the table has no rows of numbers");
  refuses("1\n2\n", "1", ": the table has no column of numbers");
  refuses("x,y\n1,2\n", "z", ": no column is named 'z'; the header has 'x', 'y'");
  refuses("1,2\n", "z", ": no column is named 'z'; the table has no header");
  refuses("x,x,y\n1,2,3\n", "x", ": several columns are named 'x'");
  refuses("1,2\n", "3", ": there is no column 3");
  refuses("1,2\n", "0", ": there is no column 0");
  refuses("\x1f\x8b", "", ": the gzip archive is cut off");
}

BOOST_AUTO_TEST_CASE(a_large_table_is_the_same_for_any_workers_and_threads) {
  std::mt19937_64 random(1);
  std::string text = "a,b,c\n";
  std::string expected = "a c |";
  for (int row = 0; row < 25'000; ++row) {
    const std::string a = detail::to_text(std::normal_distribution<>()(random));
    const std::string c = std::to_string(random() % 1000);
    text.append(a).append(",r").append(c).append(",").append(c).append(row % 9 == 0 ? "\r\n\n"
                                                                                    : "\n");
    expected.append(" ").append(a).append(" ").append(c).append("=r").append(c).append(";");
  }
  const KernelThreads threads(3);
  for (const int workers : {1, 2, 7}) BOOST_TEST((table(text, "b", workers) == expected));
}

BOOST_AUTO_TEST_CASE(shares_of_lines_cover_the_file_once) {
  const std::string path = folder.write("l", "\xef\xbb\xbfone two\r\n\n# three\nfour");
  for (int workers = 1; workers < 30; ++workers) {
    std::string all;
    for (int worker = 0; worker < workers; ++worker) {
      for (const auto& [text, number] : Reading(path, worker, workers).input.lines()) {
        all.append(std::to_string(number)).append(text).append("/");
      }
    }
    BOOST_TEST(all == "1one two/2/3# three/4four/");
  }
  BOOST_TEST(std::ranges::distance(Reading(path, 2, 3).input.lines(Input::kWhole)) == 4);
  BOOST_TEST(std::ranges::distance(Reading(folder.write("e", ""), 0, 1).input.lines()) == 0);
}

BOOST_AUTO_TEST_CASE(a_matrix_comes_by_rows_with_both_halves) {
  for (const int workers : {1, 2, 5}) {
    BOOST_TEST(matrix("matrix coordinate real general\n%c\n\n2 3 3\n2 1 .5\r\n 1 3 -1\n1 1 2",
                      workers) == "00=2 02=-1 10=0.5 ");
    BOOST_TEST(matrix("MATRIX Coordinate Pattern Symmetric\n3 3 2\n3 1\n2 2\n", workers) ==
               "02=1 11=1 20=1 ");
    BOOST_TEST(matrix("matrix coordinate integer skew-symmetric\n2 2 1\n2 1 4\n", workers) ==
               "01=-4 10=4 ");
  }
}

BOOST_AUTO_TEST_CASE(other_matrices_are_refused_by_name) {
  const std::string real = "matrix coordinate real general\n";
  for (const auto& [text, start] : std::vector<std::pair<std::string, std::string>>{
           {"matrix array real general\n1 1\n1\n", ":1: the file says 'array'"},
           {"matrix coordinate complex general\n", ":1: the file says 'complex'"},
           {"matrix coordinate real hermitian\n", ":1: the file says 'hermitian'"},
           {"vector coordinate real general\n", ":1: the file says 'vector'"},
           {"matrix coordinate real symmetric\n2 3 0\n", ":2: a symmetric or skew-symmetric"},
           {real + "2 2 1000000000000\n1 1 1\n", ":2: the file ends after 1 of its"},
           {real + "2 2 1\n1 1 1\n2 2 1\n", ":2: the file declares 1 entries"},
           {real + "2 2 1\n0 1 1\n", ":3: row 0, column 1 is outside"},
           {real + "2 2 1\n1 1 nan\n", ":3: 'nan' is not a finite number"},
           {real + "2 2 1\n1 1\n", ":3: an entry is a row, a column and a value"}}) {
    BOOST_TEST(matrix(text, 2).substr(0, start.size()) == start);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::testing
