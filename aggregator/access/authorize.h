#pragma once

#include <functional>
#include <optional>
#include <string>

#include "aggregator/access/user.h"
#include "aggregator/api/route.h"

namespace allot::access {

struct Decision {
  api::Caller caller;
  std::string refusal;       ///< Why the request may not go on. It is empty if it may.
  std::string impersonator;  ///< Who has really sent the request, if that is not the caller.

  bool allowed() const { return refusal.empty(); }
};

/// For a caller of a token file.
Decision authorizeByRole(const api::Caller& caller, const api::Route& route);

/// Whether Kubernetes allows the user something. It is empty if that is not known, and there is no time to ask.
using Authorizer = std::function<std::optional<bool>(const ResourceAttributes&)>;

/// For a Kubernetes user. It is empty if `authorizer` has left a question open. With `vendorCrds`, answers hold objects
/// of the vendors' API groups, so the user needs rights to those too.
std::optional<Decision> authorizeByRbac(const User& user, const api::RoutedRequest& request,
                                        const Authorizer& authorizer, bool vendorCrds);

}  // namespace allot::access
