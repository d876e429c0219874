#include "aggregator/store/records/findings.h"

#include "aggregator/store/series/overlap.h"
#include "shared/base/cancellation.h"
#include "shared/json/value.h"
#include "shared/json/writer.h"

#define FINDING_COLUMNS                                                                            \
  "type, severity, object, node, namespace, container, message, advice, evidence, opened, closed," \
  " workload, accepted_by, accepted_reason, accepted_until"

namespace allot::history {
namespace {

constexpr IntervalColumns kEpisodeColumns{"opened", "closed"};

EvidenceValue readEvidenceValue(const json::Value& value) {
  switch (value.type()) {
    case json::Value::Type::Boolean:
      return value.boolean();
    case json::Value::Type::String:
      return value.string();
    case json::Value::Type::Array:
      return value.strings();
    default:
      // A number is an amount unless it has a fraction, and null is an unknown amount.
      if (value && !parseInteger(value.dump())) return *value.number();
      return unitOf<Amount>(value.integer());
  }
}

std::string encodeEvidence(const ByName<EvidenceValue>& evidence) {
  return json::objectText([&](json::Writer& out) {
    for (const auto& entry : evidence)
      std::visit([&](const auto& value) { out.field(entry.first, value); }, entry.second);
  });
}

std::vector<Episode> readEpisodes(Rows rows) {
  std::vector<Episode> all;
  json::Parser parser;
  while (rows.next()) {
    throwIfCancelled();
    Finding finding{.type = rows.string(0),
                    .severity = parseSeverity(rows.text(1)),
                    .subject = {rows.string(2), rows.string(3), rows.string(4), rows.string(5)},
                    .message = rows.string(6),
                    .advice = rows.string(7)};
    for (const auto& [name, value] : parser.parse(rows.text(8)).members())
      finding.evidence[std::string(name)] = readEvidenceValue(value);
    all.push_back({std::move(finding), rows.time(9), rows.optionalTime(10), rows.string(11)});
    if (!rows.text(12).empty()) all.back().accepted = {rows.string(12), rows.string(13), rows.optionalTime(14)};
  }
  return all;
}

}  // namespace

void saveEpisode(Database& db, const Episode& episode) {
  const Finding& finding = episode.finding;
  const Subject& subject = finding.subject;
  const Accepted accepted = episode.accepted.value_or(Accepted());
  db.run("INSERT OR REPLACE INTO findings (key, " FINDING_COLUMNS
         ") VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
         keyOf(finding.type, subject), finding.type, nameOf(finding.severity), subject.object, subject.node, subject.ns,
         subject.container, finding.message, finding.advice, encodeEvidence(finding.evidence), episode.opened,
         episode.closed, episode.workload, accepted.by, accepted.reason, accepted.until);
}

std::vector<Episode> openEpisodes(Database& db) {
  return readEpisodes(db.query("SELECT " FINDING_COLUMNS " FROM findings WHERE closed IS NULL"));
}

std::vector<Episode> episodesAt(Database& db, Time time) {
  static const std::string kSql =
      fmt::format("SELECT " FINDING_COLUMNS
                  ", key FROM findings WHERE closed IS NULL AND opened < ?1"
                  " UNION ALL SELECT " FINDING_COLUMNS
                  ", key FROM {} CROSS JOIN findings INDEXED BY findings_by_time WHERE {} ORDER BY key",
                  kMagnitudes, overlaps("?1", "?1", kEpisodeColumns));
  return readEpisodes(db.query(kSql.c_str(), time + 1ms));
}

std::vector<Episode> closedEpisodes(Database& db, const EpisodeFilter& filter, int64_t limit) {
  static const std::string kSql =
      fmt::format("SELECT " FINDING_COLUMNS
                  " FROM {} CROSS JOIN findings INDEXED BY findings_by_time WHERE {} AND +closed <= ?3"
                  " AND ?4 IN ('', namespace) AND (?5 = '[]' OR node IN (SELECT value FROM json_each(?5)))"
                  " AND (?6 = '[]' OR type IN (SELECT value FROM json_each(?6)))"
                  " AND (?7 = '[]' OR severity IN (SELECT value FROM json_each(?7)))"
                  " AND (?9 IN ('', substr(workload, instr(workload, '/') + 1)) OR lower(?9) = lower(workload))"
                  " ORDER BY closed DESC, key LIMIT ?8",
                  kMagnitudes, overlaps("?1", "?2", kEpisodeColumns));
  return readEpisodes(db.query(kSql.c_str(), filter.from, filter.until, filter.closedBy, filter.ns,
                               json::toText(filter.nodes), json::toText(filter.types), json::toText(filter.severities),
                               limit, filter.workload));
}

}  // namespace allot::history
