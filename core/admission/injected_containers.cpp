#include <algorithm>

#include "core/admission/admit.h"
#include "core/admission/quantities.h"
#include "core/model/kinds/templates.h"

namespace allot {
namespace {

using ContainerSpecs = std::vector<PodResourceSpec::ContainerSpec>;

ContainerSpecs::const_iterator findContainer(const ContainerSpecs& containers, std::string_view name) {
  return std::ranges::find(containers, name, &PodResourceSpec::ContainerSpec::name);
}

bool haveSameRevision(const Pod& a, const Pod& b) {
  constexpr std::string_view kRevisionLabel = "controller-revision-hash";
  const std::string* first = lookup(a.labels, kRevisionLabel);
  const std::string* second = lookup(b.labels, kRevisionLabel);
  return a.scheduling.controllerName == b.scheduling.controllerName &&
         (first == nullptr || second == nullptr || *first == *second);
}

/// The pods of the latest revision, newest first. An older one may have containers that its own template had.
std::vector<const Pod*> podsOfLatestRevision(std::vector<const Pod*> pods) {
  std::erase_if(pods, [](const Pod* pod) { return pod->planned || pod->finished(); });
  if (pods.empty()) return pods;
  std::ranges::stable_sort(pods, std::greater(), [](const Pod* pod) { return pod->scheduling.created; });
  const Pod* newest = pods.front();
  std::erase_if(pods, [&](const Pod* pod) { return !haveSameRevision(*pod, *newest); });
  return pods;
}

}  // namespace

std::vector<std::string> addInjectedContainers(UnadmittedPod& podTemplate, const std::vector<const Pod*>& pods,
                                               const Snapshot& snapshot, Gaps& gaps) {
  std::vector<std::string> added;
  if (podTemplate.pod.effective) return added;  // It is a copy of a running pod, and has them already.
  ContainerSpecs& containers = podTemplate.resources.containers;
  const std::vector<const Pod*> latest = podsOfLatestRevision(pods);
  std::optional<const UnadmittedPod*> original;  // Looked up only if it matters, because that may note a gap.

  for (const Pod* pod : latest) {
    // An init container runs beside the sidecars that come before it, so an injected one keeps its place among them.
    std::ptrdiff_t nextInit = 0;
    for (const Container& container : pod->effective->containers) {
      if (const auto own = findContainer(containers, container.name); own != containers.end()) {
        if (own->role != Role::App) nextInit = own - containers.cbegin() + 1;
        continue;
      }
      if (!original) original = currentTemplateOf(snapshot, *latest.front(), gaps);
      if (*original != nullptr) {
        const ContainerSpecs& before = (*original)->resources.containers;
        const bool isRemovedOnPurpose = findContainer(before, container.name) != before.end();
        if (isRemovedOnPurpose) continue;
      }
      const auto place = container.role == Role::App ? containers.end() : containers.begin() + nextInit++;
      containers.insert(place, containerSpecOf(container));
      added.push_back(container.name);
    }
  }
  return added;
}

}  // namespace allot
