#include "aggregator/access/impersonation.h"

#include <algorithm>

#include "shared/base/error.h"
#include "shared/http/tunnel.h"
#include "shared/json/value.h"
#include "shared/model/names.h"

namespace allot::access {
namespace {

constexpr const char* kImpersonate = "impersonate";
constexpr const char* kAuthenticationGroup = "authentication.k8s.io";
constexpr std::string_view kUnauthenticatedGroup = "system:unauthenticated";
/// Each costs a SubjectAccessReview.
constexpr size_t kMaxImpersonatedValues = 100;

User readAskedUser(std::string_view header) {
  json::Parser parser;
  const json::Value asked = parser.parse(header);
  User user{asked["user"].string(), asked["uid"].string(), asked["groups"].strings()};
  if (user.name.empty()) refuse("user: is needed");
  for (const auto& [key, values] : asked["extra"].members()) user.extra[lowercase(key)] = values.strings();
  return user;
}

/// The right to take on a user's name. A service account is an object in a namespace, and any other user is not.
ResourceAttributes rightToName(const std::string& name) {
  constexpr std::string_view kPrefix = "system:serviceaccount:";
  const size_t colon = name.find(':', kPrefix.size());
  if (name.starts_with(kPrefix) && colon != std::string::npos) {
    const std::string ns = name.substr(kPrefix.size(), colon - kPrefix.size());
    const std::string account = name.substr(colon + 1);
    const bool isNamespace = isDnsSubdomain(ns) && isLabelValue(ns) && !contains(ns, ".");
    if (isNamespace && isDnsSubdomain(account)) return {kImpersonate, "", "serviceaccounts", ns, account};
  }
  return {kImpersonate, "", "users", "", name};
}

void addImpliedGroups(User& user, const std::string& accountNamespace) {
  if (user.groups.empty() && !accountNamespace.empty())
    user.groups = {"system:serviceaccounts", "system:serviceaccounts:" + accountNamespace};
  const auto isIn = [&](std::string_view group) { return std::ranges::count(user.groups, group) > 0; };
  if (isIn(kUnauthenticatedGroup)) return;
  if (user.name == "system:anonymous") {
    user.groups.emplace_back(kUnauthenticatedGroup);
  } else if (!isIn(kAuthenticatedGroup)) {
    user.groups.emplace_back(kAuthenticatedGroup);
  }
}

}  // namespace

Impersonation readImpersonation(std::string_view header) {
  User user = within(http::kImpersonationHeader, [&] { return readAskedUser(header); });
  std::vector<ResourceAttributes> rights{rightToName(user.name)};
  for (const std::string& group : user.groups) rights.push_back({kImpersonate, "", "groups", "", group});
  if (!user.uid.empty()) rights.push_back({kImpersonate, kAuthenticationGroup, "uids", "", user.uid});
  for (const auto& [key, values] : user.extra) {
    for (const std::string& value : values)
      rights.push_back({kImpersonate, kAuthenticationGroup, "userextras", "", value, key});
  }
  if (rights.size() > kMaxImpersonatedValues)
    refuse("{}: has more than {} values", http::kImpersonationHeader, kMaxImpersonatedValues);
  addImpliedGroups(user, rights.front().ns);
  return {std::move(user), std::move(rights)};
}

}  // namespace allot::access
