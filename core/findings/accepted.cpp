#include "core/findings/accepted.h"

#include "core/model/kinds/builtin.h"
#include "core/model/kinds/finding_acceptance.h"
#include "core/model/kinds/workload.h"

namespace allot {
namespace {

/// The objects that a finding is about. Any may be null.
struct Surroundings {
  const Pod* pod = nullptr;  ///< Its own, or else its workload's template, or any pod of that workload.
  const Workload* workload = nullptr;
  const Namespace* ns = nullptr;
  const Node* node = nullptr;
};

Surroundings surroundingsOf(const Snapshot& snapshot, const Subject& subject, const std::string& workload) {
  Surroundings it{.ns = snapshot.all<Namespace>().seenSoFar().find("", subject.ns),
                  .node = snapshot.node(subject.node)};
  const std::vector<std::string_view> parts = split(subject.object, '/'), owner = split(workload, '/');
  if (parts.size() == 3 && parts[0] == "Pod") it.pod = snapshot.pod(parts[1], parts[2]);
  if (owner.size() != 2) return it;
  it.workload = workloadsOfKind(snapshot, owner[0]).seenSoFar().find(subject.ns, owner[1]);
  if (it.pod == nullptr && it.workload != nullptr && !it.workload->tasks.empty())
    it.pod = &it.workload->tasks.front().podTemplate.pod;
  if (it.pod != nullptr) return it;
  // Most pods are named after their workload, and so are next to where its name would be.
  const std::span<const PodPtr> pods = snapshot.podsIn(subject.ns);
  for (auto pod = std::ranges::lower_bound(pods, owner[1], {}, &Pod::name);
       pod != pods.end() && (*pod)->name.starts_with(owner[1]); ++pod) {
    if ((*pod)->owner.kind != owner[0] || (*pod)->owner.name != owner[1]) continue;
    it.pod = pod->get();
    break;
  }
  return it;
}

bool selects(const FindingAcceptance& acceptance, const Subject& subject, const Surroundings& it) {
  if (acceptance.selector && (it.pod == nullptr || !matches(*acceptance.selector, it.pod->labels))) return false;
  if (acceptance.nodeSelector && (it.node == nullptr || !matches(*acceptance.nodeSelector, it.node->labels)))
    return false;
  if (!acceptance.namespaceSelector) return true;
  Labels labels = it.ns == nullptr ? Labels() : it.ns->labels;
  labels["kubernetes.io/metadata.name"] = subject.ns;  // The API server adds it, and a file lacks it.
  return !subject.ns.empty() && matches(*acceptance.namespaceSelector, labels);
}

}  // namespace

std::string workloadOf(const Snapshot& snapshot, const Subject& subject) {
  const std::vector<std::string_view> parts = split(subject.object, '/');
  if (subject.ns.empty() || parts.size() != 3) return "";
  if (parts[0] == "Pod") {
    const Pod* pod = snapshot.pod(parts[1], parts[2]);
    return pod == nullptr ? "" : pod->owner.kind + "/" + pod->owner.name;
  }
  // A kind that Allot doesn't read is one that it knows only as the owner of pods.
  const bool isOtherKind = snapshot.kinds->contains(parts[0]) && std::ranges::count(Workload::kKinds, parts[0]) == 0;
  return isOtherKind ? "" : std::string(parts[0]) + "/" + std::string(parts[2]);
}

std::optional<Accepted> acceptanceOf(const Snapshot& snapshot, const Finding& finding, const std::string& workload) {
  const Surroundings it = surroundingsOf(snapshot, finding.subject, workload);
  std::optional<Accepted> found;
  const auto consider = [&](const AcceptedTypes& accepted, const auto& keyOfObject) {
    const bool holds = accepted.error.empty() && snapshot.time < accepted.until.value_or(Time::max());
    if (!found && holds && std::ranges::count(accepted.types, finding.type) > 0)
      found = {keyOfObject(), accepted.reason, accepted.until};
  };
  if (it.workload != nullptr && it.workload->accepted)
    consider(*it.workload->accepted, [&] { return it.workload->meta.key(); });
  if (it.pod != nullptr && it.pod->accepted)
    consider(*it.pod->accepted, [&] { return workloadSubject(*it.pod).object; });
  if (it.ns != nullptr && it.ns->accepted) consider(*it.ns->accepted, [&] { return it.ns->meta.key(); });
  if (it.node != nullptr && it.node->accepted) consider(*it.node->accepted, [&] { return "Node/" + it.node->name; });
  for (const FindingAcceptance& acceptance : snapshot.all<FindingAcceptance>().seenSoFar()) {
    if (!found && selects(acceptance, finding.subject, it))
      consider(acceptance.accepted, [&] { return acceptance.meta.key(); });
  }
  return found;
}

}  // namespace allot
