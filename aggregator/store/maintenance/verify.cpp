#include "aggregator/store/maintenance/verify.h"

#include <cstdio>
#include <limits>

#include "aggregator/store/maintenance/stored_values.h"
#include "shared/base/text.h"
#include "shared/base/wait.h"

namespace allot::history {
namespace {

constexpr int64_t kRowsPerScrub = 500;
/// The scrub takes a hundredth of a core.
constexpr int kScrubRestFactor = 99;

void verifyPages(Database& db, std::vector<std::string>& problems) {
  try {
    for (Rows rows = db.query("PRAGMA integrity_check(10)"); rows.next();) {
      for (const std::string_view line : split(rows.text(0), '\n')) {
        if (line != "ok" && !line.starts_with("***")) problems.emplace_back(line);
      }
    }
  } catch (const Damaged& damaged) {
    problems.emplace_back(damaged.what());
  }
}

void verifyValues(Database& db, const StoredTable& table, std::vector<std::string>& problems) {
  int64_t damagedRows = 0;
  try {
    for (Rows rows = db.query(db.keep("SELECT * FROM " + table.name)); rows.next();) {
      try {
        table.check(rows);
      } catch (const Damaged&) {
        ++damagedRows;
      }
    }
  } catch (const Damaged&) {
    problems.push_back(fmt::format("a part of the table {} can't be read", table.plainName));
  }
  if (damagedRows > 0)
    problems.push_back(fmt::format("the table {} has {}", table.plainName, counted(damagedRows, "damaged row")));
}

/// Returns the rowid to go on after, or nothing at the end of the table.
std::optional<int64_t> scrubSomeRows(Database& db, const StoredTable& table, int64_t after) {
  if (!table.hasRowid) {
    db.number(db.keep("SELECT count(*) FROM " + table.name));
    return std::nullopt;
  }
  std::optional<int64_t> last;
  const char* sql = db.keep(fmt::format("SELECT *, rowid FROM {} WHERE rowid > ? ORDER BY rowid LIMIT ?", table.name));
  for (Rows rows = db.query(sql, after, kRowsPerScrub); rows.next();) {
    db.unlessDamaged([&] { table.check(rows); });
    last = rows.integer(rows.columns() - 1);
  }
  return last;
}

}  // namespace

std::vector<std::string> verifyHistory(const std::string& path) {
  std::vector<std::string> problems;
  try {
    Database db(path, Database::ReadOnly{});
    db.run("BEGIN");
    for (const StoredTable& table : tablesOf(db)) verifyValues(db, table, problems);
    verifyPages(db, problems);
  } catch (const Damaged& damaged) {
    problems.push_back(fmt::format("the list of its tables can't be read: {}", damaged.what()));
  }
  return problems;
}

void verifyCopy(const std::string& path) {
  const auto removeSideFiles = [](const std::string* file) {
    for (const char* ending : {"-wal", "-shm"}) std::remove((*file + ending).c_str());
  };
  const std::unique_ptr<const std::string, decltype(removeSideFiles)> afterwards(&path, removeSideFiles);
  const std::vector<std::string> problems = verifyHistory(path);
  if (problems.empty()) return;
  std::remove(path.c_str());
  throw Damaged(problems.front());
}

void scrub(Database& db, const std::stop_token& stop) {
  std::vector<StoredTable> tables;
  db.read([&](Database& reader) { tables = tablesOf(reader); });
  for (const StoredTable& table : tables) {
    for (std::optional<int64_t> after = std::numeric_limits<int64_t>::min(); after && !db.damage();) {
      const auto began = std::chrono::steady_clock::now();
      db.read([&](Database& reader) { after = scrubSomeRows(reader, table, *after); });
      const auto worked = std::chrono::steady_clock::now() - began;
      if (!sleepFor(std::chrono::floor<Duration>(kScrubRestFactor * worked), stop)) return;
    }
  }
}

}  // namespace allot::history
