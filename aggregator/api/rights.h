#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace allot::api {

/// A right in the terms of Kubernetes' RBAC.
struct Right {
  enum class Scope {
    Cluster,
    Namespace,  ///< The namespace that the request names. If it names none, the whole cluster.
    Object,     ///< The object in the request's path.
  };

  std::string_view verb;
  std::string_view group;
  std::string_view resource;
  Scope scope = Scope::Cluster;
};
using Rights = std::vector<Right>;

/// Who may use a route, by the roles of a token file. An administrator is in every audience but `Nobody`.
enum class Audience {
  Nobody,
  Public,     ///< No token is needed.
  AnyCaller,  ///< Any valid token will do, so the answer must say nothing about the cluster.
  Readers,
  Administrators,  ///< Each request is written to the audit log.
  Agents,
};

/// The terms on which a route serves a Kubernetes user who may not see all nodes and pods. A route that has one
/// promises that its handler leaves out whatever lies beyond the request's namespace when `Caller::limited` is set.
struct LimitedView {
  std::string_view parameters;  ///< The only query parameters that such a caller may give, separated by spaces.
  bool needsNamespace = false;  ///< Without a namespace, the answer would be about nodes.
};

/// Who may use a route. The defaults let nobody in.
struct Access {
  Audience audience = Audience::Nobody;
  Rights rights;  ///< What every Kubernetes user needs.
  /// Without this, a reader or an administrator also needs `rights::toSeeCluster()`.
  std::optional<LimitedView> limitedView;
  Rights fullViewRights;  ///< What the full answer takes beside `rights::toSeeCluster()`.
  bool showsRole = false;
  Rights optionalRights;  ///< What one part of the answer takes. The handler looks at `Caller::hasOptionalRights`.
};

namespace rights {

constexpr std::string_view kAllotGroup = "allot.dev";
constexpr std::string_view kPolicies = "resourcepolicies";
constexpr std::string_view kSchedules = "cronhorizontalpodautoscalers";
constexpr std::string_view kDomains = "schedulerdomains";
constexpr std::string_view kExtendedResources = "extendedresources";
constexpr std::string_view kPriceLists = "pricelists";

constexpr Right kListPods{"list", "", "pods", Right::Scope::Namespace};
constexpr Right kListEvents{"list", "", "events", Right::Scope::Namespace};
constexpr Right kListQuotas{"list", "", "resourcequotas", Right::Scope::Namespace};

// These three are about Allot's own kinds.
Right toList(std::string_view resource, Right::Scope scope);
Right toDelete(std::string_view resource, Right::Scope scope);
/// A PUT creates the object or patches it, so it needs the right to do both.
Rights toPut(std::string_view resource, Right::Scope scope);

/// To list all nodes and all pods. Whoever lacks these is a limited caller.
Rights toSeeCluster();
/// To list schedules, and the workloads and HPAs that their sizes are read from.
Rights toSeeSchedules(Right::Scope scope);
/// To list all that placements, forecasts and findings draw on, beside nodes and pods.
Rights toSimulate();
/// A registration may replace one of another name, so these rights are not held to one object.
Rights toRegisterResources();
Rights toReport();

}  // namespace rights
}  // namespace allot::api
