#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "aggregator/store/sqlite/database.h"

namespace allot::history {

/// Reads all of a history file, and says what is damaged. It is empty for a whole file.
std::vector<std::string> verifyHistory(const std::string& path);

/// Removes a copy that was just made, and throws `Damaged`, unless it is whole.
void verifyCopy(const std::string& path);

/// Reads the tables of a file that is in use, so that damage is noted before anybody asks for that part. It works in
/// short transactions, and rests for most of the time.
void scrub(Database& db, const std::stop_token& stop);

struct SalvagedTable {
  std::string name;
  int64_t rows = 0;
  int64_t damagedRows = 0;   ///< They could be read, but their content is wrong.
  int64_t damagedParts = 0;  ///< Runs of rows that could not be read. Nobody knows how many each held.
};

/// Copies every whole row of `source` to the new file `target`, which appears whole or not at all.
std::vector<SalvagedTable> salvageHistory(const std::string& source, const std::string& target);

}  // namespace allot::history
