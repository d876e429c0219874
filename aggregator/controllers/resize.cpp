#include "aggregator/controllers/resize.h"

#include "aggregator/cluster/decode/kinds.h"
#include "aggregator/cluster/decode/schedule.h"
#include "shared/json/value.h"
#include "shared/json/writer.h"

namespace allot {
namespace {

constexpr int kMaxConflicts = 10;
constexpr Duration kTimeout = 5s;

std::string call(kube::Client& client, std::string method, const std::string& path, std::string body = {}) {
  const bool writes = !body.empty();
  http::Response response = client.send({std::move(method),
                                         writes ? path + "?fieldManager=allot" : path,
                                         {{"content-type", "application/merge-patch+json"}},
                                         std::move(body)},
                                        kTimeout);
  if (!response.ok()) throw http::errorOf(response);
  return std::move(response.body);
}

/// By the version that the cluster prefers today, whichever the schedule names.
std::string scalePathOf(kube::Client& client, const std::string& ns, const TargetRef& target) {
  const std::string group =
      contains(target.apiVersion, "/") ? target.apiVersion.substr(0, target.apiVersion.find('/')) : "";
  const std::string plural = lowercase(target.kind) + "s";
  if (group.empty() || group == "apps" || group == "extensions") {
    return ApiResource{target.kind, target.kind == "ReplicationController" ? "v1" : "apps/v1", http::escape(plural)}
               .path(ns, target.name) +
           "/scale";
  }
  json::Parser parser;
  const std::string version = within("the API group " + group, [&] {
    return parser.parse(call(client, "GET", "/apis/" + http::escape(group)))["preferredVersion"]["groupVersion"]
        .string();
  });
  for (const auto& resource : parser.parse(call(client, "GET", "/apis/" + version))["resources"].items()) {
    const std::string_view name = resource["name"].text();
    if (resource["kind"].text() == target.kind && !contains(name, "/"))
      return ApiResource{target.kind, version, name}.path(ns, target.name) + "/scale";
  }
  fail(Fault::NotFound, "{} has no kind {}", version, target.kind);
}

void resizeOnce(kube::Client& client, Firing& firing, std::optional<Headroom>& headroom) {
  const std::string& ns = firing.schedule->meta.ns;
  TargetRef workload = firing.schedule->target;
  const std::string hpaPath = workload.kind == kHpaKind ? kHpas.path(ns, workload.name) : "";
  json::Parser parser;
  std::string hpaVersion;
  if (!hpaPath.empty()) {
    const json::Value object = parser.parse(call(client, "GET", hpaPath));
    const Hpa hpa = readHpa(object);
    workload = hpa.target;
    firing.before.hpa = hpa.bounds;
    hpaVersion = object["metadata"]["resourceVersion"].string();
  }
  // A new HPA's status says 0, so the replicas always come from the workload.
  const std::string scalePath = scalePathOf(client, ns, workload);
  const json::Value scale = parser.parse(call(client, "GET", scalePath));
  firing.before.replicas = scale["spec"]["replicas"].integer().value_or(0);
  std::optional<Headroom> kept = headroom;
  const Scale after = scaleTo(firing.before, firing.size, firing.schedule->keepHeadroom ? &kept : nullptr);

  const auto patch = [&](const std::string& path, std::string_view version, const ByName<int64_t>& spec) {
    const std::string guard =
        version.empty() ? "" : fmt::format(R"("metadata":{{"resourceVersion":{}}},)", json::toText(version));
    call(client, "PATCH", path, fmt::format(R"({{{}"spec":{}}})", guard, json::toText(spec)));
  };
  if (after.hpa != firing.before.hpa)
    patch(hpaPath, hpaVersion, {{"minReplicas", after.hpa->min}, {"maxReplicas", after.hpa->max}});
  headroom = kept;
  // Under an HPA replicas must only rise, and a leader that was paused here must not undo the next one's firing. So
  // the write holds only for the version that was read.
  if (after.replicas != firing.before.replicas)
    patch(scalePath, scale["metadata"]["resourceVersion"].text(), {{"replicas", *after.replicas}});
  firing.after = after;
}

}  // namespace

void resize(kube::Client& client, Firing& firing, std::optional<Headroom>& headroom) {
  for (int conflicts = 0;; ++conflicts) {
    try {
      return resizeOnce(client, firing, headroom);
    } catch (const Error& error) {
      if (error.fault() != Fault::Conflict || conflicts == kMaxConflicts) throw;
    }
  }
}

}  // namespace allot
