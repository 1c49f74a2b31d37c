// What a job gets when it reads an `Input`: lines, a table, or a sparse matrix.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "understudy/array.hpp"

namespace understudy {
namespace detail {

/// What a run tells the readers of one of its inputs.
struct InputSetup {
  std::map<std::string, std::string> options;  ///< Those on reading, such as "--format".
  std::string name;                            ///< For messages, if not the path.
  std::string unpacked;                        ///< Where an archive is unpacked for all workers.
  std::string bad_list;                        ///< Where skipped records are listed.
  std::string objects;  ///< For a URL: the listing of the objects that the run began with, if any.
};

}  // namespace detail

/// One line of a text file.
struct Line {
  std::string_view text;    ///< Without its line end. It is valid while its `Lines` lives.
  std::int64_t number = 0;  ///< In the whole file, from 1.
};

/// A range of `Line`. Blank lines are among them.
class Lines {
 public:
  class Iterator {
   public:
    using value_type = Line;
    using difference_type = std::ptrdiff_t;

    const Line& operator*() const { return line_; }
    Iterator& operator++();
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t /*end*/) const { return done_; }

   private:
    friend class Lines;

    std::string_view rest_;
    Line line_;
    bool done_ = false;
  };

  Iterator begin() const;
  std::default_sentinel_t end() const { return {}; }

 private:
  friend class Input;

  std::shared_ptr<const void> file_;
  std::string_view text_;
  std::int64_t lines_before_ = 0;
};

/// Which rows of a table or matrix a worker has. The workers' runs of rows follow each other in the
/// order of the workers, and some may be empty.
struct Shape {
  std::size_t rows = 0;        ///< How many this worker has.
  std::size_t first_row = 0;   ///< How many come before them.
  std::size_t total_rows = 0;  ///< How many all workers have together.
  std::size_t columns = 0;
};

/// Rows of finite numbers, each of which may have a label. The label is none of the columns.
struct Table {
  Shape shape;
  Array<double> values;  ///< Row after row.
  /// Each column's name in the header, or else its number in the file.
  std::vector<std::string> names;
  /// Each row's label, if the table has labels. A number comes in its shortest form, so that "1",
  /// "+1" and "1.0" are one label; other text is left as it is.
  std::vector<std::string> labels;
};

/// A table or an array that a job has written, as text.
struct SavedTable {
  std::size_t rows() const { return cells.size() / columns; }

  std::size_t columns = 1;
  std::vector<std::string> names;  ///< Empty if the file has none.
  std::vector<std::string> cells;  ///< Row after row.
};

/// The entries of a run of rows. Both halves of a symmetric matrix are there.
struct SparseMatrix {
  /// Rows and columns are those of the whole matrix, and count from 0.
  struct Entry {
    std::size_t row = 0;
    std::size_t column = 0;
    double value = 0;
  };

  Shape shape;
  std::vector<Entry> entries;  ///< By row, then column. Repeats stay, in the order of the file.
};

}  // namespace understudy
