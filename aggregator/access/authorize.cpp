#include "aggregator/access/authorize.h"

#include <algorithm>

#include "aggregator/cluster/kinds/kinds.h"

namespace allot::access {
namespace {

using api::Audience;
using Role = api::Caller::Role;
using Scope = api::Right::Scope;

/// Checks one user's rights for one request.
class AccessReview {
 public:
  AccessReview(const api::RoutedRequest& request, const Authorizer& authorizer, bool vendorCrds)
      : ns_(request.ns()), name_(request.name()), authorizer_(authorizer), vendorCrds_(vendorCrds) {}

  /// The first of `rights` that the user lacks.
  std::optional<ResourceAttributes> firstMissing(const api::Rights& rights) {
    for (const api::Right& right : rights) {
      for (const std::string_view group : groupsOf(right)) {
        ResourceAttributes attributes{.verb = std::string(right.verb),
                                      .group = std::string(group),
                                      .resource = std::string(right.resource),
                                      .ns = right.scope == Scope::Cluster ? "" : ns_,
                                      .name = right.scope == Scope::Object ? name_ : ""};
        const std::optional<bool> allowed = authorizer_(attributes);
        if (!allowed.has_value()) complete_ = false;
        if (!allowed.value_or(false)) return attributes;
      }
    }
    return std::nullopt;
  }

  bool hasAll(const api::Rights& rights) { return !firstMissing(rights); }

  /// False if a question has gone unanswered. No decision may then be drawn from the others.
  bool complete() const { return complete_; }

 private:
  std::vector<std::string_view> groupsOf(const api::Right& right) const {
    std::vector<std::string_view> groups{right.group};
    // What Allot creates or patches is always in its own group.
    if (!vendorCrds_ || (right.verb != "list" && right.verb != "delete")) return groups;
    for (const ApiResource& kind : kVendorKinds) {
      if (kind.plural == right.resource) groups.push_back(kind.apiVersion.substr(0, kind.apiVersion.find('/')));
    }
    return groups;
  }

  const std::string ns_;
  const std::string name_;
  const Authorizer& authorizer_;
  const bool vendorCrds_;
  bool complete_ = true;
};

/// What the request does that `view` doesn't allow, in words that can follow "may not".
std::optional<std::string> beyondView(const api::RoutedRequest& request, const api::LimitedView& view) {
  const std::string ns = request.ns();
  if (view.needsNamespace && ns.empty()) return "leave out the namespace";
  const std::vector<std::string_view> allowed = split(view.parameters, ' ');
  for (const auto& [name, value] : request.query) {
    if (value.empty()) continue;
    if (std::ranges::find(allowed, name) == allowed.end()) return "give the parameter " + quote(name);
    // The history route takes a pod as NAMESPACE/NAME.
    const bool hasNamespace = name == "pod" && contains(value, "/");
    if (hasNamespace && !ns.empty() && !value.starts_with(ns + "/")) return "name a pod of another namespace";
  }
  return std::nullopt;
}

Role roleOf(AccessReview& review, const User& user) {
  if (review.hasAll(api::rights::toSeeCluster())) {
    return review.hasAll(api::rights::toRegisterResources()) ? Role::Administrator : Role::Reader;
  }
  return !user.node().empty() && review.hasAll(api::rights::toReport()) ? Role::Node : Role::Limited;
}

Decision decide(AccessReview& review, const User& user, const api::RoutedRequest& request) {
  const api::Access& access = request.route->access;
  api::Caller caller{.name = user.name, .role = Role::Limited, .node = user.node()};
  const auto mayNot = [&](const std::string& what) {
    return Decision{caller, fmt::format("{} may not {}", user.name, what)};
  };

  if (access.audience == Audience::Nobody) return mayNot("use this route");
  if (access.showsRole) caller.role = roleOf(review, user);
  if (const auto missing = review.firstMissing(access.rights)) return mayNot(missing->describe());
  if (access.audience == Audience::Agents) {
    return caller.node.empty() ? mayNot("report with a token that is bound to no node") : Decision{caller};
  }
  if (access.audience == Audience::Public || access.audience == Audience::AnyCaller) return {caller};

  caller.hasOptionalRights = review.hasAll(access.optionalRights);
  std::optional<ResourceAttributes> missing = review.firstMissing(api::rights::toSeeCluster());
  if (!missing) missing = review.firstMissing(access.fullViewRights);
  if (!missing) return {caller};

  if (!access.limitedView) return mayNot(missing->describe());
  if (const auto excess = beyondView(request, *access.limitedView)) {
    return mayNot(fmt::format("{}, and so may not {}", missing->describe(), *excess));
  }
  caller.limited = true;
  return {caller};
}

bool isInAudience(Role role, Audience audience) {
  switch (audience) {
    case Audience::Public:
    case Audience::AnyCaller:
      return true;
    case Audience::Readers:
      return role == Role::Reader || role == Role::Administrator;
    case Audience::Agents:
      return role == Role::Node || role == Role::Administrator;
    case Audience::Administrators:
      return role == Role::Administrator;
    case Audience::Nobody:
      break;
  }
  return false;
}

}  // namespace

Decision authorizeByRole(const api::Caller& caller, const api::Route& route) {
  if (isInAudience(caller.role, route.access.audience)) return {caller};
  if (caller.role == Role::Administrator) return {caller, caller.name + " may not use this route"};
  return {caller, fmt::format("{} is a {}, who may not {} {}", caller.name,
                              caller.role == Role::Node ? "node" : "reader", route.method, route.path)};
}

std::optional<Decision> authorizeByRbac(const User& user, const api::RoutedRequest& request,
                                        const Authorizer& authorizer, bool vendorCrds) {
  AccessReview review(request, authorizer, vendorCrds);
  Decision decision = decide(review, user, request);
  if (!review.complete()) return std::nullopt;
  return decision;
}

}  // namespace allot::access
