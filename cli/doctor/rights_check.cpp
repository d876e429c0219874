#include "aggregator/cluster/kinds/kinds.h"
#include "cli/doctor/checks.h"
#include "cli/doctor/examined.h"
#include "core/model/notice_codes.h"

namespace allot::cli {
namespace {

constexpr const char* kRestoreRoles = "Upgrade the chart, which restores its roles and their bindings.";

struct NeededRight {
  std::string_view verb;
  std::string_view group;
  std::string_view resource;
  std::string_view subresource;
  std::string ns;
  std::string name;

  std::string text() const {
    return fmt::format("{} {}{}{}{}{}", verb, resource, group.empty() ? "" : ".", group, subresource.empty() ? "" : "/",
                       subresource);
  }
};
using NeededRights = std::vector<NeededRight>;

std::string leaseOf(Examined& examined) {
  constexpr std::string_view kFlag = "--lease-name=";
  for (const json::Value& container : examined.aggregatorSpec()["containers"].items()) {
    for (const std::string& argument : container["args"].strings()) {
      if (argument.starts_with(kFlag)) return argument.substr(kFlag.size());
    }
  }
  return "allot";
}

NeededRights rightsOfAggregator(Examined& examined) {
  NeededRights rights{{"create", "authentication.k8s.io", "tokenreviews"},
                      {"create", "authorization.k8s.io", "subjectaccessreviews"},
                      {"get", "", "configmaps", "", "kube-system", "extension-apiserver-authentication"},
                      {"list", "", "events"},
                      {"list", "metrics.k8s.io", "pods"}};
  std::vector<ApiResource> watched{kNodeResource, kPodResource};
  for (const KindDefinition& kind : kindDefinitions()) {
    if (kind.watched) watched.push_back(kind.resource);
  }
  for (const ApiResource& kind : watched) {
    for (const std::string_view verb : {"list", "watch"}) rights.push_back({verb, kind.group(), kind.plural});
  }
  for (const std::string_view verb : {"get", "update"})
    rights.push_back({verb, "coordination.k8s.io", "leases", "", examined.installation.ns, leaseOf(examined)});

  const auto addFor = [&](std::string_view flag, const NeededRights& more) {
    if (examined.aggregatorHasFlag(flag)) rights.insert(rights.end(), more.begin(), more.end());
  };
  addFor("--enforce=placement", {{"patch", "", "pods"}, {"patch", kPolicies.group(), kPolicies.plural, "status"}});
  addFor("--enforce=scaling", {{"patch", "apps", "deployments", "scale"},
                               {"patch", kHpas.group(), kHpas.plural},
                               {"patch", kSchedules.group(), kSchedules.plural, "status"}});
  addFor("--replace-waiting-pods", {{"delete", "", "pods"}});
  addFor("--emit-events", {{"create", "", "events"}});
  return rights;
}

/// A SubjectAccessReview is a question, and the API server stores none.
bool accountMay(Examined& examined, const std::string& account, const NeededRight& right) {
  const std::string& ns = examined.installation.ns;
  const ByName<std::string> attributes{{"verb", std::string(right.verb)},
                                       {"group", std::string(right.group)},
                                       {"resource", std::string(right.resource)},
                                       {"subresource", std::string(right.subresource)},
                                       {"namespace", right.ns},
                                       {"name", right.name}};
  const std::vector<std::string> groups{"system:serviceaccounts", "system:serviceaccounts:" + ns,
                                        "system:authenticated"};
  const std::string review = json::objectText([&](json::Writer& out) {
    out.key("spec").object([&] {
      out.field("user", fmt::format("system:serviceaccount:{}:{}", ns, account));
      out.field("groups", groups);
      out.field("resourceAttributes", attributes);
    });
  });
  json::Parser parser;
  const std::string answer =
      examined.apiServer().call("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", review);
  return parser.parse(answer)["status"]["allowed"].boolean();
}

Diagnosis diagnoseAccount(Examined& examined, const json::Value& podSpec, const NeededRights& rights) {
  constexpr size_t kMaxNamed = 6;
  const std::string account = podSpec["serviceAccountName"].string();
  std::vector<std::string> missing;
  for (const NeededRight& right : rights) {
    if (!accountMay(examined, account, right)) missing.push_back(right.text());
  }
  if (missing.empty()) return Diagnosis::ok(fmt::format("service account {} has the rights that it needs", account));
  const size_t unnamed = missing.size() - std::min(missing.size(), kMaxNamed);
  missing.resize(missing.size() - unnamed);
  if (unnamed > 0) missing.push_back(fmt::format("and {} more", unnamed));
  return Diagnosis::fault(fmt::format("service account {} may not {}", account, join(missing, ", ")), kRestoreRoles);
}

}  // namespace

void checkOwnRights(Examined& /*examined*/, Replica& replica, Diagnoses& found) {
  try {
    const json::Value caller = replica.get("/api/v1/whoami")["items"].items().at(0);
    found.push_back(Diagnosis::ok(
        fmt::format("it knows you as {}, with the role {}", caller["name"].text(), caller["role"].text())));
    if (caller["role"].text() == "limited") return;
  } catch (const Error& error) {
    const bool refused = error.fault() == Fault::Unauthorized;
    found.push_back(Diagnosis::fault(
        fmt::format("it can't tell who you are: {}", error.what()),
        refused ? "Use a credential that the API server itself accepts, and not one for a proxy in front of it."
                : kRestoreRoles));
    return;
  }
  for (const NoticeCode& code : {notice::kOutOfDate, notice::kKindIncomplete}) {
    for (const json::Value& failing : replica.notices(code)) {
      found.push_back(Diagnosis::fault(failing["text"].string(),
                                       "The aggregator must reach the API server, and may need `list` and `watch` on "
                                       "that kind. Its log has the cause."));
    }
  }
}

void checkAllotsRights(Examined& examined, Diagnoses& found) {
  if (!examined.cluster) {
    if (examined.replicas.front().servesCluster())
      found.push_back(Diagnosis::unknown("only the API server knows Allot's own rights", "Run this on a kubeconfig."));
    return;
  }
  found.push_back(diagnoseAccount(examined, examined.aggregatorSpec(), rightsOfAggregator(examined)));
  for (const json::Value& agents : examined.objects("/apis/apps/v1", "daemonsets", "agent")) {
    const json::Value spec = agents["spec"]["template"]["spec"];
    NeededRights rights{{"create", "allot.dev", "reports"}};
    // The chart gives agents a token for the API server only if they keep extended resources.
    if (spec["automountServiceAccountToken"].boolean())
      rights.insert(rights.end(), {{"watch", "", "nodes"}, {"patch", "", "nodes", "status"}});
    found.push_back(diagnoseAccount(examined, spec, rights));
  }
}

}  // namespace allot::cli
