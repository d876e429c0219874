#include "aggregator/api/service.h"
#include "aggregator/api/views/routes.h"
#include "aggregator/cluster/decode/registration.h"
#include "core/accounting/extended.h"
#include "shared/json/encoding.h"

namespace allot::api {
namespace {

struct ListRequest : Request {
  using Request::Request;
  std::string resource = given.text("resource");
  std::optional<Time> at = given.at();
};

struct ChangeRequest : Request {
  using Request::Request;
  std::string name = given.inPath("name");
  Registry::Options options{.force = given.flag("force"), .dryRun = given.flag("dryRun")};
};

void writeNode(json::Writer& out, const ResourceOnNode& node) {
  out.field("node", node.node);
  out.field("state", node.state);
  out.field("wanted", node.wanted);
  out.field("applied", node.applied);
  out.field("allocatable", node.allocatable);
  out.field("requested", node.requested);
  out.fieldOrNull("error", node.error);
  out.field("patch", node.patch);
}

void writeResource(json::Writer& out, const ResourceView& view) {
  out.field("resource", view.resource);
  if (const Registration* registration = view.registration) {
    out.fieldOrNull("name", registration->meta.name);
    out.field("quantity", registration->amount);
    out.field("nodeSelector", registration->nodeSelector);
    out.field("storedIn", nameOf(registration->meta.store));
  } else {
    for (const std::string_view name : {"name", "quantity", "nodeSelector", "storedIn"}) out.key(name).null();
  }
  out.key("nodes").array([&] {
    for (const ResourceOnNode& node : view.nodes) out.object([&] { writeNode(out, node); });
  });
}

/// With an empty `resource`, the answer has all of them.
http::Response answerResources(const Call& call, const Snapshot& snapshot, const std::string& resource,
                               Notices notices) {
  const std::vector<ResourceView> views = extendedResourcesOf(snapshot, notices);
  const auto items = [&](json::Writer& out) {
    for (const ResourceView& view : views) {
      if (resource.empty() || view.resource == resource) out.object([&] { writeResource(out, view); });
    }
  };
  return call.answer(items, std::move(notices));
}

/// The body is a whole ExtendedResource, or only its spec with a `name` beside the spec's fields. A name in the path
/// wins over either.
Registration readRegistration(std::string body, const std::string& nameInPath) {
  json::Parser parser;
  const json::Value root = parser.parse(json::toUtf8(body));
  const bool isWholeObject = static_cast<bool>(root["spec"]);
  Registration registration = readRegistrationSpec(isWholeObject ? root["spec"] : root);
  registration.meta.name = nameInPath;
  if (nameInPath.empty()) registration.meta.name = (isWholeObject ? root["metadata"] : root)["name"].string();
  return registration;
}

http::Response getResources(const Call& call, const ListRequest& request) {
  const Snapshot snapshot = call.snapshot(request.at, {history::UsageScope::Parts::Nodes});
  return answerResources(call, snapshot, request.resource, snapshot.notices);
}

http::Response putResource(const Call& call, const ChangeRequest& request) {
  Registration registration = readRegistration(call.body, request.name);
  call.awaitCluster();  // The registry checks what the pods request.
  const Registry::Outcome outcome = call.service.registry.add(std::move(registration), request.options);
  return answerResources(call, outcome.after, outcome.resource, outcome.warnings);
}

http::Response deleteResource(const Call& call, const ChangeRequest& request) {
  call.awaitCluster();
  const Registry::Outcome outcome = call.service.registry.remove(request.name, request.options);
  const std::string& resource = outcome.resource.empty() ? request.name : outcome.resource;
  return answerResources(call, outcome.after, resource, outcome.warnings);
}

}  // namespace

Routes extendedResourceRoutes() {
  const Access toList{Audience::Readers, {rights::toList(rights::kExtendedResources, Right::Scope::Cluster)}};
  const Access toRegister{Audience::Administrators, rights::toRegisterResources()};
  const Access toDelete{Audience::Administrators,
                        {rights::toDelete(rights::kExtendedResources, Right::Scope::Cluster)}};
  return {
      {"GET", "/api/v1/extendedresources", handledBy(getResources), toList},
      {"POST", "/api/v1/extendedresources", handledBy(putResource), toRegister},
      {"PUT", "/api/v1/extendedresources/{name}", handledBy(putResource), toRegister},
      {"DELETE", "/api/v1/extendedresources/{name}", handledBy(deleteResource), toDelete},
  };
}

}  // namespace allot::api
