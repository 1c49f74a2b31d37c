// A job's parameters, inputs and further outputs, which the command line sets.
#pragma once

#include <charconv>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "understudy/input_data.hpp"
#include "understudy/job.hpp"
#include "understudy/table_rows.hpp"

namespace understudy {

class Input;

/// Whether `resume` may give a parameter another value than the run has had so far.
enum class OnResume : std::uint8_t { kFixed, kChangeable };
inline constexpr OnResume kChangeable = OnResume::kChangeable;

namespace detail {

/// A member with a line in `--help`.
class Described : public Member {
 public:
  Described(Job* job, std::string name, std::string help, Scope scope = Scope::kJob)
      : Member(job, std::move(name), scope), help_(std::move(help)) {}

  const std::string& help() const { return help_; }

 private:
  std::string help_;
};

class ParameterBase : public Described {
 public:
  ParameterBase(Job* job, std::string name, std::string help, OnResume on_resume)
      : Described(job, std::move(name), std::move(help)), on_resume_(on_resume) {}

  bool is_changeable() const { return on_resume_ == kChangeable; }

  /// Whether it is given without a value, as `--name`. Its text is then "true".
  virtual bool is_flag() const = 0;
  /// Sets the value from text, or throws InputError.
  virtual void parse(std::string_view text) = 0;
  /// The value as text that `parse` reads back exactly; nothing if it has none.
  virtual std::optional<std::string> text() const = 0;

 private:
  OnResume on_resume_;
};

/// Keeps a worker from computing on other bytes than those that its run began with.
class InputMonitor {
 public:
  virtual ~InputMonitor() = default;

  /// The job has asked for the input's path. Throws InputError if the content has changed.
  virtual void on_use() = 0;
  /// A hook has ended. Throws TransientError if it used the input while that was being modified.
  virtual void after_hook() = 0;
};

/// The side of an `Input` that the run sees.
class InputBase : public Described {
 public:
  /// Lists the files that are read along with `path`, whether or not they exist.
  using Companions = std::vector<std::string> (*)(const std::string& path);

  using Described::Described;

  void set_companions(Companions list) { companions_ = list; }
  std::vector<std::string> companions() const {
    return companions_ != nullptr ? companions_(path_) : std::vector<std::string>{};
  }
  void set_path(std::string path) {
    path_ = std::move(path);
    local_copy_.clear();
  }
  /// The path, or the URL of an input in a bucket. It counts as a use of the input.
  const std::string& location() const {
    if (monitor_) monitor_->on_use();
    return path_;
  }
  bool is_optional() const { return optional_; }
  void set_monitor(std::unique_ptr<InputMonitor> monitor) { monitor_ = std::move(monitor); }
  InputMonitor* monitor() const { return monitor_.get(); }
  const InputSetup& setup() const { return setup_; }
  void set_setup(InputSetup setup) { setup_ = std::move(setup); }
  /// One line on what was last read, which the run shows.
  const std::string& note() const { return note_; }

 private:
  friend class understudy::Input;

  Companions companions_ = nullptr;
  bool optional_ = false;
  std::unique_ptr<InputMonitor> monitor_;
  std::string path_;
  InputSetup setup_;
  mutable std::string note_;
  mutable std::string local_copy_;
};

template <class T>
struct WithoutOptional {
  using Type = T;
};
template <class T>
struct WithoutOptional<std::optional<T>> {
  using Type = T;
};

template <class T>
[[gnu::cold]] std::string to_text(const T& value) {
  if constexpr (std::is_same_v<T, bool>) {
    return value ? "true" : "false";
  } else if constexpr (std::is_arithmetic_v<T>) {
    std::string text(64, '\0');
    text.resize(std::to_chars(text.data(), text.data() + text.size(), value).ptr - text.data());
    return text;
  } else {
    return value;
  }
}

}  // namespace detail

/// An option of the job, given as `--name VALUE` and listed by `--help`. `T` is a number, `bool`
/// (a flag), `std::string`, or a `std::optional` of one of them.
///
///     Parameter<double> damping{this, "damping", 0.85, "Chance of following an edge", {0, 1}};
///     Parameter<int> steps{this, "steps", 100, "Time steps", {1}, kChangeable};
template <class T>
class Parameter final : public detail::ParameterBase {
  using Value = typename detail::WithoutOptional<T>::Type;
  using Bound = std::conditional_t<std::is_arithmetic_v<Value>, Value, int>;
  static_assert(std::is_arithmetic_v<Value> || std::is_same_v<Value, std::string>,
                "a Parameter holds a number, a bool, a std::string, or a std::optional of one");
  static constexpr Bound kLowest = std::numeric_limits<Bound>::lowest();
  static constexpr Bound kHighest = std::numeric_limits<Bound>::max();

 public:
  /// The numbers that are accepted, both ends included.
  struct Range {
    Bound least = kLowest;
    Bound most = kHighest;
  };

  /// `fallback` is the value if the option is not given. With `kChangeable`, `resume` accepts a new
  /// value, which holds from the checkpoint on. That suits a limit or a learning rate, and not a
  /// value on which `load` depends.
  Parameter(Job* job, std::string name, T fallback, std::string help, Range range = Range{},
            OnResume on_resume = OnResume::kFixed)
      : ParameterBase(job, std::move(name), std::move(help), on_resume),
        value_(std::move(fallback)),
        range_(range) {}
  template <class Mark, std::enable_if_t<std::is_same_v<Mark, OnResume>, int> = 0>
  Parameter(Job* job, std::string name, T fallback, std::string help, Mark on_resume)
      : Parameter(job, std::move(name), std::move(fallback), std::move(help), Range{}, on_resume) {}

  /// The value, in every hook. In the job's constructor it is still the fallback.
  const T& operator*() const { return value_; }
  const T* operator->() const { return &value_; }

 private:
  bool is_flag() const override { return std::is_same_v<Value, bool>; }

  std::optional<std::string> text() const override {
    const std::optional<Value> value = value_;
    return value ? std::optional(detail::to_text(*value)) : std::nullopt;
  }

  void parse(std::string_view text) override {
    if constexpr (std::is_same_v<Value, bool>) {
      if (text != "true" && text != "false") refuse(text, "true or false");
      value_ = text == "true";
    } else if constexpr (std::is_arithmetic_v<Value>) {
      Value number{};
      const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
      const bool in_range = number >= range_.least && number <= range_.most;
      if (error != std::errc{} || end != text.data() + text.size() || !in_range) {
        refuse(text, describe_range());
      }
      value_ = number;
    } else {
      value_ = std::string(text);
    }
  }

  [[gnu::cold]] std::string describe_range() const {
    const char* kind = std::is_integral_v<Value> ? "a whole number" : "a number";
    const std::string least = detail::to_text(range_.least);
    if (std::is_integral_v<Value> || range_.most != kHighest) {
      return detail::joined({kind, " from ", least, " to ", detail::to_text(range_.most)});
    }
    return range_.least == kLowest ? kind : detail::joined({kind, " of at least ", least});
  }

  [[noreturn]] void refuse(std::string_view text, std::string_view wanted) const {
    throw InputError(detail::joined({"--", name(), " needs ", wanted, ", not '", text, "'"}));
  }

  T value_;
  Range range_;
};

/// A file that the job reads. The first one declared is the command's INPUT; any can be given as
/// `--input NAME=FILE`. A run is resumed only if its inputs have the same content.
///
///     Input text{this, "text", "The words to count"};
///     Input skip{this, "skip", "Words to leave out", Input::kOptional};   // if (skip.given()) ...
class Input final : public detail::InputBase {
 public:
  enum Need { kRequired, kOptional };

  Input(Job* job, std::string name, std::string help, Need need = kRequired)
      : InputBase(job, std::move(name), std::move(help)) {
    optional_ = need == kOptional;
  }

  /// False for an optional input that the user has left out. Reading that is a FatalError.
  bool given() const { return !path_.empty(); }

  /// How much to read: this worker's share, or all of it.
  enum Part { kShare, kWhole };

  // Call these from `load`. Each throws InputError for a file that it cannot read; of several bad
  // lines it names the first, however many workers there are.

  /// Lines of text. The shares are of about equal bytes.
  ///
  ///     for (const auto& [text, number] : input.lines()) ...
  Lines lines(Part part = kShare) const;

  /// The rows of a CSV, TSV, LIBSVM, Parquet or .npy file. `label` is the column of labels, if
  /// there is one: its name, or its number from 1. All other cells must be numbers. The shares are
  /// of about equal bytes.
  Table table(std::string_view label = "", Part part = kShare) const;

  /// The same rows as `T`, which is `double` or `float`, and without their zeros if they are mostly
  /// zero.
  ///
  ///     auto rows = input.rows<float>({.label = "class", .layout = understudy::Layout::kSparse});
  template <class T = double>
  TableRows<T> rows(const RowOptions& options = {}, Part part = kShare) const;

  /// All cells of a CSV, TSV, Parquet or .npy file that a job has written, such as a model. Nothing
  /// about it is guessed, and the user's options on reading do not apply.
  SavedTable saved_table() const;

  /// The entries of a Matrix Market file. The shares are of about equally many rows.
  SparseMatrix sparse_matrix(Part part = kShare) const;

  /// The path as the user gave it or, for a pipe or an `s3://` URL, that of a copy of all its
  /// bytes. Only the calls above unpack an archive or join the files of a folder.
  const std::string& path() const { return location().starts_with("s3://") ? copy_here() : path_; }

  /// What to call it in a message: its path or URL, or the path of the pipe and not of the copy.
  const std::string& shown_name() const { return setup_.name.empty() ? path_ : setup_.name; }

 private:
  const std::string& copy_here() const;
};

/// A further file that the job can write, if the user asks with `--output NAME=FILE`. The job
/// reaches it with `Output::to`.
///
///     NamedOutput model{this, "model", "The cluster centres"};
class NamedOutput final : public detail::Described {
 public:
  NamedOutput(Job* job, std::string name, std::string help)
      : Described(job, std::move(name), std::move(help), Scope::kOutputs) {
    if (this->name().empty() || this->name().find('=') != std::string::npos) {
      throw FatalError("an output needs a name without '=', not '" + this->name() + "'");
    }
  }
};

}  // namespace understudy
