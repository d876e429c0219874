#include "core/placement/why/why.h"

#include "core/placement/why/bound_pod.h"
#include "core/placement/why/explainer.h"
#include "core/placement/why/missing_pods.h"

namespace allot {

Explanation explain(const Snapshot& snapshot, const Pod& pod) {
  if (!pod.node.empty()) return explainBoundPod(snapshot, PodEvents(snapshot), pod);
  Explanation explanation = Explainer(snapshot).explain(pod, Explainer::Depth::Nodes);
  if (pod.planned) {
    const std::vector<Reason> refusals = refusalsOfPlanned(snapshot, pod, explanation.gaps);
    if (!refusals.empty()) addRefusals(refusals, explanation);
  }
  explanation.gaps.noteInput(snapshot.notices);
  return explanation;
}

}  // namespace allot
