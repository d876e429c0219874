#pragma once

#include <string>

namespace allot::api {

/// Who is behind a request that has been let through. Without tokens, and in the CLI, it is the operator.
struct Caller {
  /// `Limited` is whoever Kubernetes lets see less than all nodes and pods.
  enum class Role { Limited, Node, Reader, Administrator };

  std::string name = "local";
  /// For a Kubernetes user it takes several reviews, so it is worked out only for a route that sets `showsRole`.
  Role role = Role::Administrator;
  std::string node;  ///< If set, the only node that the caller may report for.
  /// The caller lacks the rights to this route's full answer, and gets its `LimitedView`.
  bool limited = false;
  bool hasOptionalRights = true;  ///< Those of this route's `Access`.
  std::string identity;           ///< Requests with the same identity have one share of the aggregator between them.
};

}  // namespace allot::api
