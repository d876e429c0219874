#include "aggregator/access/rules.h"

#include <algorithm>

namespace allot::access {
namespace {

using enum Audience;
using enum Right::Scope;

constexpr std::string_view kOurs = "allot.dev";
constexpr std::string_view kPolicies = "resourcepolicies", kSchedules = "cronhorizontalpodautoscalers",
                           kDomains = "schedulerdomains", kResources = "extendedresources";

constexpr Right listOf(std::string_view group, std::string_view resource, Right::Scope scope = Namespace) {
  return {"list", group, resource, scope};
}

constexpr Right kPods = listOf("", "pods"), kEvents = listOf("", "events");

/// A PUT is a create or a patch, whichever it takes.
std::vector<Right> putOf(std::string_view resource, Right::Scope scope) {
  return {{"create", kOurs, resource, Namespace}, {"patch", kOurs, resource, scope}};
}

/// What a firing's sizes are read from.
std::vector<Right> scheduling(Right::Scope scope) {
  return {listOf(kOurs, kSchedules, scope), listOf("apps", "deployments", scope), listOf("apps", "statefulsets", scope),
          listOf("autoscaling", "horizontalpodautoscalers", scope)};
}

/// What placements, forecasts and findings draw on, beside nodes and pods.
std::vector<Right> everything() {
  std::vector<Right> rights = scheduling(Cluster);
  rights.insert(rights.end(), {listOf(kOurs, kPolicies, Cluster), listOf(kOurs, kDomains, Cluster),
                               listOf(kOurs, kResources, Cluster), listOf("", "resourcequotas", Cluster),
                               listOf("policy", "poddisruptionbudgets", Cluster)});
  return rights;
}

constexpr Confinement kPodViews{"namespace labelSelector node workload pod pending search sort limit continue at"};
constexpr Confinement kHistory{"namespace workload pod container from until step at", true};
constexpr Confinement kKills{"namespace node workload pod container kind cause from until limit continue after at",
                             false, "largest"};
constexpr Confinement kFindings{
    .parameters = "namespace node type severity state from until at",
    .needsNamespace = true,
    .types = "missing-limits missing-requests crash-loop memory-near-limit cpu-throttling drift"};
constexpr Confinement kSizing{"namespace labelSelector node workload window minHistory limit continue at", true};
constexpr Confinement kUsage{"namespace labelSelector node from until groupBy at", true};
constexpr Confinement kRecords{"namespace name pod policy from until timeZone limit continue at"};
constexpr Confinement kNamespaceOnly{"namespace at"};
constexpr Confinement kOwnObject{"", false, "subsets"};

std::vector<Rule> makeRules() {
  return {
      {"GET /api/v1/nodes", Readers},
      {"GET /api/v1/cluster", Readers},
      {"GET /api/v1/cgroups", Readers},
      {"GET /api/v1/diff", Readers},
      {"GET /api/v1/storage", Readers},
      {"GET /metrics", Readers},
      {"GET /api/v1/pods", Readers, {kPods}, &kPodViews},
      {"GET /api/v1/namespaces", Readers, {kPods}, &kPodViews},
      {"GET /api/v1/workloads", Readers, {kPods}, &kPodViews},
      {"GET /api/v1/history", Readers, {kPods}, &kHistory},
      {"GET /api/v1/recommendations", Readers, {kPods}, &kSizing},
      {"GET /api/v1/usage", Readers, {kPods}, &kUsage},
      {"GET /api/v1/ooms", Readers, {kPods}, &kKills},
      {"GET /api/v1/ooms/stream", Readers, {kPods}, &kKills},
      {"GET /api/v1/findings", Readers, {kPods}, &kFindings, everything()},
      {"GET /api/v1/decisions", Readers, {kPods, kEvents}, &kRecords},
      {"GET /api/v1/namespaces/{namespace}/pods/{name}/why",
       Readers,
       {kEvents, listOf(kOurs, kPolicies), listOf(kOurs, kDomains, Cluster)}},
      {"POST /api/v1/placements", Readers, everything()},
      {"GET /api/v1/forecast", Readers, everything()},
      {"GET /api/v1/extendedresources", Readers, {listOf(kOurs, kResources, Cluster)}},
      {"GET /api/v1/resourcepolicies", Readers, {listOf(kOurs, kPolicies, Cluster)}},
      {"GET /api/v1/domains", Readers, {listOf(kOurs, kDomains, Cluster)}},
      {"GET /api/v1/schedulerdomains", Readers, {listOf(kOurs, kDomains, Cluster)}},
      {"GET /api/v1/schedule", Readers, scheduling(Namespace), &kRecords},
      {"GET /api/v1/firings", Readers, {listOf(kOurs, kSchedules)}, &kRecords},
      {"GET /api/v1/cronhpas", Readers, {listOf(kOurs, kSchedules)}, &kNamespaceOnly},

      // These may change registrations of any name.
      {"POST /api/v1/extendedresources", Administrators, putOf(kResources, Cluster)},
      {"PUT /api/v1/extendedresources/{name}", Administrators, putOf(kResources, Cluster)},
      {"DELETE /api/v1/extendedresources/{name}", Administrators, {{"delete", kOurs, kResources}}},
      {"PUT /api/v1/schedulerdomains/{name}", Administrators, putOf(kDomains, Object)},
      {"DELETE /api/v1/schedulerdomains/{name}", Administrators, {{"delete", kOurs, kDomains, Object}}, &kOwnObject},
      {"PUT /api/v1/namespaces/{namespace}/resourcepolicies/{name}", Administrators, putOf(kPolicies, Object),
       &kOwnObject},
      {"DELETE /api/v1/namespaces/{namespace}/resourcepolicies/{name}",
       Administrators,
       {{"delete", kOurs, kPolicies, Object}},
       &kOwnObject},
      {"PUT /api/v1/namespaces/{namespace}/cronhpas/{name}", Administrators, putOf(kSchedules, Object), &kOwnObject},
      {"DELETE /api/v1/namespaces/{namespace}/cronhpas/{name}",
       Administrators,
       {{"delete", kOurs, kSchedules, Object}},
       &kOwnObject},
      {"POST /api/v1/release", Administrators, {kPods, {"patch", "", "pods", Namespace}}, &kNamespaceOnly},
      {"GET /api/v1/backup", Administrators, {{"get", kOurs, "backups"}}},

      {kReportsRoute, Nodes, {{"create", kOurs, "reports"}}},
      {kWhoamiRoute, Anyone},
      {"POST /api/v1/checks", Anyone},
      {"GET /api/v1/openapi.json", Anyone},
      {"GET /api", Anyone},
  };
}

}  // namespace

const Rule* ruleFor(std::string_view route) {
  static const std::vector<Rule> rules = makeRules();
  const auto found = std::ranges::find(rules, route, &Rule::route);
  return found == rules.end() ? nullptr : &*found;
}

}  // namespace allot::access
