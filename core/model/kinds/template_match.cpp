#include "core/model/kinds/template_match.h"

#include <algorithm>

namespace allot {
namespace {

using ContainerSpec = PodResourceSpec::ContainerSpec;

/// Whether each of `wanted` has a counterpart in `found`.
template <class T, class Covers>
bool coversEach(const std::vector<T>& found, const std::vector<T>& wanted, Covers covers) {
  return std::ranges::all_of(wanted, [&](const T& one) {
    return std::ranges::any_of(found, [&](const T& other) { return covers(other, one); });
  });
}

bool coversSelector(const Selector& found, const Selector& wanted) {
  return coversEach(found, wanted, std::equal_to<>());
}

/// A ResourcePolicy appends requirements to each term.
bool coversNodeTerm(const NodeSelectorTerm& found, const NodeSelectorTerm& wanted) {
  return coversSelector(found.labels, wanted.labels) && coversSelector(found.fields, wanted.fields);
}

bool coversNodeAffinity(const std::vector<NodeSelectorTerm>& found, const std::vector<NodeSelectorTerm>& wanted) {
  const auto isCoveredBy = [](const NodeSelectorTerm& a, const NodeSelectorTerm& b) { return coversNodeTerm(b, a); };
  return wanted.empty() || (coversEach(found, wanted, coversNodeTerm) && coversEach(wanted, found, isCoveredBy));
}

/// The API server adds a pod's `matchLabelKeys` to its selector.
bool coversPodTerm(const PodAffinityTerm& found, const PodAffinityTerm& wanted) {
  if (found.topologyKey != wanted.topologyKey || found.namespaces != wanted.namespaces) return false;
  if (found.namespaceSelector != wanted.namespaceSelector) return false;
  return found.selector && wanted.selector ? coversSelector(*found.selector, *wanted.selector)
                                           : found.selector == wanted.selector;
}

bool coversSpread(const TopologySpreadConstraint& found, const TopologySpreadConstraint& wanted) {
  return found.maxSkew == wanted.maxSkew && found.minDomains == wanted.minDomains &&
         found.honorsNodeAffinity == wanted.honorsNodeAffinity && found.honorsNodeTaints == wanted.honorsNodeTaints &&
         coversPodTerm(found.term, wanted.term);
}

/// Admission merges tolerations, and keeps the wider of two.
bool coversToleration(const Toleration& found, const Toleration& wanted) {
  if (!found.effect.empty() && found.effect != wanted.effect) return false;
  if (found.op == "Exists") return found.key.empty() || found.key == wanted.key;
  return wanted.op != "Exists" && found.key == wanted.key && found.value == wanted.value;
}

bool coversHostPort(const HostPort& found, const HostPort& wanted) {
  return found.port == wanted.port && found.protocol == wanted.protocol && found.ip == wanted.ip;
}

/// A webhook may put a mirror in front of an image, or pin it to a digest.
bool isSameImage(std::string_view found, std::string_view wanted) {
  if (found.empty() || wanted.empty()) return true;
  if (!contains(wanted, "@")) found = found.substr(0, found.find('@'));
  return found == wanted || (found.ends_with(wanted) && found[found.size() - wanted.size() - 1] == '/');
}

/// Compares one pod with a template. A pod that was written by hand leaves out much, so what it lacks is a difference
/// only where that shows in its requests or in its node.
class PodComparison {
 public:
  PodComparison(const UnadmittedPod& podTemplate, const Pod& pod, const Node* node)
      : wanted_(podTemplate),
        pod_(pod),
        node_(node),
        isComplete_(pod.planned || (pod.scheduling.seenByScheduler && pod.scheduling.created != Time())) {}

  bool agrees() const {
    return hasContainers() && hasPodResources() && hasLabels(pod_.labels, wanted_.pod.labels) && selectsSameNodes() &&
           hasRules() && hasPriorityClass();
  }

 private:
  bool hasLabels(const Labels& found, const Labels& wanted) const {
    return std::ranges::all_of(wanted, [&](const auto& label) {
      const std::string* value = lookup(found, label.first);
      return value == nullptr ? !isComplete_ : *value == label.second;
    });
  }

  /// A hand-written pod may call its containers anything, so there the position counts too.
  const Container* counterpartOf(size_t index) const {
    const std::vector<ContainerSpec>& wanted = wanted_.resources.containers;
    const std::vector<Container>& found = pod_.effective->containers;
    const auto named = std::ranges::find(found, wanted[index].name, &Container::name);
    if (named != found.end()) return &*named;
    if (isComplete_) return nullptr;
    auto earlier = std::ranges::count(wanted.begin(), wanted.begin() + static_cast<std::ptrdiff_t>(index),
                                      wanted[index].role, &ContainerSpec::role);
    for (const Container& container : found) {
      if (container.role != wanted[index].role || earlier-- > 0) continue;
      return std::ranges::count(wanted, container.name, &ContainerSpec::name) == 0 ? &container : nullptr;
    }
    return nullptr;
  }

  bool hasResources(const Container& found, const Requirements& wanted) const {
    for (const auto& [resource, request] : wanted.requests) {
      if (amountIn(found.requests, resource) != request.amount(resource)) return false;
    }
    for (const auto& [resource, limit] : wanted.limits) {
      const Amount amount = limit.amount(resource);
      if (!wanted.requests.contains(resource) && amountIn(found.requests, resource) != amount) return false;
      const Amount* has = lookup(found.limits, resource);
      if (has == nullptr ? isComplete_ : *has != amount) return false;
    }
    return true;
  }

  bool hasContainers() const {
    const std::vector<ContainerSpec>& containers = wanted_.resources.containers;
    for (size_t i = 0; i < containers.size(); ++i) {
      const ContainerSpec& wanted = containers[i];
      const Container* found = counterpartOf(i);
      if (found == nullptr) {
        if (isComplete_ || !hasResources({}, wanted.resources)) return false;
        continue;
      }
      if (found->role != wanted.role || !isSameImage(found->image, wanted.image)) return false;
      if (!pod_.resizing && !hasResources(*found, wanted.resources)) return false;
    }
    return true;
  }

  bool hasPodResources() const {
    const Requirements& wanted = wanted_.resources.pod;
    const EffectiveRequests& found = *pod_.effective;
    // A RuntimeClass adds its overhead to the requests.
    const bool mayHaveOverhead = !wanted_.runtimeClass.empty();
    for (const auto& [resource, request] : wanted.requests) {
      const Amount has = amountIn(found.requests, resource);
      if (mayHaveOverhead ? has < request.amount(resource) : has != request.amount(resource)) return false;
    }
    return std::ranges::all_of(wanted.limits, [&](const auto& limit) {
      return amountIn(found.podLimits, limit.first) == limit.second.amount(limit.first);
    });
  }

  bool selectsSameNodes() const {
    const Constraints& wanted = *wanted_.pod.constraints;
    const Constraints& found = *pod_.constraints;
    if (!hasLabels(found.nodeSelector, wanted.nodeSelector)) return false;
    // The DaemonSet controller replaces the node affinity with one that names the node.
    const bool showsAffinity = pod_.owner.kind != "DaemonSet" && (isComplete_ || !found.nodeAffinity.empty());
    if (showsAffinity && !coversNodeAffinity(found.nodeAffinity, wanted.nodeAffinity)) return false;
    const bool showsAll =
        includes(found.nodeSelector, wanted.nodeSelector) && (showsAffinity || wanted.nodeAffinity.empty());
    return showsAll || node_ == nullptr || selectsNode(wanted, node_->name, node_->labels);
  }

  template <class T, class Covers>
  bool hasEach(std::vector<T> Constraints::*list, Covers covers) const {
    const std::vector<T>& found = (*pod_.constraints).*list;
    return (found.empty() && !isComplete_) || coversEach(found, (*wanted_.pod.constraints).*list, covers);
  }

  bool hasRules() const {
    // A DaemonSet's template has its controller's tolerations, which nobody writes out by hand.
    const bool showsTolerations = isComplete_ || pod_.owner.kind != "DaemonSet";
    return (!showsTolerations || hasEach(&Constraints::tolerations, coversToleration)) &&
           hasEach(&Constraints::affinity, coversPodTerm) && hasEach(&Constraints::antiAffinity, coversPodTerm) &&
           hasEach(&Constraints::spread, coversSpread) && hasEach(&Constraints::hostPorts, coversHostPort);
  }

  bool hasPriorityClass() const {
    const std::string& wanted = wanted_.pod.scheduling.priorityClass;
    const std::string& found = pod_.scheduling.priorityClass;
    return wanted.empty() || found == wanted || (found.empty() && !isComplete_);
  }

  const UnadmittedPod& wanted_;
  const Pod& pod_;
  const Node* node_;
  bool isComplete_;
};

bool coversConstraints(const Constraints& found, const Constraints& wanted) {
  return includes(found.nodeSelector, wanted.nodeSelector) && found.schedulerName == wanted.schedulerName &&
         coversNodeAffinity(found.nodeAffinity, wanted.nodeAffinity) &&
         coversEach(found.tolerations, wanted.tolerations, coversToleration) &&
         coversEach(found.affinity, wanted.affinity, coversPodTerm) &&
         coversEach(found.antiAffinity, wanted.antiAffinity, coversPodTerm) &&
         coversEach(found.spread, wanted.spread, coversSpread) &&
         coversEach(found.hostPorts, wanted.hostPorts, coversHostPort);
}

bool areSameRequirements(const Requirements& a, const Requirements& b) {
  return a.requests == b.requests && a.limits == b.limits;
}

bool areSameContainers(const ContainerSpec& a, const ContainerSpec& b) {
  return a.name == b.name && a.role == b.role && areSameRequirements(a.resources, b.resources) &&
         (a.image == b.image || a.image.empty() || b.image.empty());
}

}  // namespace

bool couldComeFrom(const UnadmittedPod& podTemplate, const Pod& pod, const Node* node) {
  return PodComparison(podTemplate, pod, node).agrees();
}

bool areModelledAlike(const UnadmittedPod& a, const UnadmittedPod& b) {
  return std::ranges::equal(a.resources.containers, b.resources.containers, areSameContainers) &&
         areSameRequirements(a.resources.pod, b.resources.pod) && a.runtimeClass == b.runtimeClass &&
         a.pod.labels == b.pod.labels && a.pod.scheduling.priorityClass == b.pod.scheduling.priorityClass &&
         coversConstraints(*a.pod.constraints, *b.pod.constraints) &&
         coversConstraints(*b.pod.constraints, *a.pod.constraints);
}

}  // namespace allot
