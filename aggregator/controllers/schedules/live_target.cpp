#include "aggregator/controllers/schedules/live_target.h"

#include <algorithm>
#include <functional>
#include <optional>

#include "aggregator/cluster/decode/api_resource.h"
#include "aggregator/cluster/decode/schedule.h"
#include "shared/http/url.h"
#include "shared/json/typed.h"
#include "shared/json/value.h"

namespace allot {
namespace {

using runtime::Apply;

constexpr Duration kTargetTimeout = 5s;

struct SizePatch {
  std::optional<Bounds> bounds;
  std::optional<int64_t> replicas;
};

void to_json(json::Tree& out, const SizePatch& patch) {
  json::Tree& spec = out["spec"];
  if (patch.bounds) {
    spec["minReplicas"] = patch.bounds->min;
    spec["maxReplicas"] = patch.bounds->max;
  }
  if (patch.replicas) spec["replicas"] = *patch.replicas;
}

runtime::Action mergePatch(const std::string& path, const std::string& version, const SizePatch& patch) {
  return {.verb = runtime::Verb::MergePatch,
          .path = path + "?fieldManager=allot",
          .when = {.resourceVersion = version},
          .body = json::encode(patch),
          .timeout = kTargetTimeout};
}

std::string get(const Apply& apply, const std::string& path) {
  return apply({.path = path, .timeout = kTargetTimeout}).value();
}

/// The plural of `kind` in `groupVersion`. Empty where that version doesn't have the kind.
std::optional<std::string> pluralIn(const Apply& apply, const std::string& groupVersion, const std::string& kind) {
  json::Parser parser;
  for (const auto& resource : parser.parse(get(apply, "/apis/" + groupVersion))["resources"].items()) {
    const bool isSubresource = contains(resource["name"].text(), "/");
    if (resource["kind"].text() == kind && !isSubresource) return resource["name"].string();
  }
  return std::nullopt;
}

/// The versions of a group that the cluster serves. `named` comes first if it is one, and the others by preference.
std::vector<std::string> versionsToTry(const Apply& apply, const std::string& group, const std::string& named) {
  json::Parser parser;
  const json::Value served =
      parser.parse(within("the API group " + group, [&] { return get(apply, "/apis/" + http::escape(group)); }));
  std::vector<std::string> versions;
  for (const auto& version : served["versions"].items()) versions.push_back(version["groupVersion"].string());
  std::stable_partition(versions.begin(), versions.end(), [&](const std::string& version) { return version == named; });
  return versions;
}

/// A schedule outlives the version that it names, so the group's other versions are tried after that one.
std::string collectionOf(const Apply& apply, const std::string& ns, const TargetRef& workload) {
  const size_t slash = workload.apiVersion.find('/');
  const std::string group = slash == std::string::npos ? "" : workload.apiVersion.substr(0, slash);
  if (group.empty() || group == "apps" || group == "extensions") {
    const std::string plural = http::escape(lowercase(workload.kind) + "s");
    const char* apiVersion = workload.kind == "ReplicationController" ? "v1" : "apps/v1";
    return ApiResource{workload.kind, apiVersion, plural}.path(ns);
  }
  for (const std::string& version : versionsToTry(apply, group, workload.apiVersion)) {
    if (const auto plural = pluralIn(apply, version, workload.kind))
      return ApiResource{workload.kind, version, *plural}.path(ns);
  }
  fail(Fault::NotFound, "the API group {} has no kind {}", group, workload.kind);
}

int64_t replicasIn(const json::Value& object) { return object["spec"]["replicas"].integer().value_or(0); }

/// Whether any version of the object after `version` matches. A watch from an old version replays each change since.
/// The answer is empty where it can't be known: the API server has forgotten that version, we may not watch the kind,
/// or `matches` can't tell.
std::optional<bool> anyVersionSince(const Apply& apply, const LiveTarget::Location& object, const std::string& version,
                                    const std::function<std::optional<bool>(const json::Value&)>& matches) {
  if (version.empty()) return std::nullopt;
  if (version == object.version) return false;
  const http::Query query{{"watch", "true"},
                          {"fieldSelector", "metadata.name=" + object.name},
                          {"resourceVersion", version},
                          {"timeoutSeconds", "1"}};
  const runtime::Result result = apply({.path = http::makeTarget(object.collection, query), .timeout = kTargetTimeout});
  if (result.isTransient()) result.throwIfFailed();
  if (!result.ok()) return std::nullopt;
  json::Parser parser;
  for (const std::string_view line : split(result.body, '\n')) {
    if (trim(line).empty()) continue;
    const json::Value event = parser.parse(line);
    if (event["type"].text() == "ERROR") return std::nullopt;
    const std::optional<bool> matched = matches(event["object"]);
    const bool reachedPresent = event["object"]["metadata"]["resourceVersion"].text() == object.version;
    if (!matched || *matched || reachedPresent) return matched;
  }
  return std::nullopt;
}

}  // namespace

std::string LiveTarget::Location::path() const { return collection + "/" + http::escape(name); }

LiveTarget readTarget(const Apply& apply, const Schedule& schedule) {
  const std::string& ns = schedule.meta.ns;
  LiveTarget target;
  TargetRef workload = schedule.target;
  json::Parser parser;
  if (workload.kind == Hpa::kKind) {
    target.hpa = {.collection = kHpas.path(ns), .name = workload.name};
    const json::Value object = parser.parse(get(apply, target.hpa.path()));
    const Hpa hpa = readHpa(object);
    target.hpa.version = object["metadata"]["resourceVersion"].string();
    target.scale.hpa = hpa.bounds;
    workload = hpa.target;
  }
  // A new HPA's status says 0, so the replicas always come from the workload.
  target.workload = {.collection = collectionOf(apply, ns, workload), .name = workload.name};
  const json::Value scale = parser.parse(get(apply, target.workload.path() + "/scale"));
  target.workload.version = scale["metadata"]["resourceVersion"].string();
  target.scale.replicas = replicasIn(scale);
  return target;
}

runtime::Action setHpaBounds(const LiveTarget& target, Bounds bounds) {
  return mergePatch(target.hpa.path(), target.hpa.version, {.bounds = bounds});
}

runtime::Action setReplicas(const LiveTarget& target, int64_t replicas) {
  return mergePatch(target.workload.path() + "/scale", target.workload.version, {.replicas = replicas});
}

bool boundsWereWritten(const Apply& apply, const LiveTarget& target, const FiringIntent& intent) {
  if (target.scale.hpa == intent.after.hpa) return true;
  const auto hasOurs = [&](const json::Value& hpa) { return readHpa(hpa).bounds == intent.after.hpa; };
  return anyVersionSince(apply, target.hpa, intent.hpaVersion, hasOurs).value_or(target.scale.hpa != intent.before.hpa);
}

bool replicasWereWritten(const Apply& apply, const LiveTarget& target, const FiringIntent& intent) {
  if (target.scale.replicas == intent.after.replicas) return true;
  const auto hasOurs = [&](const json::Value& workload) -> std::optional<bool> {
    if (!workload["spec"]["replicas"]) return std::nullopt;  // A custom resource may keep its replicas elsewhere.
    return replicasIn(workload) == intent.after.replicas;
  };
  return anyVersionSince(apply, target.workload, intent.workloadVersion, hasOurs)
      .value_or(target.scale.replicas != intent.before.replicas);
}

}  // namespace allot
