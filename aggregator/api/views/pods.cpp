#include "aggregator/api/service.h"
#include "aggregator/api/views/listing.h"
#include "aggregator/api/views/quotas.h"
#include "aggregator/api/views/routes.h"

namespace allot::api {
namespace {

using Parts = history::UsageScope::Parts;

struct PodFilter : Request {
  using Request::Request;
  Selector selector = given.selector();
  std::string ns = given.text("namespace");
  std::string node = given.text("node");
  Search search{given.text("search")};
  std::optional<Time> at = given.at();
};

struct WorkloadFilter : PodFilter {
  using PodFilter::PodFilter;
  std::string workload = given.text("workload");
};

struct NamespacesRequest : PodFilter {
  using PodFilter::PodFilter;
  Paging paging{given, {"pending"}};
};

struct WorkloadsRequest : WorkloadFilter {
  using WorkloadFilter::WorkloadFilter;
  Paging paging{given, {"pending", "kind"}};
};

struct PodsRequest : WorkloadFilter {
  using WorkloadFilter::WorkloadFilter;
  Paging paging{given, {"node", "state"}};
  std::string pod = given.text("pod");
  bool onlyPending = given.flag("pending");
};

bool selects(const PodFilter& filter, const Pod& pod) {
  return (filter.node.empty() || pod.node == filter.node) && matches(filter.selector, pod.labels);
}

bool selects(const WorkloadFilter& filter, const Pod& pod) {
  if (!isWorkload(pod.owner.kind, pod.owner.name, filter.workload)) return false;
  return selects(static_cast<const PodFilter&>(filter), pod);
}

bool selects(const PodsRequest& request, const Pod& pod) {
  if (!request.pod.empty() && pod.name != request.pod) return false;
  if (request.onlyPending && (!pod.node.empty() || pod.finished())) return false;
  return selects(static_cast<const WorkloadFilter&>(request), pod) && request.search.finds(pod.ns, pod.name);
}

template <class AnyRequest>
std::vector<const Pod*> selectPods(const Snapshot& snapshot, const AnyRequest& request) {
  std::vector<const Pod*> pods;
  for (const PodPtr& pod : request.ns.empty() ? snapshot.pods() : snapshot.podsIn(request.ns)) {
    if (selects(request, *pod)) pods.push_back(pod.get());
  }
  return pods;
}

void writeContainer(json::Writer& out, const ContainerView& view) {
  const CgroupReport unknown;
  const CgroupReport& cgroup = view.cgroup == nullptr ? unknown : *view.cgroup;
  out.field("name", view.container->name);
  out.field("type", nameOf(view.container->role));
  out.field("restarts", view.status == nullptr ? std::nullopt : std::optional(view.status->restarts));
  out.fieldOrNull("waitingReason", view.status == nullptr ? "" : view.status->waitingReason);
  writeResources(out.key("resources"), view.resources, FiguresOf::Pods);
  out.fieldOrNull("cgroup", cgroup.path);
  if (view.cgroup == nullptr) {
    out.key("enforced").null();
  } else {
    out.key("enforced").object([&] { writeFields(out, cgroup.enforced); });
  }
  out.field("cpuUnderContention", cgroup.cpuContended);
  out.field("cpuThrottled", cgroup.cpuThrottled);
  out.field("pressure", cgroup.pressure);
  out.field("activity", cgroup.activity);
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
  out.field("gated", pod.gated());
  out.field("setByInitContainer", pod.effective->setByInit);
  out.field("stale", source == UsageSource::Stale);
  writeUsedSource(out, source);
  out.field("sandboxed", runsInSandbox(snapshot, pod));
  out.key("containers").array([&] {
    for (const ContainerView& view : containersOf(snapshot, pod)) out.object([&] { writeContainer(out, view); });
  });
}

bool isNamespace(const PodGroup& group) { return group.owner.kind.empty(); }
const std::string& groupName(const PodGroup& group) { return isNamespace(group) ? group.ns : group.owner.name; }

void writeGroup(json::Writer& out, const PodGroup& group) {
  out.field("namespace", group.ns);
  if (!isNamespace(group)) out.field("kind", group.owner.kind);
  out.field("name", groupName(group));
  out.field("pods", group.pods);
  out.field("pending", group.pending);
  out.field("unmeasured", group.unmeasured);
  out.field("measuredRequests", group.measuredRequests);
}

/// It sorts the pods that need attention first, and those of one state together.
std::string stateKey(const Pod& pod) {
  if (pod.planned) return "5 Planned";
  if (pod.terminating) return "4 Terminating";
  for (const ContainerStatus& status : pod.statuses) {
    if (status.isStuck()) return "0 " + status.waitingReason;
  }
  if (pod.finished()) return pod.phase == "Failed" ? "1 Failed" : "4 Succeeded";
  return pod.node.empty() || pod.phase == "Pending" ? "2 Pending" : "3 " + pod.phase;
}

std::string rowKey(const Pod& pod, const SortOrder& order) {
  if (order.column.empty()) return pod.ns + " " + pod.name;
  return fmt::format("{} {} {}", order.column == "node" ? pod.node : stateKey(pod), pod.ns, pod.name);
}

std::string rowKey(const PodGroup& group, const SortOrder& order) {
  std::string key = fmt::format("{} {} {}", group.ns, group.owner.name, group.owner.kind);
  if (order.column.empty()) return key;
  return order.column == "kind" ? group.owner.kind + " " + key : fmt::format("{:010} {}", group.pending, key);
}

/// `quotas` is null for groups that are workloads.
template <class AnyRequest>
http::Response answerGroups(const Call& call, const AnyRequest& request, const std::vector<PodGroup>& groups,
                            const QuotaView* quotas, const Notices& notices) {
  std::vector<Row> rows;
  for (const PodGroup& group : groups) {
    if (!request.search.finds(group.ns, groupName(group))) continue;
    rows.push_back(
        {rowKey(group, request.paging.order), group.pods, group.resources, [&group, quotas](json::Writer& out) {
           writeGroup(out, group);
           if (quotas != nullptr) quotas->write(out.key("quotas"), group.ns);
         }});
  }
  return answerPage(call, request.paging, rows, FiguresOf::Pods, notices);
}

http::Response getPods(const Call& call, const PodsRequest& request) {
  const Parts parts = request.onlyPending ? Parts::Nothing : Parts::Cgroups;
  const Snapshot snapshot = call.snapshot(request.at, {parts, request.node, request.ns, request.workload, request.pod});
  std::vector<Row> rows;
  for (const Pod* pod : selectPods(snapshot, request)) {
    const MeasuredUsage measured = usageOf(snapshot, *pod);
    rows.push_back(
        {rowKey(*pod, request.paging.order), 1, summaryOf(*pod, measured.usage),
         [&snapshot, pod, source = measured.source](json::Writer& out) { writePod(out, snapshot, *pod, source); }});
    rows.back().holdsNothing = pod->finished();
  }
  return answerPage(call, request.paging, rows, FiguresOf::Pods, snapshot.notices);
}

http::Response getNamespaces(const Call& call, const NamespacesRequest& request) {
  const Snapshot snapshot = call.snapshot(request.at, {Parts::Pods, request.node, request.ns});
  std::vector<PodGroup> groups = byNamespace(snapshot, selectPods(snapshot, request));
  Notices notices = snapshot.notices;
  const QuotaView quotas = call.caller.hasOptionalRights ? QuotaView(snapshot, request.ns, notices) : QuotaView();
  const bool asksForSomePods = !request.node.empty() || !request.selector.empty();
  if (!asksForSomePods) {
    std::set<std::string> withoutPods = quotas.namespaces();
    for (const PodGroup& group : groups) withoutPods.erase(group.ns);
    for (const std::string& ns : withoutPods) groups.push_back({.ns = ns});
  }
  return answerGroups(call, request, groups, &quotas, notices);
}

http::Response getWorkloads(const Call& call, const WorkloadsRequest& request) {
  const Snapshot snapshot = call.snapshot(request.at, {Parts::Pods, request.node, request.ns, request.workload});
  const std::vector<const Pod*> pods = selectPods(snapshot, request);
  return answerGroups(call, request, byWorkload(snapshot, pods), nullptr, snapshot.notices);
}

Access forPodReaders(std::string_view limitedParameters, Rights optionalRights = {}) {
  return {.audience = Audience::Readers,
          .rights = {rights::kListPods},
          .limitedView = LimitedView{limitedParameters},
          .optionalRights = std::move(optionalRights)};
}

}  // namespace

Routes podRoutes() {
  return {
      {"GET", "/api/v1/pods", handledBy(getPods),
       forPodReaders("labelSelector namespace node search sort limit continue offset at workload pod pending")},
      {"GET", "/api/v1/namespaces", handledBy(getNamespaces),
       forPodReaders("labelSelector namespace node search sort limit continue offset at", {rights::kListQuotas})},
      {"GET", "/api/v1/workloads", handledBy(getWorkloads),
       forPodReaders("labelSelector namespace node search sort limit continue offset at workload")},
  };
}

}  // namespace allot::api
