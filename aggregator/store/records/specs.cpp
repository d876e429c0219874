#include "aggregator/store/records/specs.h"

#include <zstd.h>

#include <algorithm>

#include "aggregator/store/series/tiers.h"
#include "shared/base/error.h"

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

}  // namespace

std::string compressSpec(std::string_view text) {
  static const std::unique_ptr<ZSTD_CDict, size_t (*)(ZSTD_CDict*)> kPrepared(
      ZSTD_createCDict(kDictionary.data(), kDictionary.size(), 3), ZSTD_freeCDict);
  thread_local const std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  std::string frame(ZSTD_compressBound(text.size()), '\0');
  const size_t size =
      ZSTD_compress_usingCDict(context.get(), frame.data(), frame.size(), text.data(), text.size(), kPrepared.get());
  if (ZSTD_isError(size) != 0) fail(Fault::Internal, "can't compress: {}", ZSTD_getErrorName(size));
  frame.resize(size);
  return frame;
}

std::string decompressSpec(std::string_view frame) {
  thread_local const std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  std::string text(std::min<uint64_t>(ZSTD_getFrameContentSize(frame.data(), frame.size()), 64 * kMebibyte), '\0');
  const size_t size = ZSTD_decompress_usingDict(context.get(), text.data(), text.size(), frame.data(), frame.size(),
                                                kDictionary.data(), kDictionary.size());
  if (size != text.size()) fail(Fault::Internal, "a stored object is damaged");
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

void readSpecsAt(Database& db, Time time, const SpecVisit& visit) {
  for (Rows rows = db.query("SELECT source, kind, object FROM specs WHERE id IN"
                            " (SELECT id FROM specs WHERE until > ?1 AND since <= ?1) ORDER BY id",
                            time);
       rows.next();) {
    visit(rows.text(0), rows.text(1), decompressSpec(rows.text(2)));
  }
}

std::optional<Time> oldestMoment(Database& db) {
  // A cluster's moment needs its objects. Plain hosts have only samples.
  Rows row = db.query(
      "SELECT coalesce((SELECT min(since) FROM specs WHERE source != 'database'), (SELECT min(first) FROM series),"
      " (SELECT min(began) FROM runs))");
  return row.next() && row.optional(0) ? std::optional(std::max(row.time(0), readHorizons(db)[kHours])) : std::nullopt;
}

}  // namespace allot::history
