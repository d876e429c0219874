#include "core/admission/admit.h"

#include <fmt/core.h>

#include "core/admission/limit_range.h"
#include "core/admission/pod_security.h"
#include "core/admission/priority.h"
#include "core/admission/quantities.h"
#include "core/admission/validation.h"
#include "core/model/kinds/builtin.h"
#include "core/model/notice_codes.h"

namespace allot {
namespace {

/// Takes one pod through the API server's admission plugins. Their order is kept, so that the first refusal is the one
/// that the API server would give.
class PodAdmission {
 public:
  PodAdmission(UnadmittedPod unadmitted, const Snapshot& snapshot, Gaps& gaps)
      : snapshot_(snapshot),
        gaps_(gaps),
        pod_(std::move(unadmitted.pod)),
        resources_(std::move(unadmitted.resources)),
        runtimeClass_(std::move(unadmitted.runtimeClass)),
        stated_(std::move(unadmitted.admission)),
        ranges_(snapshot.all<LimitRange>().notingGap(gaps).inNamespace(pod_.ns)) {}

  AdmittedPod admitNew() && {
    warnOfSuspiciousValues();
    const Namespace* ns = checkNamespace();
    applyDefaults(resources_, defaultsOf(ranges_));
    checkServiceAccount();
    applyPriorityClass(pod_, stated_.get(), snapshot_, gaps_, refusals_);
    applyRuntimeClass();
    validateResources(resources_, refusals_);
    checkLimitRanges(ranges_, resources_, refusals_);
    if (ns != nullptr && stated_) {
      if (auto refusal = podSecurityRefusal(ns->labels, stated_->security)) refusals_.push_back(std::move(*refusal));
    }
    if (stated_ && stated_->security.windows) noteNodesOfOtherSystems();
    pod_.effective = std::make_shared<const EffectiveRequests>(effectiveRequestsOf(resources_));
    return finish();
  }

  /// For the successor of a pod whose template is not known. Of its spec, only the containers and the class are left.
  AdmittedPod admitAgain() && {
    checkNamespace();
    applyPriorityClass(pod_, nullptr, snapshot_, gaps_, refusals_);
    if (ranges_.empty()) return finish();
    resources_ = resourceSpecOf(*pod_.effective);
    applyDefaults(resources_, defaultsOf(ranges_));
    EffectiveRequests withDefaults = effectiveRequestsOf(resources_);
    if (withDefaults.containers != pod_.effective->containers) {
      validateResources(resources_, refusals_);
      pod_.effective = std::make_shared<const EffectiveRequests>(std::move(withDefaults));
    }
    checkLimitRanges(ranges_, resources_, refusals_);
    return finish();
  }

 private:
  AdmittedPod finish() {
    if (refusals_.empty() && mightPreemptWithUnreadClass(pod_, snapshot_)) gaps_.doubtNo();
    return {std::move(pod_), std::move(refusals_)};
  }

  void warnOfSuspiciousValues() {
    for (std::string& text : suspiciousValuesIn(resources_)) {
      gaps_.warn(attributedTo({pod_.owner.kind, pod_.ns, pod_.owner.name},
                              {notice::kSuspiciousValue, std::nullopt, std::move(text)}));
    }
  }

  /// The scheduler ignores `spec.os`, but a kubelet rejects a pod that is for another system.
  void noteNodesOfOtherSystems() {
    for (const auto& [name, node] : snapshot_.nodes()) {
      const std::string* system = lookup(node->labels, "kubernetes.io/os");
      if (system == nullptr || *system == "windows" || (!pod_.node.empty() && pod_.node != name)) continue;
      if (!selectsNode(*pod_.constraints, name, node->labels) ||
          !toleratesAll(pod_.constraints->tolerations, node->taints))
        continue;
      gaps_.note(attributedTo({pod_.owner.kind, pod_.ns, pod_.owner.name},
                              {notice::kNotModelled, std::nullopt,
                               "it is for Windows, but may get a node whose kubelet would reject it; add the "
                               "nodeSelector kubernetes.io/os: windows"}));
      return;
    }
  }

  /// Returns the pod's namespace, where that is known.
  const Namespace* checkNamespace() {
    const Known<Namespace> known = snapshot_.all<Namespace>();
    const Index<Namespace> namespaces = known.notingGap(gaps_);
    const Namespace* ns = namespaces.find("", pod_.ns);
    // Files often hold only some namespaces. A cluster always has a few, and one that has pods exists.
    const bool allAreKnown = snapshot_.origin == Origin::Cluster && known.health().state == Health::State::Listed;
    if (ns == nullptr && allAreKnown && !namespaces.empty() && snapshot_.podsIn(pod_.ns).empty()) {
      refusals_.emplace_back(reason::kNamespaceMissing, pod_.ns, fmt::format("namespaces \"{}\" not found", pod_.ns));
    } else if (ns != nullptr && ns->terminating) {
      refusals_.emplace_back(
          reason::kNamespaceMissing, pod_.ns,
          fmt::format("unable to create new content in namespace {} because it is being terminated", pod_.ns));
    }
    return ns;
  }

  void checkServiceAccount() {
    if (snapshot_.origin != Origin::Cluster || !stated_) return;
    const std::string& name = stated_->serviceAccount;
    if (name.empty() || name == "default") return;  // A controller makes that one in every namespace.
    if (!snapshot_.all<ServiceAccount>().referredTo(pod_.ns, name, gaps_).missing) return;
    refusals_.emplace_back(
        reason::kServiceAccountMissing, name,
        fmt::format(R"(error looking up service account {0}/{1}: serviceaccount "{1}" not found)", pod_.ns, name));
  }

  void applyRuntimeClass() {
    const Known<RuntimeClass> classes = snapshot_.all<RuntimeClass>();
    if (runtimeClass_.empty()) {
      if (classes.health().state != Health::State::NotGiven) applyOverhead({});
      return;
    }
    const auto [runtime, missing] = classes.referredTo("", runtimeClass_, gaps_);
    if (missing) {
      refusals_.emplace_back(reason::kRuntimeClassMissing, runtimeClass_,
                             fmt::format("pod rejected: RuntimeClass \"{}\" not found", runtimeClass_));
    } else if (runtime != nullptr) {
      applyOverhead(runtime->overhead);
      applyScheduling(*runtime);
    } else if (!classes.health().complete()) {
      gaps_.doubtNo();  // The class may bring the tolerations that its nodes need.
    }
  }

  void applyOverhead(const Quantities& ofClass) {
    if (resources_.overhead.empty()) resources_.overhead = ofClass;
    if (resources_.overhead == ofClass) return;
    refusals_.emplace_back(reason::kInvalidPod, "overhead",
                           ofClass.empty()
                               ? "pod rejected: Pod Overhead set without corresponding RuntimeClass defined Overhead"
                               : "pod rejected: Pod's Overhead doesn't match RuntimeClass's defined Overhead");
  }

  void applyScheduling(const RuntimeClass& runtime) {
    if (runtime.nodeSelector.empty() && runtime.tolerations.empty()) return;
    Constraints constraints = *pod_.constraints;
    for (const auto& [key, value] : runtime.nodeSelector) {
      const std::string& own = constraints.nodeSelector.emplace(key, value).first->second;
      if (own == value) continue;
      refusals_.emplace_back(
          reason::kInvalidPod, key,
          fmt::format("conflict: runtimeClass.scheduling.nodeSelector[{0}] = {1}; pod.spec.nodeSelector[{0}] = {2}",
                      key, value, own));
    }
    auto& tolerations = constraints.tolerations;
    tolerations.insert(tolerations.end(), runtime.tolerations.begin(), runtime.tolerations.end());
    pod_.constraints = std::make_shared<const Constraints>(std::move(constraints));
  }

  const Snapshot& snapshot_;
  Gaps& gaps_;
  Pod pod_;
  PodResourceSpec resources_;
  std::string runtimeClass_;
  std::shared_ptr<const AdmissionFields> stated_;  ///< May be null.
  Objects<LimitRange> ranges_;
  std::vector<Reason> refusals_;
};

}  // namespace

bool isStaticPod(const Pod& pod) { return pod.owner.kind == "Pod" && pod.isDaemonOrStatic(); }

Notice noticeOfRefusal(const Reason& refusal) {
  return {notice::kWouldBeRefused, std::nullopt, "the cluster would refuse it: " + refusal.text};
}

AdmittedPod admit(UnadmittedPod unadmitted, const Snapshot& snapshot, Gaps& gaps) {
  Pod& pod = unadmitted.pod;
  const bool admittedBefore = pod.effective != nullptr;
  if (admittedBefore && (!pod.planned || isStaticPod(pod))) return {std::move(pod)};
  if (isStaticPod(pod)) {
    applyDefaults(unadmitted.resources, {});
    pod.effective = std::make_shared<const EffectiveRequests>(effectiveRequestsOf(unadmitted.resources));
    return {std::move(pod)};
  }
  PodAdmission admission(std::move(unadmitted), snapshot, gaps);
  return admittedBefore ? std::move(admission).admitAgain() : std::move(admission).admitNew();
}

}  // namespace allot
