#include "aggregator/store/records/findings.h"

#include "shared/json/value.h"
#include "shared/json/writer.h"

#define FINDING_COLUMNS "type, severity, object, node, namespace, container, message, advice, evidence, opened, closed"

namespace allot::history {
namespace {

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
    Finding finding{.type = rows.string(0),
                    .severity = parseSeverity(rows.text(1)),
                    .subject = {rows.string(2), rows.string(3), rows.string(4), rows.string(5)},
                    .message = rows.string(6),
                    .advice = rows.string(7)};
    for (const auto& [name, value] : parser.parse(rows.text(8)).members())
      finding.evidence[std::string(name)] = readEvidenceValue(value);
    all.push_back({std::move(finding), rows.time(9), rows.optionalTime(10)});
  }
  return all;
}

}  // namespace

void saveEpisode(Database& db, const Episode& episode) {
  const Finding& finding = episode.finding;
  const Subject& subject = finding.subject;
  db.run("INSERT OR REPLACE INTO findings (key, " FINDING_COLUMNS ") VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
         keyOf(finding.type, subject), finding.type, nameOf(finding.severity), subject.object, subject.node, subject.ns,
         subject.container, finding.message, finding.advice, encodeEvidence(finding.evidence), episode.opened,
         episode.closed);
}

std::vector<Episode> openEpisodes(Database& db) {
  return readEpisodes(db.query("SELECT " FINDING_COLUMNS " FROM findings WHERE closed IS NULL"));
}

std::vector<Episode> episodesAt(Database& db, Time time) {
  return readEpisodes(db.query("SELECT " FINDING_COLUMNS
                               " FROM findings WHERE opened <= ?1 AND (closed IS NULL OR closed > ?1) ORDER BY key",
                               time));
}

std::vector<Episode> closedEpisodes(Database& db, Time from, Time until, int64_t limit) {
  return readEpisodes(db.query("SELECT " FINDING_COLUMNS
                               " FROM findings WHERE closed >= ? AND opened < ? ORDER BY closed DESC LIMIT ?",
                               from, until, limit));
}

}  // namespace allot::history
