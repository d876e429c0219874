#include "aggregator/api/scheduling/own_manifests.h"

#include <algorithm>
#include <array>

#include "core/model/kinds/admission.h"
#include "core/model/kinds/builtin.h"
#include "core/model/notice_codes.h"
#include "core/placement/limited.h"
#include "shared/base/error.h"

namespace allot::api {
namespace {

/// Besides pods and workloads.
constexpr std::array<std::string_view, 9> kKindsOfAnEditor{"PersistentVolumeClaim",
                                                           "ResourceClaim",
                                                           "ResourceClaimTemplate",
                                                           "Service",
                                                           "ServiceAccount",
                                                           "HorizontalPodAutoscaler",
                                                           "PodDisruptionBudget",
                                                           "ResourcePolicy",
                                                           "CronHorizontalPodAutoscaler"};

[[noreturn]] void refuseBeyondNamespace(const ObjectRef& object, const std::string& ns) {
  fail(Fault::Forbidden,
       "{} {}: with rights in one namespace, you may place only the workloads of {} and what they use", object.kind,
       object.qualifiedName(), quote(ns));
}

bool setsBoundsOf(const Meta& meta, const std::string& ns) {
  if (meta.kind == Namespace::kKind) return meta.name == ns;
  return meta.ns == ns && (meta.kind == ResourceQuota::kKind || meta.kind == LimitRange::kKind);
}

/// Rendered charts and kustomizations often hold their Namespace.
bool changesNothing(const Object& object, const Snapshot& snapshot) {
  const auto* given = as<Namespace>(object);
  const Namespace* live = snapshot.all<Namespace>().seenSoFar().find("", object.meta.name);
  return given != nullptr && live != nullptr && includes(live->labels, given->labels);
}

/// False for an object that is to be taken out.
bool checkOwnObject(const Object& object, const std::string& ns, const Snapshot& snapshot, Gaps& gaps) {
  const Meta& meta = object.meta;
  if (meta.ns == ns && std::ranges::count(kKindsOfAnEditor, meta.kind) > 0) return true;
  if (!setsBoundsOf(meta, ns)) refuseBeyondNamespace(meta.ref(), ns);
  if (changesNothing(object, snapshot)) return false;
  gaps.note(shownToEveryone(
      attributedTo(meta.ref(), {notice::kNotModelled, std::nullopt,
                                "with rights in one namespace, the cluster's own counts and not the manifest's"})));
  gaps.doubtNo();
  return false;
}

}  // namespace

void holdToNamespace(Documents& documents, const std::string& ns, const Snapshot& snapshot, Gaps& gaps) {
  // These say only what the caller has sent.
  for (Notice& notice : documents.notices) notice = shownToEveryone(notice);
  for (Manifest& manifest : documents.objects) {
    if (auto* skipped = std::get_if<Skipped>(&manifest)) {
      if (skipped->notice) skipped->notice = shownToEveryone(*skipped->notice);
      // The verdict must not tell how full another namespace's quota is.
      if (!skipped->ref.ns.empty() && skipped->ref.ns != ns) skipped->ref = {};
    } else if (const auto* workload = std::get_if<Workload>(&manifest)) {
      if (workload->meta.ns != ns) refuseBeyondNamespace(workload->meta.ref(), ns);
    } else if (const auto* unadmitted = std::get_if<UnadmittedPod>(&manifest)) {
      if (unadmitted->pod.ns != ns) refuseBeyondNamespace(unadmitted->pod.ref(), ns);
    } else if (const auto* pod = std::get_if<PodPtr>(&manifest)) {
      fail(Fault::Forbidden, "Pod {}: metadata.uid: a pod that has one skips admission; remove it, or ask `why`",
           (*pod)->key());
    } else if (const auto* node = std::get_if<NodePtr>(&manifest)) {
      refuseBeyondNamespace({"Node", "", (*node)->name}, ns);
    } else if (!checkOwnObject(*std::get<std::shared_ptr<Object>>(manifest), ns, snapshot, gaps)) {
      manifest = Skipped{};
    }
  }
}

}  // namespace allot::api
