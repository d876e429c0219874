#include "tests/core/manifests.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "aggregator/cluster/files/documents.h"

namespace allot::test::manifest {
namespace {

/// Joins the members that are not empty.
std::string members(std::vector<std::string> parts) {
  std::erase(parts, "");
  return join(parts, ", ");
}

std::string podSpec(const PodFields& fields) {
  const std::string container =
      members({"name: c", fmt::format("resources: {{requests: {{{}}}}}", fields.requests), fields.container});
  return members(
      {fields.node.empty() ? "" : "nodeName: " + fields.node, "containers: [{" + container + "}]", fields.spec});
}

std::deque<Manifest> read(const Documents& documents) {
  std::string text;
  for (const std::string& document : documents) text += "---\n" + document + "\n";
  std::deque<Manifest> objects = readDocuments(text, "default").objects;
  for (const Manifest& object : objects) {
    if (!errorIn(object).empty()) throw std::invalid_argument(errorIn(object));
  }
  return objects;
}

}  // namespace

std::string node(const std::string& name, const NodeFields& fields) {
  return fmt::format(
      "{{apiVersion: v1, kind: Node, metadata: {{name: {}, labels: {{{}}}}}, spec: {{{}}}, "
      "status: {{allocatable: {{{}}}}}}}",
      name, members({"kubernetes.io/hostname: " + name, fields.labels}), fields.spec, fields.allocatable);
}

std::string pod(const std::string& name, const PodFields& fields) {
  const std::string owner =
      fields.owner.empty() ? "" : "ownerReferences: [{kind: " + fields.owner + ", name: owner, controller: true}]";
  const std::string metadata = members({"name: " + name, "uid: " + name, "namespace: " + fields.ns,
                                        "labels: {" + fields.labels + "}", owner, fields.metadata});
  return fmt::format("{{apiVersion: v1, kind: Pod, metadata: {{{}}}, spec: {{{}}}, status: {{{}}}}}", metadata,
                     podSpec(fields), fields.status);
}

std::string workload(const std::string& kind, const std::string& name, int replicas, const PodFields& fields) {
  return object("apps/v1", kind, name,
                fmt::format("spec: {{replicas: {0}, selector: {{matchLabels: {{app: {1}}}}}, "
                            "template: {{metadata: {{labels: {{app: {1}}}}}, spec: {{{2}}}}}}}",
                            replicas, name, podSpec(fields)));
}

std::string object(const std::string& apiVersion, const std::string& kind, const std::string& name,
                   const std::string& members) {
  return fmt::format("{{apiVersion: {}, kind: {}, metadata: {{name: {}}}, {}}}", apiVersion, kind, name, members);
}

std::string policy(const std::vector<SubsetFields>& subsets) {
  std::vector<std::string> list;
  for (const SubsetFields& subset : subsets) {
    const std::string term = "nodeSelectorTerm: [{key: pool, operator: In, values: [" + subset.name + "]}]";
    list.push_back("{" + members({"name: " + subset.name, term, subset.members}) + "}");
  }
  return object("allot.dev/v1alpha1", "ResourcePolicy", "policy",
                "spec: {selector: {app: web}, subsets: [" + members(list) + "]}");
}

Snapshot snapshotOf(const Documents& documents) {
  ByName<NodePtr> nodes;
  std::vector<PodPtr> pods;
  std::vector<ObjectPtr> objects;
  for (const Manifest& manifest : read(documents)) {
    if (const auto* node = std::get_if<NodePtr>(&manifest)) nodes[(*node)->name] = *node;
    if (const auto* pod = std::get_if<PodPtr>(&manifest)) pods.push_back(*pod);
    if (const auto* workload = std::get_if<Workload>(&manifest))
      objects.push_back(std::make_shared<Workload>(*workload));
    if (const auto* object = std::get_if<std::shared_ptr<Object>>(&manifest)) objects.push_back(*object);
  }
  std::ranges::sort(pods, {}, [](const PodPtr& pod) { return pod->key(); });
  Snapshot snapshot{.time = parseTime("2027-01-04T00:00:00Z").value(), .origin = Origin::Files};
  snapshot.setNodes(std::move(nodes));
  snapshot.setPods(std::move(pods));
  snapshot.putObjects(objects);
  return snapshot;
}

std::vector<Workload> workloadsOf(const Documents& documents) {
  std::vector<Workload> workloads;
  for (const Manifest& manifest : read(documents)) workloads.push_back(std::get<Workload>(manifest));
  return workloads;
}

void failKind(Snapshot& snapshot, std::string_view kind) {
  auto failed = std::make_shared<KindSnapshot>(snapshot.kindNamed(kind));
  failed->kind = kind;
  failed->health = {Health::State::Failed, "the list answers 500"};
  auto kinds = std::make_shared<ByName<KindSnapshotPtr>>(*snapshot.kinds);
  (*kinds)[std::string(kind)] = failed;
  snapshot.kinds = kinds;
}

std::string codesOf(const Notices& notices) {
  std::vector<std::string> codes;
  for (const Notice& notice : notices) codes.emplace_back(notice.code.name);
  return join(codes, " ");
}

}  // namespace allot::test::manifest
