#include "aggregator/cluster/watch/discovery.h"

#include <fmt/core.h>

#include <algorithm>

#include "shared/base/error.h"
#include "shared/json/value.h"

namespace allot {
namespace {

/// An empty list is no answer: every server has some groups, and every group some resources.
bool lacksName(const json::Value& list, std::string_view name) {
  const std::vector<json::Value> items = list.items();
  return !items.empty() &&
         std::ranges::none_of(items, [&](const json::Value& it) { return it["name"].text() == name; });
}

}  // namespace

bool isKnownNotServed(kube::Client& client, const ApiResource& resource) {
  // Kubernetes itself serves the core group, and those without a dot in their name, such as apps.
  if (!contains(resource.group(), ".")) return false;
  try {
    json::Parser parser;
    if (lacksName(parser.parse(client.call("GET", "/apis"))["groups"], resource.group())) return true;
    const std::string resources = client.call("GET", fmt::format("/apis/{}", resource.apiVersion));
    return lacksName(parser.parse(resources)["resources"], resource.plural);
  } catch (const Error&) {
    return false;
  }
}

}  // namespace allot
