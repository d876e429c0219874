#include "aggregator/store/records/findings.h"

#include "shared/json/value.h"
#include "shared/json/writer.h"

namespace allot::history {
namespace {

EvidenceValue readFact(const json::Value& value) {
  switch (value.type()) {
    case json::Value::Type::Boolean:
      return value.boolean();
    case json::Value::Type::String:
      return value.string();
    case json::Value::Type::Array:
      return value.strings();
    default:
      if (value && !parseInteger(value.dump())) return *value.number();
      return unitOf<Amount>(value.integer());
  }
}

std::vector<Episode> readAll(Rows rows) {
  std::vector<Episode> all;
  json::Parser parser;
  while (rows.next()) {
    const json::Value record = parser.parse(rows.text(0));
    Finding finding{record["type"].string(),
                    parseSeverity(record["severity"].text()),
                    {record["object"].string(), record["node"].string(), record["namespace"].string(),
                     record["container"].string()},
                    record["message"].string(),
                    record["advice"].string()};
    for (const auto& [name, value] : record["evidence"].members())
      finding.evidence[std::string(name)] = readFact(value);
    all.push_back({std::move(finding), *record["opened"].time(), record["closed"].time()});
  }
  return all;
}

}  // namespace

void write(json::Writer& out, const Episode& episode) {
  const Finding& finding = episode.finding;
  out.object([&] {
    out.field("type", finding.type);
    out.field("severity", nameOf(finding.severity));
    out.field("object", finding.subject.object);
    out.fieldOrNull("node", finding.subject.node);
    out.fieldOrNull("namespace", finding.subject.ns);
    out.fieldOrNull("container", finding.subject.container);
    out.field("message", finding.message);
    out.field("advice", finding.advice);
    out.key("evidence").object([&] {
      for (const auto& entry : finding.evidence)
        std::visit([&](const auto& fact) { out.field(entry.first, fact); }, entry.second);
    });
    out.field("opened", episode.opened);
    out.field("closed", episode.closed);
  });
}

void saveEpisode(Database& db, const Episode& episode) {
  db.run("INSERT OR REPLACE INTO findings VALUES (?, ?, ?, ?)", keyOf(episode.finding.type, episode.finding.subject),
         episode.opened, episode.closed, json::toText(episode));
}

std::vector<Episode> openEpisodes(Database& db) {
  return readAll(db.query("SELECT record FROM findings WHERE closed IS NULL"));
}

std::vector<Episode> episodesAt(Database& db, Time time) {
  return readAll(db.query(
      "SELECT record FROM findings WHERE opened <= ?1 AND (closed IS NULL OR closed > ?1) ORDER BY key", time));
}

std::vector<Episode> closedEpisodes(Database& db, Time from, Time until, int64_t limit) {
  return readAll(db.query("SELECT record FROM findings WHERE closed >= ? AND opened < ? ORDER BY closed DESC LIMIT ?",
                          from, until, limit));
}

}  // namespace allot::history
