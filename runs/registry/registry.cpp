#include "runs/registry/registry.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <array>
#include <chrono>

#include "base/words.hpp"
#include "runs/directory/state_folder.hpp"

namespace understudy::engine {
namespace {

constexpr int kVersion = 1;

constexpr const char* kSchema = R"(
  CREATE TABLE IF NOT EXISTS runs (
    id TEXT PRIMARY KEY, name TEXT, job TEXT, command TEXT, run_dir TEXT, cached_from TEXT,
    supersteps INTEGER, rows INTEGER, state TEXT, launched REAL, cache_key TEXT) WITHOUT ROWID;
  CREATE INDEX IF NOT EXISTS runs_by_name ON runs (name, launched);
  CREATE INDEX IF NOT EXISTS runs_by_key ON runs (cache_key);
  CREATE TABLE IF NOT EXISTS launches (
    run TEXT, started REAL, state TEXT, failure_class TEXT, message TEXT, build TEXT, host TEXT,
    pid INTEGER, ended REAL, attempts INTEGER, PRIMARY KEY (run, started)) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS facts (
    run TEXT, kind TEXT, name TEXT, value TEXT, PRIMARY KEY (run, kind, name)) WITHOUT ROWID;
  PRAGMA user_version = 1;)";

// Programs of several releases share the file. Every statement names its columns, so that a later
// one can add some without locking this one out.
constexpr const char* kRunColumns =
    "id, name, job, command, run_dir, cached_from, cache_key, supersteps, rows, state, launched";
constexpr const char* kLaunchColumns =
    "state, failure_class, message, build, host, pid, started, ended, attempts, run";

constexpr std::array<std::pair<const char*, RunEntry::Texts RunEntry::*>, 9> kFacts{
    {{"parameter", &RunEntry::parameters},
     {"input", &RunEntry::inputs},
     {"fingerprint", &RunEntry::fingerprints},
     {"output", &RunEntry::outputs},
     {"stamp", &RunEntry::stamps},
     {"result", &RunEntry::results},
     {"counter", &RunEntry::counters},
     {"input digest", &RunEntry::input_digests},
     {"output digest", &RunEntry::output_digests}}};

template <class Number = std::int64_t>
Number number(const std::string& text) {
  return number_in<Number>(text).value_or(0);
}

}  // namespace

Registry::Registry() : Registry(state_folder() / "registry.sqlite") {}

void Registry::open() {
  if (database_) return;
  // SQLite would let others read it, and commands may hold secrets. No descriptor is opened here,
  // since closing one would drop the locks that other threads have on the file.
  ::mknod(file_.c_str(), S_IFREG | 0600, 0);
  Database database(file_);
  const std::int64_t version = number(database.query("PRAGMA user_version").at(0).at(0));
  if (version > kVersion) {
    throw DatabaseError(fmt::format("{} has format version {}, and this build knows only {}",
                                    file_.native(), version, kVersion));
  }
  // With a rollback journal, nothing less than FULL is sure to keep the file whole in a power cut.
  database.execute("PRAGMA journal_mode = PERSIST; PRAGMA synchronous = FULL");
  if (version == 0) database.write([&] { database.execute(kSchema); });
  database_ = std::move(database);
}

void Registry::save(const RunEntry& entry) {
  open();
  Database& database = *database_;
  const LaunchEntry& launch = entry.launches.back();
  database.write([&] {
    database.query(
        "UPDATE launches SET state = 'interrupted' WHERE run = ? AND state = 'running' AND started "
        "< ?",
        {entry.id, launch.started});
    database.query(fmt::format("REPLACE INTO launches ({}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                               kLaunchColumns),
                   {launch.state, launch.failure_class, launch.message, launch.build, launch.host,
                    launch.pid, launch.started, launch.ended, launch.attempts, entry.id});
    const auto later = database.query("SELECT 1 FROM runs WHERE id = ? AND launched > ?",
                                      {entry.id, launch.started});
    if (!later.empty()) return;
    database.query(
        fmt::format("REPLACE INTO runs ({}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", kRunColumns),
        {entry.id, entry.name, entry.job, entry.command, entry.run_dir, entry.cached_from,
         entry.cache_key, entry.supersteps, entry.rows, launch.state, launch.started});
    database.query("DELETE FROM facts WHERE run = ?", {entry.id});
    for (const auto& [kind, facts] : kFacts) {
      for (const auto& [name, value] : entry.*facts) {
        database.query("INSERT INTO facts (run, kind, name, value) VALUES (?, ?, ?, ?)",
                       {entry.id, kind, name, value});
      }
    }
  });
}

void Registry::forget_run_dir(const std::string& id, const std::string& run_dir) {
  open();
  database_->query("UPDATE runs SET run_dir = '' WHERE id = ? AND run_dir = ?", {id, run_dir});
}

void Registry::forget(const std::string& id) {
  open();
  database_->write([&] {
    database_->query("DELETE FROM runs WHERE id = ?", {id});
    database_->query("DELETE FROM launches WHERE run = ?", {id});
    database_->query("DELETE FROM facts WHERE run = ?", {id});
  });
}

std::vector<RunEntry> Registry::newest(std::int64_t count) { return select("1", {}, count); }

std::vector<RunEntry> Registry::with_id_prefix(const std::string& prefix) {
  return select("id >= ?1 AND id < ?1 || 'g' AND instr(id, ?1) = 1", {prefix});
}

std::vector<RunEntry> Registry::named(const std::string& name, std::int64_t count) {
  return select("name = ?", {name}, count);
}

std::vector<RunEntry> Registry::latest_success(const std::string& name) {
  return select("name = ? AND state = 'succeeded'", {name}, 1);
}

std::vector<RunEntry> Registry::not_ended() { return select("state = 'running'", {}); }

std::vector<RunEntry> Registry::with_run_dir() { return select("run_dir != ''", {}); }

std::vector<RunEntry> Registry::reusable(const std::string& cache_key) {
  constexpr std::int64_t kMostTried = 100;
  return select("cache_key = ?", {cache_key}, kMostTried);
}

std::string Registry::input_digest(const std::string& key) {
  if (is_empty()) return "";
  open();
  const auto rows = database_->query(
      "SELECT value FROM facts WHERE kind = 'input digest' AND name = ? LIMIT 1", {key});
  return rows.empty() ? "" : rows.front().at(0);
}

bool Registry::is_empty() const {
  std::error_code unreadable;
  return !database_ && !exists(file_, unreadable) && !unreadable;
}

std::vector<RunEntry> Registry::select(const std::string& condition,
                                       const std::vector<Database::Value>& values,
                                       std::int64_t count) {
  if (is_empty()) return {};
  open();
  std::vector<RunEntry> entries;
  const std::string sql =
      fmt::format("SELECT id FROM runs WHERE {} ORDER BY launched DESC LIMIT {}", condition, count);
  // Each entry is read on its own, so that no writer waits for the whole list.
  for (const Database::Row& listed : database_->query(sql, values)) {
    if (std::optional<RunEntry> entry = load(listed[0])) entries.push_back(std::move(*entry));
  }
  return entries;
}

std::optional<RunEntry> Registry::load(const std::string& id) {
  database_->execute("BEGIN");
  const auto runs =
      database_->query(fmt::format("SELECT {} FROM runs WHERE id = ?", kRunColumns), {id});
  const auto launches = database_->query(
      fmt::format("SELECT {} FROM launches WHERE run = ? ORDER BY started", kLaunchColumns), {id});
  const auto facts = database_->query("SELECT kind, name, value FROM facts WHERE run = ?", {id});
  database_->execute("COMMIT");
  if (runs.empty() || launches.empty()) return std::nullopt;

  const Database::Row& run = runs.front();
  RunEntry entry{id,     run[1], run[2],         run[3],        run[4],
                 run[5], run[6], number(run[7]), number(run[8])};
  for (const Database::Row& row : launches) {
    entry.launches.push_back({row[0], row[1], row[2], row[3], row[4], number(row[5]),
                              number<double>(row[6]), number<double>(row[7]), number(row[8])});
  }
  for (const Database::Row& row : facts) {
    for (const auto& [kind, texts] : kFacts) {
      if (row[0] == kind) (entry.*texts)[row[1]] = row[2];
    }
  }
  return entry;
}

double seconds_since_1970() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

}  // namespace understudy::engine
