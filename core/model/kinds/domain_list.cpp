#include "core/model/kinds/domain_list.h"

#include <algorithm>
#include <set>
#include <span>

namespace allot {
namespace {

Domain domainOfVolcanoScheduler(const Pod& pod, const VolcanoFlags& flags) {
  Domain domain{.schedulerNames = flags.schedulerNames, .volcano = true};
  domain.meta = {pod.owner.kind, pod.ns, pod.owner.name};
  for (const std::string& entry : flags.nodeSelector) {
    // Volcano takes KEY:VALUE, and ignores anything else without a word.
    if (std::ranges::count(entry, ':') != 1) {
      domain.ignoredSelectors.push_back(entry);
      continue;
    }
    const size_t colon = entry.find(':');
    domain.labels.emplace_back(trim(entry.substr(0, colon)), trim(entry.substr(colon + 1)));
  }
  return domain;
}

template <class T>
bool sameMembers(const std::vector<T>& a, const std::vector<T>& b) {
  return std::set<T>(a.begin(), a.end()) == std::set<T>(b.begin(), b.end());
}

/// Adds what a Volcano scheduler's flags say to the objects. Returns whether one of them describes the same domain.
bool mergeInto(std::span<Domain> objects, const Domain& ofVolcano) {
  bool described = false;
  for (Domain& object : objects) {
    for (const std::string& name : ofVolcano.schedulerNames) object.volcano = object.volcano || object.serves(name);
    if (sameMembers(object.schedulerNames, ofVolcano.schedulerNames) && sameMembers(object.labels, ofVolcano.labels)) {
      object.ignoredSelectors = ofVolcano.ignoredSelectors;
      described = true;
    }
  }
  return described;
}

}  // namespace

std::vector<Domain> domainsOf(const Snapshot& snapshot) {
  const Index<Domain> objects = snapshot.all<Domain>().seenSoFar();
  std::vector<Domain> domains(objects.begin(), objects.end());
  std::set<std::string> seenWorkloads;
  for (const PodPtr& pod : snapshot.podIndex->volcano) {
    const std::optional<VolcanoFlags>& flags = pod->constraints->volcano;
    if (!flags || !flags->isScheduler) continue;
    Domain domain = domainOfVolcanoScheduler(*pod, *flags);
    if (!seenWorkloads.insert(domain.meta.key()).second) continue;
    if (!mergeInto(std::span(domains).first(objects.size()), domain)) domains.push_back(std::move(domain));
  }
  return domains;
}

bool anyServes(const std::vector<Domain>& domains, std::string_view schedulerName) {
  return std::ranges::any_of(domains, [&](const Domain& domain) { return domain.serves(schedulerName); });
}

}  // namespace allot
