#include "runs/registry/database.hpp"

#include <sqlite3.h>

#include "base/overloaded.hpp"

namespace understudy::engine {
namespace {

constexpr int kBusyMilliseconds = 5000;

}  // namespace

Database::Database(std::filesystem::path file)
    : file_(std::move(file)), connection_(nullptr, ::sqlite3_close) {
  sqlite3* opened = nullptr;
  // An absolute path is never taken for a URI.
  const int status = ::sqlite3_open(absolute(file_).c_str(), &opened);
  connection_.reset(opened);
  check(status);
  ::sqlite3_busy_timeout(opened, kBusyMilliseconds);
}

std::vector<Database::Row> Database::query(const std::string& sql,
                                           const std::vector<Value>& values) {
  sqlite3_stmt* statement = nullptr;
  check(::sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &statement, nullptr));
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> owner(statement, ::sqlite3_finalize);
  int place = 0;
  const Overloaded bind{
      [&](std::int64_t number) { return ::sqlite3_bind_int64(statement, ++place, number); },
      [&](double number) { return ::sqlite3_bind_double(statement, ++place, number); },
      [&](const std::string& text) {
        return ::sqlite3_bind_text64(statement, ++place, text.data(), text.size(), SQLITE_STATIC,
                                     SQLITE_UTF8);
      }};
  for (const Value& value : values) check(std::visit(bind, value));

  std::vector<Row> rows;
  int status = SQLITE_OK;
  while ((status = ::sqlite3_step(statement)) == SQLITE_ROW) {
    Row& row = rows.emplace_back();
    for (int column = 0; column < ::sqlite3_column_count(statement); ++column) {
      const unsigned char* text = ::sqlite3_column_text(statement, column);
      row.emplace_back(text, text + ::sqlite3_column_bytes(statement, column));
    }
  }
  if (status != SQLITE_DONE) check(status);
  return rows;
}

void Database::execute(const char* sql) {
  check(::sqlite3_exec(connection_.get(), sql, nullptr, nullptr, nullptr));
}

void Database::check(int status) const {
  if (status == SQLITE_OK) return;
  throw DatabaseError(file_.native() + ": " + ::sqlite3_errmsg(connection_.get()));
}

}  // namespace understudy::engine
