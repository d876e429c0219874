#include "aggregator/store/records/registrations.h"

#include "shared/json/value.h"
#include "shared/json/writer.h"

namespace allot::history {

void saveRegistration(Database& db, const Registration& registration) {
  db.run("INSERT OR REPLACE INTO registrations VALUES (?, ?, ?, ?, ?, ?)", registration.name, registration.resource,
         registration.amount, json::toText(registration.nodeSelector), registration.created,
         int64_t{registration.removed});
}

std::vector<Registration> loadRegistrations(Database& db) {
  std::vector<Registration> all;
  json::Parser parser;
  for (Rows rows = db.query("SELECT name, resource, amount, node_selector, created, removed FROM registrations");
       rows.next();) {
    all.push_back({std::string(rows.text(0)), std::string(rows.text(1)), Amount(rows.integer(2)),
                   parser.parse(rows.text(3)).stringMap(), rows.time(4), Store::Database, rows.integer(5) != 0});
  }
  return all;
}

}  // namespace allot::history
