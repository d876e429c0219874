#pragma once

#include <memory>
#include <string>
#include <vector>

#include "shared/base/text.h"

namespace allot::access {

/// Whom Kubernetes takes a caller for.
struct User {
  std::string name;
  std::string uid;
  std::vector<std::string> groups;
  ByName<std::vector<std::string>> extra;

  /// The node that the token is bound to, directly or by way of a pod. It is empty if there is none.
  std::string node() const {
    const std::vector<std::string>* names = lookup(extra, "authentication.kubernetes.io/node-name");
    return names != nullptr && names->size() == 1 ? names->front() : "";
  }
};
using UserPtr = std::shared_ptr<const User>;

/// What a SubjectAccessReview asks about. An empty `ns` or `name` stands for all.
struct ResourceAttributes {
  std::string verb;
  std::string group;
  std::string resource;
  std::string ns;
  std::string name;
  std::string subresource;

  /// Such as `list pods in namespace "shop"`.
  std::string describe() const;
};

constexpr std::string_view kAuthenticatedGroup = "system:authenticated";

}  // namespace allot::access
