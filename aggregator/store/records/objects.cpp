#include "aggregator/store/records/objects.h"

namespace allot::history {

void saveObject(Database& db, std::string_view key, std::string_view object) {
  db.run("DELETE FROM objects WHERE key = ?", key);
  if (!object.empty()) db.run("INSERT INTO objects VALUES (?, ?)", key, object);
}

std::vector<std::string> loadObjects(Database& db) {
  std::vector<std::string> objects;
  for (Rows rows = db.query("SELECT object FROM objects"); rows.next();) objects.emplace_back(rows.text(0));
  return objects;
}

}  // namespace allot::history
