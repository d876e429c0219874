#include "aggregator/store/records/allocations.h"

#include <algorithm>

#include "aggregator/store/series/tiers.h"
#include "aggregator/store/sqlite/digest.h"
#include "core/history/series.h"
#include "shared/base/error.h"
#include "shared/json/value.h"
#include "shared/json/writer.h"

namespace allot::history {
namespace {

using Content = AllocationFilter::Content;

/// {"CONTAINER": {"RESOURCE": [requested, limits, allocatable, unbounded]}}
std::string encodeSummaries(const ByName<ResourceSummary>& summaries) {
  return json::objectText([&](json::Writer& out) {
    for (const auto& container : summaries) {
      out.key(container.first).object([&] {
        for (const auto& [resource, figures] : container.second) {
          out.field(resource, std::vector<std::optional<Amount>>{figures.requested, figures.limits, figures.allocatable,
                                                                 Amount(figures.unbounded)});
        }
      });
    }
  });
}

ResourceSummary decodeSummary(const json::Value& resources) {
  ResourceSummary summary;
  for (const auto& [resource, list] : resources.members()) {
    const std::vector<json::Value> numbers = list.items();
    summary[std::string(resource)] = {.allocatable = unitOf<Amount>(numbers.at(2).integer()),
                                      .requested = unitOf<Amount>(numbers.at(0).integer()),
                                      .limits = unitOf<Amount>(numbers.at(1).integer()),
                                      .unbounded = numbers.at(3).integer().value_or(0)};
  }
  return summary;
}

std::optional<std::string> nodeLabelsAt(Database& db, std::string_view node, Time time) {
  Rows row =
      db.query("SELECT labels FROM node_labels WHERE node = ? AND since <= ? ORDER BY since DESC LIMIT 1", node, time);
  return row.next() ? std::optional(row.string(0)) : std::nullopt;
}

/// The statement with the best index for `filter`.
const char* statementFor(const AllocationFilter& filter) {
  const auto select = [](std::string_view index, std::string_view indexedCondition) {
    return fmt::format(
        "SELECT node, namespace, pod, owner_kind, owner_name, labels, figures, since, until FROM allocations"
        " INDEXED BY {} WHERE {} AND (pod = '') = ?1 AND ?2 IN ('', node) AND ?3 IN ('', namespace)"
        " AND ?4 IN ('', pod) AND until > ?5 AND since < ?6 AND since < until",
        index, indexedCondition);
  };
  static const std::string kOfNode = select("allocations_by_name", "namespace = '' AND pod = '' AND node = ?2");
  static const std::string kOfPod = select("allocations_by_name", "namespace = ?3 AND pod = ?4");
  static const std::string kOfNamespace = select("allocations_by_name", "namespace = ?3");
  static const std::string kOfAll = select("allocations_by_end", "1");
  if (filter.ofNodes && !filter.node.empty()) return kOfNode.c_str();
  if (filter.ns.empty()) return kOfAll.c_str();
  return filter.pod.empty() ? kOfNamespace.c_str() : kOfPod.c_str();
}

}  // namespace

int64_t contentDigest(const AllocationInterval& interval) {
  return digestOf(fmt::format("{} {} {} {} {} {} {}", interval.node, interval.ns, interval.pod, interval.ownerKind,
                              interval.ownerName, json::toText(interval.labels), encodeSummaries(interval.summaries)));
}

void beginAllocation(Database& db, const AllocationInterval& interval) {
  const bool ofNode = interval.pod.empty();
  if (ofNode) saveNodeLabels(db, interval.node, interval.labels, interval.since);
  db.run("INSERT INTO allocations VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", interval.node, interval.ns, interval.pod,
         interval.ownerKind, interval.ownerName, ofNode ? "{}" : json::toText(interval.labels),
         encodeSummaries(interval.summaries), interval.since, interval.until);
}

void endAllocation(Database& db, const AllocationInterval& names, Time time) {
  db.run(
      "UPDATE allocations INDEXED BY allocations_by_name SET until = max(since, ?)"
      " WHERE namespace = ? AND pod = ? AND node = ? AND until = ?",
      time, names.ns, names.pod, names.node, Time::max());
}

void saveNodeLabels(Database& db, std::string_view node, const Labels& labels, Time since) {
  const std::string text = json::toText(labels);
  if (nodeLabelsAt(db, node, since) != text) db.run("REPLACE INTO node_labels VALUES (?, ?, ?)", node, since, text);
}

std::optional<Time> oldestAllocation(Database& db) {
  Rows row = db.query("SELECT min(since) FROM allocations");
  if (!row.next() || !row.optional(0)) return std::nullopt;
  return std::max(row.time(0), readHorizons(db)[kHours]);
}

void readAllocations(Database& db, const AllocationFilter& filter,
                     const std::function<void(const AllocationInterval&)>& visit) {
  json::Parser parser;
  Rows rows = db.query(statementFor(filter), int64_t{filter.ofNodes}, filter.node, filter.ns, filter.pod, filter.from,
                       filter.until);
  while (rows.next()) {
    if (!isWorkload(rows.text(3), rows.text(4), filter.workload)) continue;
    AllocationInterval interval{.node = rows.string(0),
                                .ns = rows.string(1),
                                .pod = rows.string(2),
                                .ownerKind = rows.string(3),
                                .ownerName = rows.string(4),
                                .since = rows.time(7),
                                .until = rows.time(8)};
    if (filter.content != Content::OneSummary) {
      const std::string labels =
          filter.ofNodes ? nodeLabelsAt(db, interval.node, interval.since).value_or("{}") : rows.string(5);
      interval.labels = parser.parse(labels).stringMap();
    }
    if (filter.content != Content::Labels) {
      for (const auto& [container, resources] : parser.parse(rows.text(6)).members()) {
        if (filter.content == Content::Everything || container == filter.container)
          interval.summaries[std::string(container)] = decodeSummary(resources);
      }
    }
    visit(interval);
  }
}

}  // namespace allot::history
