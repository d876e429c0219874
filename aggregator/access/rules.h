#pragma once

#include <string_view>
#include <vector>

namespace allot::access {

/// A right in Kubernetes' terms.
struct Right {
  /// Namespace is the one that the request is held to, or all where it is held to none. Object is the one in the path.
  enum class Scope { Cluster, Namespace, Object };
  std::string_view verb, group, resource;
  Scope scope = Scope::Cluster;
};

/// Who may use a route by a token file's roles.
enum class Audience { Anyone, Readers, Administrators, Nodes };

/// How a route serves callers who may not see all nodes and pods.
struct Confinement {
  std::string_view parameters;  ///< The only ones that they may give.
  bool needsNamespace = false;  ///< Without one, the answer would be about nodes.
  std::string_view emptied;     ///< An array in each item that tells of more than the namespace.
  std::string_view types;       ///< Where set, only items of these types are kept.
};

struct Rule {
  std::string_view route;  ///< "METHOD PATH", as the table of routes has them.
  Audience audience;
  std::vector<Right> rights;
  /// Null where the route has nothing for them, so that it needs `kOverview` beside its own rights.
  const Confinement* confinement = nullptr;
  std::vector<Right> unconfined;  ///< What it takes, beside `kOverview`, not to be confined.
};

constexpr Right kOverview[] = {{"list", "", "nodes"}, {"list", "", "pods"}};
constexpr std::string_view kReportsRoute = "POST /api/v1/reports", kWhoamiRoute = "GET /api/v1/whoami";

/// Null for a route that has none, and that nobody with a token may then use.
const Rule* ruleFor(std::string_view route);

}  // namespace allot::access
