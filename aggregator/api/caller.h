#pragma once

#include <string>

namespace allot::api {

/// Who is behind a request that has been let through. Without tokens, and in the CLI, it is the operator.
struct Caller {
  /// Limited is whoever Kubernetes lets see less than all nodes and pods.
  enum class Role { Limited, Node, Reader, Administrator };

  std::string name = "local";
  Role role = Role::Administrator;  ///< By Kubernetes' rights it is worked out only where a route shows it.
  std::string node;                 ///< Where set, the only node that it may report for.
};

}  // namespace allot::api
