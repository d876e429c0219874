#include "aggregator/api/listing.h"

namespace allot::api {
namespace {

std::vector<const Pod*> selectPods(const Call& call, const Snapshot& snapshot) {
  const Selector selector = call.selector();
  const std::string ns = call.text("namespace"), node = call.text("node"), name = call.text("pod"),
                    workload = call.text("workload");
  const bool pending = call.flag("pending");
  std::vector<const Pod*> pods;
  for (const PodPtr& pod : ns.empty() ? snapshot.pods() : snapshot.podsIn(ns)) {
    const bool named =
        (ns.empty() || pod->ns == ns) && (node.empty() || pod->node == node) && (name.empty() || pod->name == name);
    if (named && (!pending || (pod->node.empty() && !pod->finished())) &&
        history::isWorkload(pod->owner.kind, pod->owner.name, workload) && matches(selector, pod->labels))
      pods.push_back(pod.get());
  }
  return pods;
}

void writeContainer(json::Writer& out, const ContainerView& view) {
  const CgroupReport unknown;
  const CgroupReport& cgroup = view.cgroup == nullptr ? unknown : *view.cgroup;
  out.field("name", view.container->name);
  out.field("type", nameOf(view.container->role));
  out.field("restarts", view.status == nullptr ? std::nullopt : std::optional(view.status->restarts));
  writeResources(out, view.resources, Detail::Demand);
  out.fieldOrNull("cgroup", cgroup.path);
  if (view.cgroup == nullptr) {
    out.key("enforced").null();
  } else {
    out.key("enforced").object([&] { writeFields(out, cgroup.enforced); });
  }
  out.field("cpuUnderContention", cgroup.cpuContended);
  out.field("cpuThrottled", cgroup.cpuThrottled);
  out.field("pressure", cgroup.pressure);
}

void writePod(json::Writer& out, const Snapshot& snapshot, const Pod& pod, UsageSource source) {
  out.field("namespace", pod.ns);
  out.field("name", pod.name);
  out.fieldOrNull("uid", pod.uid);
  out.fieldOrNull("node", pod.node);
  out.fieldOrNull("phase", pod.phase);
  out.field("qos", nameOf(pod.effective->qos));
  out.field("workload", pod.owner.kind + "/" + pod.owner.name);
  out.field("labels", pod.labels);
  out.field("planned", pod.planned);
  out.field("terminating", pod.terminating);
  out.field("setByInitContainer", pod.effective->setByInit);
  out.field("stale", source == UsageSource::Stale);
  writeSource(out, source);
  out.key("containers").array([&] {
    for (const ContainerView& view : containersOf(snapshot, pod)) out.object([&] { writeContainer(out, view); });
  });
}

http::Response listGroups(const Call& call, const Snapshot& snapshot, const std::vector<PodGroup>& groups) {
  const Search search(call);
  std::vector<Row> rows;
  for (const PodGroup& group : groups) {
    if (!search.finds(group.owner.kind.empty() ? group.ns : group.owner.name)) continue;
    const auto writeOthers = [&group](json::Writer& out) {
      const bool isNamespace = group.owner.kind.empty();
      out.field("namespace", group.ns);
      if (!isNamespace) out.field("kind", group.owner.kind);
      out.field("name", isNamespace ? group.ns : group.owner.name);
      out.field("pods", group.pods);
      out.field("pending", group.pending);
      out.field("unmeasured", group.unmeasured);
    };
    rows.push_back({fmt::format("{} {} {}", group.ns, group.owner.name, group.owner.kind), group.pods, group.resources,
                    writeOthers});
  }
  return listing(call, rows, Detail::Demand, snapshot.notices);
}

}  // namespace

http::Response getPods(const Call& call) {
  const Snapshot snapshot = call.snapshot(call.flag("pending") ? Call::Parts::Nothing : Call::Parts::Cgroups);
  const Search search(call);
  std::vector<Row> rows;
  for (const Pod* pod : selectPods(call, snapshot)) {
    if (!search.finds(pod->name)) continue;
    const MeasuredUsage use = usageOf(snapshot, *pod);
    rows.push_back(
        {pod->ns + " " + pod->name, 1, summaryOf(*pod, use.usage),
         [&snapshot, pod, source = use.source](json::Writer& out) { writePod(out, snapshot, *pod, source); }});
  }
  return listing(call, rows, Detail::Demand, snapshot.notices);
}

http::Response getNamespaces(const Call& call) {
  const Snapshot snapshot = call.snapshot(Call::Parts::Pods);
  return listGroups(call, snapshot, byNamespace(snapshot, selectPods(call, snapshot)));
}

http::Response getWorkloads(const Call& call) {
  const Snapshot snapshot = call.snapshot(Call::Parts::Pods);
  return listGroups(call, snapshot, byWorkload(snapshot, selectPods(call, snapshot)));
}

}  // namespace allot::api
