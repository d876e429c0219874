#include "aggregator/store/records/registrations.h"

#include "shared/json/value.h"
#include "shared/json/writer.h"

namespace allot::history {

void saveRegistration(Database& db, const Registration& registration) {
  db.run("INSERT OR REPLACE INTO registrations VALUES (?, ?, ?, ?, ?, ?)", registration.meta.name,
         registration.resource, registration.amount, json::toText(registration.nodeSelector), registration.meta.created,
         int64_t{registration.removed});
}

std::vector<Registration> loadRegistrations(Database& db) {
  std::vector<Registration> all;
  json::Parser parser;
  for (Rows rows = db.query("SELECT name, resource, amount, node_selector, created, removed FROM registrations");
       rows.next();) {
    Registration& registration = all.emplace_back(Registration{.resource = std::string(rows.text(1)),
                                                               .amount = Amount(rows.integer(2)),
                                                               .nodeSelector = parser.parse(rows.text(3)).stringMap(),
                                                               .removed = rows.integer(5) != 0});
    registration.meta = {.kind = std::string(Registration::kKind),
                         .name = std::string(rows.text(0)),
                         .created = rows.time(4),
                         .store = Store::Database};
  }
  return all;
}

}  // namespace allot::history
