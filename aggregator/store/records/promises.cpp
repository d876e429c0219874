#include "aggregator/store/records/promises.h"

#include "aggregator/store/series/series.h"
#include "aggregator/store/series/tiers.h"
#include "aggregator/store/sqlite/digest.h"
#include "shared/base/error.h"
#include "shared/json/value.h"
#include "shared/json/writer.h"

namespace allot::history {

int64_t Promise::digest() const {
  return digestOf(fmt::format("{} {} {} {} {} {} {}", node, ns, pod, ownerKind, ownerName, labels, figures));
}

std::string figuresText(const ByName<ResourceSummary>& ledgers) {
  return json::objectText([&](json::Writer& out) {
    for (const auto& part : ledgers) {
      out.key(part.first).object([&] {
        for (const auto& [resource, it] : part.second)
          out.field(resource,
                    std::vector<std::optional<Amount>>{it.requested, it.limits, it.allocatable, Amount(it.unbounded)});
      });
    }
  });
}

ResourceSummary parseFigures(std::string_view text, std::string_view container) {
  thread_local json::Parser parser;
  ResourceSummary ledger;
  for (const auto& part : parser.parse(text).members()) {
    if (part.first != container) continue;
    for (const auto& entry : part.second.members()) {
      const auto items = entry.second.items();
      const auto amount = [&](size_t index) { return unitOf<Amount>(items.at(index).integer()); };
      ledger[std::string(entry.first)] = {
          .allocatable = amount(2), .requested = amount(0), .limits = amount(1), .unbounded = amount(3)->value};
    }
  }
  return ledger;
}

void beginPromise(Database& db, const Promise& promise) {
  db.run("INSERT INTO promises VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", promise.node, promise.ns, promise.pod,
         promise.ownerKind, promise.ownerName, promise.labels, promise.figures, promise.since, promise.until);
}

void endPromise(Database& db, const Promise& names, Time time) {
  db.run(
      "UPDATE promises INDEXED BY promises_by_name SET until = max(since, ?) WHERE namespace = ? AND pod = ? AND node "
      "= ? AND until = ?",
      time, names.ns, names.pod, names.node, Time::max());
}

std::optional<Time> oldestPromise(Database& db) {
  Rows row = db.query("SELECT min(since) FROM promises");
  return row.next() && row.optional(0) ? std::optional(std::max(row.time(0), readHorizons(db)[kHours])) : std::nullopt;
}

void readPromises(Database& db, const PromiseFilter& filter, const std::function<void(const Promise&)>& visit) {
  const auto with = [](std::string_view index, std::string_view indexed) {
    return fmt::format(
        "SELECT node, namespace, pod, owner_kind, owner_name, labels, figures, since, until FROM promises"
        " INDEXED BY promises_by_{} WHERE {} AND (pod = '') = ?1 AND ?2 IN ('', node) AND ?3 IN ('', namespace)"
        " AND ?4 IN ('', pod) AND until > ?5 AND since < ?6 AND since < until",
        index, indexed);
  };
  static const std::string kOfNode = with("name", "namespace = '' AND pod = '' AND node = ?2"),
                           kOfPod = with("name", "namespace = ?3 AND pod = ?4"),
                           kOfNamespace = with("name", "namespace = ?3"), kOfAll = with("end", "1");
  const std::string& sql = filter.ofNodes && !filter.node.empty() ? kOfNode
                           : filter.ns.empty()                    ? kOfAll
                           : filter.pod.empty()                   ? kOfNamespace
                                                                  : kOfPod;
  for (Rows rows = db.query(sql.c_str(), int64_t{filter.ofNodes}, filter.node, filter.ns, filter.pod, filter.from,
                            filter.until);
       rows.next();) {
    if (!isWorkload(rows.text(3), rows.text(4), filter.workload)) continue;
    const auto text = [&](int column) { return std::string(rows.text(column)); };
    visit({text(0), text(1), text(2), text(3), text(4), text(5), text(6), rows.time(7), rows.time(8)});
  }
}

}  // namespace allot::history
