// A minimal SQLite wrapper for the registry.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

struct sqlite3;

namespace understudy::engine {

/// Names the file and the cause.
class DatabaseError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Every call throws DatabaseError. It waits a few seconds for other users of the file.
class Database {
 public:
  using Value = std::variant<std::int64_t, double, std::string>;
  /// Every cell as text, which need not be UTF-8.
  using Row = std::vector<std::string>;

  explicit Database(std::filesystem::path file);

  /// One statement, with a value for each `?`.
  std::vector<Row> query(const std::string& sql, const std::vector<Value>& values = {});
  /// Any number of statements.
  void execute(const char* sql);

  /// Runs `work` in a transaction. If it throws, destroying this object rolls it back.
  template <class Work>
  void write(const Work& work) {
    execute("BEGIN IMMEDIATE");
    work();
    execute("COMMIT");
  }

 private:
  void check(int status) const;

  std::filesystem::path file_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
};

}  // namespace understudy::engine
