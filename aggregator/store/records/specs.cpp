#include "aggregator/store/records/specs.h"

#include <zstd.h>

#include <algorithm>
#include <map>

#include "aggregator/store/series/overlap.h"
#include "aggregator/store/series/tiers.h"
#include "shared/base/cancellation.h"
#include "shared/base/error.h"
#include "shared/json/value.h"

namespace allot::history {
namespace {

/// What most objects have in them. Part of the stored format.
constexpr std::string_view kDictionary =
    R"({"apiVersion":"apps/v1","kind":"Deployment","spec":{"replicas":1,"selector":{"matchLabels":{"template":{)"
    R"("managedFields":[{"manager":"kube-controller-manager","fieldsV1":{"f:spec":{"f:replicas":{}}},"generation":)"
    R"("capacity":{"cpu":"4","ephemeral-storage":"hugepages-1Gi":"0","hugepages-2Mi":"0","memory":"Ki","pods":"110"},)"
    R"("allocatable":{"kubernetes.io/arch":"amd64","kubernetes.io/hostname":"kubernetes.io/os":"linux",)"
    R"("topology.kubernetes.io/zone":"affinity":{"nodeAffinity":{"requiredDuringSchedulingIgnoredDuringExecution":)"
    R"({"nodeSelectorTerms":[{"matchExpressions":[{"key":"operator":"In","values":["lastState":{"terminated":)"
    R"({"exitCode":0,"reason":"Completed","finishedAt":"waiting":{"reason":"ContainerCreating"},"initContainers":[)"
    R"({"apiVersion":"v1","kind":"Pod","metadata":{"name":"namespace":"default","uid":"creationTimestamp":"20)"
    R"(Z","labels":{"app":"app.kubernetes.io/name":"pod-template-hash":"},"annotations":{},"ownerReferences":[{)"
    R"("kind":"ReplicaSet","name":"controller":true}]},"spec":{"volumes":[{}],"containers":[{"name":"image":")"
    R"("ports":[{}],"resources":{"limits":{"cpu":"00m","memory":"Mi"},"requests":{"cpu":"00m","memory":"Mi"}}}],)"
    R"("nodeName":"schedulerName":"default-scheduler","tolerations":[{"key":"node.kubernetes.io/not-ready",)"
    R"("operator":"Exists","effect":"NoExecute","tolerationSeconds":300},{"key":"node.kubernetes.io/unreachable",)"
    R"("operator":"Exists","effect":"NoExecute","tolerationSeconds":300}],"priority":0},"status":{"phase":"Running",)"
    R"("conditions":[{"type":"PodReadyToStartContainers"},{"type":"Initialized"},{"type":"Ready","status":"True"},)"
    R"({"type":"ContainersReady"},{"type":"PodScheduled"}],"containerStatuses":[{"name":"state":{"running":)"
    R"({"startedAt":"20Z"}},"lastState":{},"restartCount":0,"containerID":"containerd://","allocatedResources":{)";

enum SpecText : uint8_t { kTextOfSource, kTextOfKind, kTextOfObject };

/// Sorts a Job before its pods, and the pods of one workload next to each other.
std::string orderInPack(std::string_view text, json::Parser& parser) {
  try {
    const json::Value metadata = parser.parse(text)["metadata"];
    return metadata["namespace"].scalar() + " " + metadata["name"].scalar();
  } catch (const Error&) {
    return "";  // An object that was left out may be malformed. Its place matters only to the size of the pack.
  }
}

}  // namespace

std::string compressSpec(std::string_view text) {
  static const std::unique_ptr<ZSTD_CDict, size_t (*)(ZSTD_CDict*)> kPrepared(
      ZSTD_createCDict(kDictionary.data(), kDictionary.size(), 3), ZSTD_freeCDict);
  thread_local const std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  std::string frame(ZSTD_compressBound(text.size()), '\0');
  ZSTD_CCtx_refCDict(context.get(), kPrepared.get());
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  const size_t size = ZSTD_compress2(context.get(), frame.data(), frame.size(), text.data(), text.size());
  if (ZSTD_isError(size) != 0) fail(Fault::Internal, "can't compress: {}", ZSTD_getErrorName(size));
  frame.resize(size);
  return frame;
}

std::string decompressSpec(std::string_view frame) {
  thread_local const std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  std::string text(std::min<uint64_t>(ZSTD_getFrameContentSize(frame.data(), frame.size()), 64 * kMebibyte), '\0');
  const size_t size = ZSTD_decompress_usingDict(context.get(), text.data(), text.size(), frame.data(), frame.size(),
                                                kDictionary.data(), kDictionary.size());
  if (size != text.size()) throw Damaged("a stored object can't be decoded");
  return text;
}

void readOpenSpecs(Database& db, const std::function<void(const OpenSpec&)>& visit) {
  for (Rows rows = db.query("SELECT source, key, digest FROM specs WHERE until = ?", Time::max()); rows.next();)
    visit({std::string(rows.text(0)), rows.integer(1), rows.integer(2)});
}

void endSpec(Database& db, std::string_view source, int64_t key, Time time) {
  db.run("UPDATE specs SET until = max(since, ?) WHERE until = ? AND key = ? AND source = ?", time, Time::max(), key,
         source);
}

void beginSpec(Database& db, const OpenSpec& spec, std::string_view kind, std::string_view text, Time time) {
  db.run("INSERT INTO specs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", spec.source, kind, spec.key, spec.digest, time,
         Time::max(), Blob{compressSpec(text)});
}

std::string StoredSpec::text() const { return compressed ? decompressSpec(bytes) : bytes; }

static void visitSpecs(Rows rows, const std::function<void(StoredSpec)>& visit) {
  while (rows.next()) {
    throwIfCancelled();
    visit({.source = rows.string(0), .kind = rows.string(1), .bytes = rows.string(2), .compressed = true});
  }
}

static void readSpecsEndingBy(Database& db, Time time, Time lastEnd, const std::function<void(StoredSpec)>& visit) {
  readPacks(db, {PackContent::Specs, time + 1ms, time + 1ms}, [&](const PackReader& row) {
    visit({row.text(kTextOfSource), row.text(kTextOfKind), row.text(kTextOfObject)});
    return true;
  });
  visitSpecs(db.query("SELECT source, kind, object FROM specs WHERE id IN"
                      " (SELECT id FROM specs WHERE until > ?1 AND until <= ?2 AND since <= ?1) ORDER BY id",
                      time, lastEnd),
             visit);
}

void readSpecsAt(Database& db, Time time, const std::function<void(StoredSpec)>& visit) {
  readSpecsEndingBy(db, time, Time::max(), visit);
}

void readSpecsEndedSince(Database& db, Time time, const std::function<void(StoredSpec)>& visit) {
  readSpecsEndingBy(db, time, Time::max() - 1ms, visit);
}

void readSpecsBegunSince(Database& db, Time time, Time recent, const std::function<void(StoredSpec)>& visit) {
  visitSpecs(db.query("SELECT source, kind, object FROM specs INDEXED BY specs_by_beginning"
                      " WHERE source != 'database' AND since > ? AND until >= ?",
                      time, recent),
             visit);
}

void readSpecVersions(Database& db, const std::set<std::string, std::less<>>& kinds, Time from, Time until,
                      const std::function<void(const StoredSpec&, Time, Time)>& visit) {
  readPacks(db, {PackContent::Specs, from + 1ms, until}, [&](const PackReader& row) {
    if (std::string kind = row.text(kTextOfKind); kinds.contains(kind))
      visit({row.text(kTextOfSource), std::move(kind), row.text(kTextOfObject)}, row.since(), row.until());
    return true;
  });
  Rows rows =
      db.query("SELECT source, kind, object, since, until FROM specs WHERE until > ? AND since < ?", from, until);
  while (rows.next()) {
    throwIfCancelled();
    if (kinds.contains(rows.text(1)))
      visit({rows.string(0), rows.string(1), rows.string(2), true}, rows.time(3), rows.time(4));
  }
}

std::optional<Time> oldestMoment(Database& db) {
  // A cluster's moment needs its objects. Plain hosts have only samples.
  Rows row = db.query(
      "SELECT coalesce("
      " (SELECT min(since) FROM (SELECT min(since) AS since FROM specs WHERE source != 'database' AND source != "
      "'health'"
      " UNION ALL SELECT ?)),"
      " (SELECT min(since) FROM (SELECT min(since) AS since FROM series UNION ALL SELECT ?)),"
      " (SELECT min(began) FROM runs))",
      oldestPacked(db, PackContent::Specs), oldestPacked(db, PackContent::Series));
  return row.next() && row.optional(0) ? std::optional(std::max(row.time(0), readHorizons(db)[kHours])) : std::nullopt;
}

std::vector<EndedRow> findEndedSpecs(Database& db, Time time, int64_t most) {
  // The other sources have few rows. Those from files must keep their order, too.
  static const std::string kSql = fmt::format(
      "SELECT id, until, {}, since, source, key, object FROM specs INDEXED BY specs_by_end"
      " WHERE until < ? AND source NOT IN ('files', 'database', 'health') ORDER BY until LIMIT ?",
      magnitudeOf());
  std::vector<EndedRow> ended;
  std::map<std::pair<std::string, int64_t>, std::string> orders;
  json::Parser parser;
  for (Rows rows = db.query(kSql.c_str(), time, most); rows.next();) {
    std::string& order = orders[{rows.string(4), rows.integer(5)}];
    if (order.empty()) db.unlessDamaged([&] { order = orderInPack(decompressSpec(rows.text(6)), parser); });
    ended.push_back({rows.integer(0), PackContent::Specs, rows.time(1), rows.integer(2), order, rows.time(3)});
  }
  return ended;
}

std::optional<RowToPack> takeEndedSpec(Database& db, int64_t id) {
  std::optional<RowToPack> taken;
  if (Rows row = db.query("SELECT since, until, source, kind, object FROM specs WHERE id = ?", id); row.next()) {
    db.unlessDamaged([&] {
      taken = RowToPack{{row.time(0), row.time(1), {row.string(2), row.string(3), decompressSpec(row.text(4))}}};
    });
  }
  if (taken) db.run("DELETE FROM specs WHERE id = ?", id);
  return taken;
}

}  // namespace allot::history
