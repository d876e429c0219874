#pragma once

#include <functional>
#include <string>
#include <vector>

#include "aggregator/store/sqlite/database.h"

// The tables of a history file, for code that goes through all of them.
namespace allot::history {

struct StoredTable {
  std::string name;  ///< As it must be written in SQL.
  std::string plainName;
  bool hasRowid = true;
  /// Throws `Damaged` where a row of `SELECT *` holds an encoded value that is damaged.
  std::function<void(const Rows&)> check;
};

std::vector<StoredTable> tablesOf(Database& db);

}  // namespace allot::history
