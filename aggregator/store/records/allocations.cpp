#include "aggregator/store/records/allocations.h"

#include <algorithm>

#include "aggregator/store/series/overlap.h"
#include "aggregator/store/series/tiers.h"
#include "aggregator/store/sqlite/digest.h"
#include "core/history/other_names.h"
#include "core/history/series.h"
#include "shared/base/cancellation.h"
#include "shared/base/error.h"
#include "shared/json/value.h"
#include "shared/json/writer.h"

namespace allot::history {
namespace {

using Content = AllocationFilter::Content;

/// The texts of a packed interval, and the first columns of the statements below.
enum AllocationText : uint8_t { kNode, kNamespace, kPod, kOwnerKind, kOwnerName, kLabels, kFigures };
constexpr std::string_view kAllocationColumns =
    "node, namespace, pod, owner_kind, owner_name, labels, figures, since, until";
constexpr int kSinceColumn = 7, kUntilColumn = 8;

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
        "SELECT {} FROM allocations"
        " INDEXED BY {} WHERE {} AND (pod = '') = ?1 AND ?2 IN ('', node) AND ?3 IN ('', namespace)"
        " AND ?4 IN ('', pod) AND until > ?5 AND since < ?6 AND since < until",
        kAllocationColumns, index, indexedCondition);
  };
  static const std::string kOfNode = select("allocations_by_name", "namespace = '' AND pod = '' AND node = ?2");
  static const std::string kOfPod = select("allocations_by_name", "namespace = ?3 AND pod = ?4");
  static const std::string kOfNamespace = select("allocations_by_name", "namespace = ?3");
  static const std::string kOfAll = select("allocations_by_end", "1");
  if (filter.ofNodes && !filter.node.empty()) return kOfNode.c_str();
  if (filter.ns.empty()) return kOfAll.c_str();
  return filter.pod.empty() ? kOfNamespace.c_str() : kOfPod.c_str();
}

/// One text of a row of the table. A node's labels come from their own table.
std::string textOfRow(Database& db, const Rows& row, AllocationText text) {
  if (text != kLabels || !row.text(kPod).empty()) return row.string(text);
  return nodeLabelsAt(db, row.text(kNode), row.time(kSinceColumn)).value_or("{}");
}

/// Decodes the intervals that a filter matches, from rows of the table and of packs alike.
class AllocationDecoder {
 public:
  explicit AllocationDecoder(const AllocationFilter& filter) : filter_(filter) {}

  /// Null where the filter leaves it out. The result lasts until the next call.
  template <class TextOf>
  const AllocationInterval* decode(Time since, Time until, const TextOf& textOf) {
    const auto read = [&](std::string& name, AllocationText text, const std::string& wanted) {
      name = textOf(text);
      return wanted.empty() || name == wanted;
    };
    const bool hasNames = read(interval_.node, kNode, filter_.node) && read(interval_.ns, kNamespace, filter_.ns) &&
                          read(interval_.pod, kPod, filter_.pod);
    if (!hasNames) return nullptr;
    interval_.ownerKind = textOf(kOwnerKind);
    interval_.ownerName = textOf(kOwnerName);
    const auto labels = [&] { return parser_.parse(textOf(kLabels)).stringMap(); };
    if (!isWorkload(interval_.ownerKind, interval_.ownerName, filter_.workload)) {
      const std::string other = otherWorkloadName({interval_.ownerKind, interval_.ownerName}, interval_.pod, labels);
      if (!isOtherName(other, filter_.workload)) return nullptr;
    }
    interval_.since = since;
    interval_.until = until;
    if (filter_.content != Content::OneSummary) interval_.labels = labels();
    if (filter_.content != Content::Labels) setSummaries(textOf(kFigures));
    return &interval_;
  }

 private:
  void setSummaries(std::string figures) {
    if (figures == figures_) return;  // The pods of a workload mostly follow each other.
    interval_.summaries.clear();
    for (const auto& [container, resources] : parser_.parse(figures).members()) {
      if (filter_.content == Content::Everything || container == filter_.container)
        interval_.summaries[std::string(container)] = decodeSummary(resources);
    }
    figures_ = std::move(figures);
  }

  const AllocationFilter& filter_;
  json::Parser parser_;
  AllocationInterval interval_;
  std::string figures_;  ///< What `interval_` has its summaries from.
};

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
  Rows row = db.query(
      "SELECT min(since) FROM (SELECT min(since) AS since FROM allocations UNION ALL SELECT ? UNION ALL SELECT ?)",
      oldestPacked(db, PackContent::PodAllocations), oldestPacked(db, PackContent::NodeAllocations));
  if (!row.next() || !row.optional(0)) return std::nullopt;
  return std::max(row.time(0), readHorizons(db)[kHours]);
}

void readAllocations(Database& db, const AllocationFilter& filter,
                     const std::function<void(const AllocationInterval&)>& visit) {
  AllocationDecoder decoder(filter);
  const PackFilter packs{filter.ofNodes ? PackContent::NodeAllocations : PackContent::PodAllocations,
                         filter.from,
                         filter.until,
                         {filter.node, filter.ns, filter.pod, packedNameOf(filter.workload)}};
  readPacks(db, packs, [&](const PackReader& row) {
    if (row.until() <= std::max(filter.from, row.since())) return true;
    const auto textOf = [&](AllocationText text) { return row.text(text); };
    if (const AllocationInterval* interval = decoder.decode(row.since(), row.until(), textOf)) visit(*interval);
    return true;
  });

  Rows rows = db.query(statementFor(filter), int64_t{filter.ofNodes}, filter.node, filter.ns, filter.pod, filter.from,
                       filter.until);
  const auto textOf = [&](AllocationText text) { return textOfRow(db, rows, text); };
  while (rows.next()) {
    throwIfCancelled();
    if (const auto* interval = decoder.decode(rows.time(kSinceColumn), rows.time(kUntilColumn), textOf))
      visit(*interval);
  }
}

std::vector<EndedRow> findEndedAllocations(Database& db, Time time, int64_t most) {
  // The series of a bare ReplicaSet's pods look their labels up in the table.
  static const std::string kSql = fmt::format(
      "SELECT id, pod = '', until, {}, iif(pod = '', node, namespace || ' ' || pod), since"
      " FROM allocations INDEXED BY allocations_by_end"
      " WHERE until < ? AND owner_kind NOT IN ('ReplicaSet', 'ReplicationController') ORDER BY until LIMIT ?",
      magnitudeOf());
  std::vector<EndedRow> ended;
  for (Rows rows = db.query(kSql.c_str(), time, most); rows.next();) {
    const PackContent content = rows.boolean(1) ? PackContent::NodeAllocations : PackContent::PodAllocations;
    ended.push_back({rows.integer(0), content, rows.time(2), rows.integer(3), rows.string(4), rows.time(5)});
  }
  return ended;
}

std::optional<RowToPack> takeEndedAllocation(Database& db, int64_t id) {
  static const std::string kSql = fmt::format("SELECT {} FROM allocations WHERE id = ?", kAllocationColumns);
  std::optional<RowToPack> taken;
  if (Rows row = db.query(kSql.c_str(), id); row.next()) {
    std::vector<std::string> texts;
    for (const AllocationText text : {kNode, kNamespace, kPod, kOwnerKind, kOwnerName, kLabels, kFigures})
      texts.push_back(textOfRow(db, row, text));
    const std::string other =
        otherWorkloadName({texts[kOwnerKind], texts[kOwnerName]}, texts[kPod], [] { return Labels(); });
    std::vector<std::string> names{texts[kNode], texts[kNamespace], texts[kPod], packedNameOf(texts[kOwnerName]),
                                   packedNameOf(other)};
    taken = RowToPack{{row.time(kSinceColumn), row.time(kUntilColumn), std::move(texts)}, std::move(names)};
  }
  db.run("DELETE FROM allocations WHERE id = ?", id);
  return taken;
}

}  // namespace allot::history
