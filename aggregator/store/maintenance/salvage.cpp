#include <limits>

#include "aggregator/store/maintenance/stored_values.h"
#include "aggregator/store/maintenance/verify.h"
#include "shared/base/partial_file.h"
#include "shared/base/text.h"

namespace allot::history {
namespace {

constexpr int64_t kLowestRowid = std::numeric_limits<int64_t>::min();
constexpr int64_t kHighestRowid = std::numeric_limits<int64_t>::max();

/// Copies what can be read of one table. A scan stops at a damaged page, so it goes on from the other side.
class TableSalvage {
 public:
  TableSalvage(Database& source, Database& target, const StoredTable& table)
      : source_(source), target_(target), table_(table), result_{table.plainName} {
    for (Rows rows =
             source.query("SELECT format('\"%w\"', name), pk FROM pragma_table_info(?) ORDER BY pk", table.plainName);
         rows.next(); ++columns_) {
      if (rows.boolean(1)) keyBackward_.push_back(rows.string(0) + " DESC");
    }
    const std::vector<std::string> places(columns_, "?");
    insert_ = target.keep(fmt::format("INSERT OR IGNORE INTO {} VALUES ({})", table.name, join(places, ", ")));
  }

  SalvagedTable run() {
    if (table_.hasRowid) {
      copyByRowid();
    } else if (!copy(select(""))) {
      ++result_.damagedParts;
      copy(select("ORDER BY " + join(keyBackward_, ", ")));
    }
    return result_;
  }

 private:
  template <class... Values>
  Rows select(const std::string& rest, const Values&... values) {
    const char* rowid = table_.hasRowid ? ", rowid" : "";
    return source_.query(source_.keep(fmt::format("SELECT *{} FROM {} {}", rowid, table_.name, rest)), values...);
  }

  void copyRow(const Rows& row) {
    if (table_.hasRowid) lastRowid_ = row.integer(columns_);
    if (!source_.unlessDamaged([&] { table_.check(row); })) {
      ++result_.damagedRows;
      return;
    }
    Rows insert = target_.query(insert_);
    for (int column = 0; column < columns_; ++column) insert.bind(column + 1, row, column);
    insert.next();
    ++result_.rows;
  }

  /// Returns whether it came to the end.
  bool copy(Rows rows) {
    return source_.unlessDamaged([&] {
      while (rows.next()) copyRow(rows);
    });
  }

  /// A rowid from which the table can be read again. Rowids may be far apart, so the steps grow.
  std::optional<int64_t> readableAfter(int64_t rowid) {
    for (int64_t step = 1; rowid < kHighestRowid; step += std::min(step / 8 + 1, kHighestRowid - step)) {
      rowid = rowid > kHighestRowid - step ? kHighestRowid : rowid + step;
      if (source_.unlessDamaged([&] { select("WHERE rowid >= ? ORDER BY rowid LIMIT 1", rowid).next(); })) return rowid;
    }
    return std::nullopt;
  }

  void copyByRowid() {
    for (int64_t from = kLowestRowid; !copy(select("WHERE rowid >= ? ORDER BY rowid", from));) {
      ++result_.damagedParts;
      const int64_t lastWhole = std::max<int64_t>({lastRowid_, from, -1});
      const std::optional<int64_t> beyond = readableAfter(lastWhole);
      if (!beyond) return;
      copy(select("WHERE rowid > ? AND rowid < ? ORDER BY rowid DESC", lastWhole, *beyond));
      from = *beyond;
    }
  }

  Database& source_;
  Database& target_;
  const StoredTable& table_;
  SalvagedTable result_;
  int columns_ = 0;
  std::vector<std::string> keyBackward_;
  const char* insert_ = nullptr;
  int64_t lastRowid_ = kLowestRowid;
};

std::vector<SalvagedTable> copyWholeRows(Database& source, Database& target) {
  target.script("PRAGMA page_size = 8192; PRAGMA auto_vacuum = INCREMENTAL");
  target.script("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF");
  source.run("BEGIN");
  target.run("BEGIN");
  for (Rows rows = source.query("SELECT sql FROM sqlite_schema WHERE sql NOT NULL AND name != 'sqlite_sequence'"
                                " ORDER BY type != 'table'");
       rows.next();)
    target.script(rows.string(0));
  std::vector<SalvagedTable> salvaged;
  for (const StoredTable& table : tablesOf(source)) salvaged.push_back(TableSalvage(source, target, table).run());
  // Each counter is now there twice. No id may be given out again, so the higher one stays.
  target.run(
      "DELETE FROM sqlite_sequence AS own WHERE EXISTS (SELECT 1 FROM sqlite_sequence other"
      " WHERE other.name = own.name AND (other.seq, other.rowid) > (own.seq, own.rowid))");
  target.script(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", kApplicationId, source.format()));
  target.run("COMMIT");
  return salvaged;
}

}  // namespace

std::vector<SalvagedTable> salvageHistory(const std::string& source, const std::string& target) {
  Database damaged(source, Database::ReadOnly{});
  std::vector<SalvagedTable> salvaged;
  writeViaPartialFile(target, [&](const Descriptor& /*file*/, const std::string& path) {
    Database copy(path, Database::ReadWrite{});
    salvaged = copyWholeRows(damaged, copy);
  });
  return salvaged;
}

}  // namespace allot::history
