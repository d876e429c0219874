#include "aggregator/api/messages/scheduling.h"

#include "aggregator/api/messages/figures.h"
#include "shared/json/typed.h"

namespace allot::api {
namespace {

/// An empty text is null.
json::Tree treeOfText(const std::string& text) {
  if (text.empty()) return nullptr;
  return json::decode<json::Tree>(text);
}

/// The figures come from the writer of the long lists, so that they are rounded alike everywhere.
json::Tree nodeFiguresOf(const ResourceSummary& resources) {
  json::Writer out;
  writeResources(out, resources, FiguresOf::Nodes);
  return treeOfText(out.take());
}

/// A domain that is read from a Volcano Deployment has no spec, and so is stored nowhere.
json::Tree storeOf(const Meta& meta) {
  if (meta.spec.empty()) return nullptr;
  return nameOf(meta.store);
}

json::Tree treeOf(const SubsetMessage& message) {
  return {
      {"name", message.name},
      {"maxReplicas", message.maxReplicas},
      {"maxReplicasRatio", message.maxReplicasRatio},
      {"pods", message.pods},
      {"waiting", message.waiting},
      {"podRequests", message.podRequests},
      {"nodes", message.nodes},
      {"resources", nodeFiguresOf(message.resources)},
  };
}

}  // namespace

void write(json::Writer& out, const PolicyMessage& message) {
  json::Tree subsets = json::Tree::array();
  for (const SubsetMessage& subset : message.subsets) subsets.push_back(treeOf(subset));
  out.raw(json::encode(json::Tree{
      {"namespace", message.meta.ns},
      {"name", message.meta.name},
      {"storedIn", storeOf(message.meta)},
      {"spec", treeOfText(message.meta.spec)},
      {"status", treeOfText(message.status)},
      {"outside", message.outside},
      {"gated", message.gated},
      {"subsets", std::move(subsets)},
  }));
}

void write(json::Writer& out, const DomainMessage& message) {
  out.raw(json::encode(json::Tree{
      {"name", message.meta.name},
      {"storedIn", storeOf(message.meta)},
      {"spec", treeOfText(message.meta.spec)},
      {"schedulerNames", message.schedulerNames},
      {"nodeSelector", message.nodeSelector},
      {"exclusive", message.exclusive},
      {"enforce", message.enforce},
      {"volcano", message.volcano},
      {"nodes", message.nodes},
      {"pods", message.pods},
      {"pending", message.pending},
      {"podRequests", message.podRequests},
      {"resources", nodeFiguresOf(message.resources)},
  }));
}

void write(json::Writer& out, const ScheduleMessage& message) {
  out.raw(json::encode(json::Tree{
      {"namespace", message.meta.ns},
      {"name", message.meta.name},
      {"storedIn", storeOf(message.meta)},
      {"spec", treeOfText(message.meta.spec)},
      {"status", treeOfText(message.status)},
  }));
}

void write(json::Writer& out, const CheckMessage& message) {
  out.raw(json::encode(json::Tree{
      {"file", message.file},
      {"object", message.object},
      {"valid", !message.error.has_value()},
      {"error", message.error},
  }));
}

void write(json::Writer& out, const BlockerMessage& message) {
  out.raw(json::encode(json::Tree{{"object", message.object}, {"reason", message.reason}, {"code", message.code}}));
}

void write(json::Writer& out, const EventMessage& message) {
  out.raw(json::encode(json::Tree{
      {"time", message.time},
      {"source", message.source},
      {"reason", message.reason},
      {"message", message.message},
  }));
}

void write(json::Writer& out, const ReleasedPodMessage& message) {
  out.raw(json::encode(json::Tree{{"name", message.name}, {"namespace", message.ns}}));
}

}  // namespace allot::api
