// The file of a `logreg` model, and predictions from it.
//
// It has the columns feature, mean, scale, coefficient and class, and for each output a row for the
// intercept and then one for each feature. A model of two classes has one output, the log-odds of
// `class`, and names the other class in the column `versus`. Release 1.0 wrote the first four
// columns.
#pragma once
#include <map>
#include <set>
#include <string>
#include <vector>

#include "saved_model.hpp"
#include "understudy/fitting.hpp"
#include "understudy/host_loops.hpp"

inline const std::string kIntercept = "(intercept)";

/// Ascending, by the number that each starts with, or 0, and then by their bytes.
inline std::vector<std::string> in_order_of_classes(const std::set<std::string>& labels) {
  std::vector<std::string> classes(labels.begin(), labels.end());
  std::ranges::stable_sort(classes, {}, [](const std::string& name) {
    double number = 0;
    std::from_chars(name.data(), name.data() + name.size(), number);
    return std::isfinite(number) ? number : 0;
  });
  return classes;
}

struct LogisticModel {
  struct Term {
    double mean = 0;
    double scale = 1;
    double coefficient = 0;
  };

  static void write_term(understudy::Output& output, const std::string& feature, const Term& term,
                         const std::vector<std::string>& classes, std::size_t k) {
    if (classes.size() > 2) {
      return output.write_row({"feature", "mean", "scale", "coefficient", "class"}, feature,
                              term.mean, term.scale, term.coefficient, classes[k]);
    }
    output.write_row({"feature", "mean", "scale", "coefficient", "class", "versus"}, feature,
                     term.mean, term.scale, term.coefficient, classes[1], classes[0]);
  }

  explicit LogisticModel(const understudy::Input& file) {
    const understudy::SavedTable table = file.saved_table();
    const auto require = [&](bool holds, const std::string& cause) {
      if (!holds)
        throw understudy::InputError(
            file.shown_name() +
            ": this is not a model from logreg, as --output model=FILE writes it: " + cause);
    };
    const auto cell = [&](std::size_t row, std::size_t column) {
      return column < table.columns ? table.cells[row * table.columns + column] : std::string();
    };
    require(table.columns >= 4 && cell(0, 0) == kIntercept,
            "it does not start with the mean, scale and coefficient of the intercept");
    for (std::size_t row = 1; row < table.rows() && cell(row, 4) == cell(0, 4); ++row)
      features.push_back(cell(row, 0));
    const std::size_t width = features.size() + 1;
    require(width > 1 && table.rows() % width == 0, "it ends before its last feature");
    for (std::size_t row = 0; row < table.rows(); ++row) {
      const auto mean = number_in<double>(cell(row, 1)), scale = number_in<double>(cell(row, 2)),
                 coefficient = number_in<double>(cell(row, 3));
      if (row % width == 0) classes.push_back(cell(row, 4));
      if (!mean || !(scale > 0) || !coefficient || cell(row, 0) != cell(row % width, 0) ||
          cell(row, 4) != classes.back()) {
        require(false, "its row " + std::to_string(row + 1) + " has a wrong name or a bad number");
      }
      terms.push_back({*mean, *scale, *coefficient});
    }
    require(table.columns == 5 ? classes.size() > 2 : classes.size() == 1,
            "it lacks a class or has one too many");
    if (classes.size() == 1) classes.insert(classes.begin(), cell(0, 5));
  }

  void write(understudy::Output& output) const {
    const std::size_t width = features.size() + 1;
    for (std::size_t at = 0; at < terms.size(); ++at) {
      write_term(output, at % width == 0 ? kIntercept : features[at % width - 1], terms[at],
                 classes, at / width);
    }
  }

  /// For each class, the probability of each row.
  std::vector<std::vector<double>> probabilities(const DoubleRows& rows) const {
    const std::size_t width = features.size() + 1;
    const std::size_t outputs = terms.size() / width;
    const auto x = rows.read();
    // Dense values are centred one by one, which loses fewer digits.
    std::vector<double> at_zero(outputs);
    for (std::size_t at = 0; at < terms.size(); ++at) {
      const Term& term = terms[at];
      at_zero[at / width] += at % width == 0 ? term.coefficient
                             : x.is_sparse() ? -term.coefficient * term.mean / term.scale
                                             : 0;
    }
    std::vector<std::vector<double>> all(classes.size(), std::vector<double>(rows.shape.rows));
    understudy::for_each_range(rows.shape.rows, 1024, [&](std::size_t begin, std::size_t end) {
      for (std::size_t row = begin; row < end; ++row) {
        std::vector<double> scores(classes.size());  // The first of two classes has the score 0.
        for (std::size_t k = 0; k < outputs; ++k) {
          double& score = scores[classes.size() - outputs + k] = at_zero[k];
          for (std::size_t at = 0; at < x[row].size(); ++at) {
            const Term& term = terms[k * width + 1 + x[row].column(at)];
            score += term.coefficient * (x[row].value(at) - (x.is_sparse() ? 0 : term.mean)) /
                     term.scale;
          }
          if (!std::isfinite(score))
            throw understudy::InputError("the score of row " +
                                         std::to_string(rows.shape.first_row + row + 1) +
                                         " overflows");
        }
        understudy::softmax_loss(scores.data(), scores.size(), 0);
        for (std::size_t k = 0; k < scores.size(); ++k) all[k][row] = scores[k];
      }
    });
    return all;
  }

  std::vector<std::string> features;
  std::vector<std::string> classes;  ///< A name is empty if the file does not have it.
  std::vector<Term> terms;
};

/// All that `logreg` does under --input model=FILE.
class Predictions {
 public:
  explicit Predictions(understudy::Job* job) : job_(job), state_(job, "predictions") {}

  void load(understudy::Loading& loading, const understudy::Input& table,
            const understudy::Input& file, const std::string& label) {
    const LogisticModel model(file);
    DoubleRows rows =
        FeatureMatch(table, file, model.features, model.features.size()).read(label, loading);
    *state_ = {rows.shape, model.features, model.classes, model.probabilities(rows),
               std::move(rows.labels)};
  }

  void score(understudy::Step& step) {
    auto& [shape, features, classes, probabilities, labels, accuracy] = *state_;
    if (classes[0].empty()) name_classes(step);
    if (step.all_reduce(labels.size()) == 0) return;
    std::size_t right = 0;
    std::size_t unknown = 0;
    const std::set<std::string> known(classes.begin(), classes.end());
    for (std::size_t row = 0; row < shape.rows; ++row) {
      right += labels[row] == classes[likeliest(row)] ? 1 : 0;
      unknown += known.contains(labels[row]) ? 0 : 1;
    }
    right = step.all_reduce(right);
    unknown = step.all_reduce(unknown);
    if (unknown < shape.total_rows)
      accuracy = static_cast<double>(right) / static_cast<double>(shape.total_rows);
    if (unknown == 0 || job_->worker() != 0) return;
    step.log(accuracy ? std::to_string(unknown) +
                            " of the labels are not classes of the model, and count as wrong"
                      : "no label is a class of the model, so there is no accuracy");
  }

  void write(understudy::Output& output, const understudy::Input& table,
             const std::string& label) const {
    const auto& [shape, features, classes, probabilities, labels, accuracy] = *state_;
    std::vector<std::string> names;
    std::vector<std::int64_t> numbers;
    for (const std::string& name : classes) {
      names.push_back("p(" + name + ")");
      const auto number = number_in<std::int64_t>(name);
      if (number && std::to_string(*number) == name) numbers.push_back(*number);
    }
    std::vector<std::string_view> as_text;
    std::vector<std::int64_t> as_numbers;
    const bool numeric = numbers.size() == classes.size();
    for (std::size_t row = 0; row < shape.rows; ++row) {
      numeric ? as_numbers.push_back(numbers[likeliest(row)])
              : as_text.push_back(classes[likeliest(row)]);
    }
    std::vector<understudy::OutputColumn> columns;
    numeric ? columns.emplace_back("class", as_numbers) : columns.emplace_back("class", as_text);
    for (std::size_t k = 0; k < names.size(); ++k) columns.emplace_back(names[k], probabilities[k]);
    write_by_row(output, *job_, table, {label, {}, features}, shape, columns);
    if (accuracy) output.result("accuracy", *accuracy);
  }

 private:
  struct Results {
    friend void save(understudy::Writer& out, const Results& self) {
      out(self.shape, self.features, self.classes, self.probabilities, self.labels, self.accuracy);
    }
    friend void load(understudy::Reader& in, Results& self) {
      in(self.shape, self.features, self.classes, self.probabilities, self.labels, self.accuracy);
    }

    understudy::Shape shape;
    std::vector<std::string> features;
    std::vector<std::string> classes;
    std::vector<std::vector<double>> probabilities;
    std::vector<std::string> labels;
    std::optional<double> accuracy;
  };

  std::size_t likeliest(std::size_t row) const {
    const auto& all = state_->probabilities;
    return std::ranges::max_element(all, {}, [&](const auto& of_class) { return of_class[row]; }) -
           all.begin();
  }

  // For a model of release 1.0: the table's labels if it has two, and else 0 and 1.
  void name_classes(understudy::Step& step) {
    std::set<std::string> own;
    for (const std::string& label : state_->labels) {
      if (own.size() < 3) own.insert(label);
    }
    std::set<std::string> all;
    for (std::set<std::string>& labels : step.all_gather(own)) all.merge(labels);
    state_->classes = in_order_of_classes(all.size() == 2 ? all : std::set<std::string>{"0", "1"});
  }

  const understudy::Job* job_;
  understudy::State<Results> state_;
};
