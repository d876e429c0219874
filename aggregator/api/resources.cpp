#include "aggregator/api/call.h"
#include "aggregator/cluster/decode/registration.h"
#include "core/accounting/extended.h"
#include "shared/json/encoding.h"

namespace allot::api {
namespace {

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
  const Registration* registration = view.registration;

  out.field("resource", view.resource);
  out.fieldOrNull("name", registration == nullptr ? "" : registration->meta.name);
  out.field("quantity", registration == nullptr ? std::nullopt : std::optional(registration->amount));
  out.field("nodeSelector", registration == nullptr ? std::nullopt : std::optional(registration->nodeSelector));
  out.fieldOrNull("storedIn", registration == nullptr ? "" : nameOf(registration->meta.store));
  out.key("nodes").array([&] {
    for (const auto& node : view.nodes) out.object([&] { writeNode(out, node); });
  });
}

/// With `only` empty, all resources.
http::Response describe(const Snapshot& snapshot, const std::string& only, Notices warnings) {
  const auto views = extendedResourcesOf(snapshot, warnings);
  const auto items = [&](json::Writer& out) {
    for (const ResourceView& view : views) {
      if (only.empty() || view.resource == only) out.object([&] { writeResource(out, view); });
    }
  };
  return answer(items, warnings);
}

Registry::Options optionsOf(const Call& call) {
  call.snapshot();  // The guard needs the pods.
  return {call.flag("force"), call.flag("dryRun")};
}

}  // namespace

http::Response getResources(const Call& call) {
  const Snapshot snapshot = call.snapshot(Call::Parts::Nodes);
  return describe(snapshot, call.text("resource"), snapshot.notices);
}

http::Response postResource(const Call& call) {
  std::string body = call.request.body;
  json::Parser parser;
  const json::Value root = parser.parse(json::toUtf8(body));
  const bool isObject = static_cast<bool>(root["spec"]);
  Registration registration = readRegistrationSpec(isObject ? root["spec"] : root);
  registration.meta.name = call.names.empty() ? (isObject ? root["metadata"] : root)["name"].string() : call.names[0];
  const auto outcome = call.service.registry.add(std::move(registration), optionsOf(call));
  return describe(outcome.after, outcome.resource, outcome.warnings);
}

http::Response deleteResource(const Call& call) {
  const auto outcome = call.service.registry.remove(call.names[0], optionsOf(call));
  return describe(outcome.after, outcome.resource.empty() ? call.names[0] : outcome.resource, outcome.warnings);
}

}  // namespace allot::api
