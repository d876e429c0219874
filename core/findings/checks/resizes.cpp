// memory-limit-raised: the sizing controller has raised a limit to prevent a kill.
// resize-undo-blocked: a pod doesn't get the figures back that it had before a harmful cut.

#include <fmt/core.h>

#include "core/findings/check.h"
#include "core/sizing/live/resizer.h"

namespace allot {
namespace {

Finding raisedLimit(const Pod& pod, const std::string& container, Amount original, Amount limit) {
  return {.type = "memory-limit-raised",
          .severity = Severity::Warning,
          .subject = subjectOf(pod, container),
          .message = fmt::format("Container {} was about to be OOM-killed, so its memory limit of {} was raised to {}",
                                 container, display(kMemory, original), display(kMemory, limit)),
          .advice = "Look for a leak. If it really needs that much, raise the limit in its template.",
          .evidence = {{"originalLimit", original}, {"limit", limit}, {"policy", pod.sizing->policy}}};
}

Finding blockedUndo(const Pod& pod, Time time) {
  const std::string_view cause = pod.resizePending == ResizePending::Deferred     ? "its node has no room for them now"
                                 : pod.resizePending == ResizePending::Infeasible ? "its node can't give them"
                                                                                  : "the API server refuses them";
  return {
      .type = "resize-undo-blocked",
      .severity = Severity::Critical,
      .subject = subjectOf(pod),
      .message = fmt::format("A cut was undone, but the pod doesn't get its old figures back: {}", cause),
      .advice = "Make room on its node or in its quota, or delete the pod. Its successor gets the template's figures.",
      .evidence = {{"harm", pod.sizing->evidence}, {"policy", pod.sizing->policy}},
      .observed = time,
      .timeout = pod.resizePending == ResizePending::No ? 30s : 0s};
}

}  // namespace

void checkResizes(const CheckInput& input, CheckOutput& output) {
  for (const PodPtr& pod : input.snapshot.pods()) {
    if (!pod->sizing || !pod->active()) continue;
    const ResizeRecord& record = *pod->sizing;
    if (record.action == ResizeRecord::Action::Undo && (pod->resizePending != ResizePending::No || awaitsResize(*pod)))
      output.findings.push_back(blockedUndo(*pod, input.snapshot.time));
    if (!record.preventedKill) continue;
    for (const auto& [name, size] : sizeOf(*pod->effective)) {
      const ContainerSize* original = lookup(record.original, name);
      const ContainerSize* before = lookup(record.before, name);
      if (original == nullptr || before == nullptr) continue;
      // A cut may have come first, and the raise may still be below the template's limit.
      const bool isLast = record.action == ResizeRecord::Action::PreventKill;
      const std::optional<Amount> lowest = std::min(original->memory.limit, (isLast ? before : original)->memory.limit);
      if (lowest && size.memory.limit > lowest)
        output.findings.push_back(raisedLimit(*pod, name, *lowest, *size.memory.limit));
    }
  }
}

}  // namespace allot
