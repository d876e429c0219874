#include "core/findings/finding.h"

#include <algorithm>
#include <array>

#include "shared/base/error.h"

namespace allot {

static constexpr std::array<std::string_view, 3> kSeverities{"info", "warning", "critical"};

std::string_view nameOf(Severity severity) { return kSeverities.at(static_cast<size_t>(severity)); }

Severity parseSeverity(std::string_view name) {
  const auto* found = std::ranges::find(kSeverities, name);
  if (found == kSeverities.end()) refuse("{} must be info, warning or critical", quote(name));
  return static_cast<Severity>(found - kSeverities.begin());
}

Subject subjectOf(const Meta& object) { return {.object = object.key(), .ns = object.ns}; }

Subject subjectOf(const Pod& pod, std::string container) {
  return {.object = "Pod/" + pod.key(), .node = pod.node, .ns = pod.ns, .container = std::move(container)};
}

Subject workloadSubject(const Pod& pod, std::string container) {
  return {
      .object = pod.owner.kind + "/" + pod.ns + "/" + pod.owner.name, .ns = pod.ns, .container = std::move(container)};
}

Subject nodeSubject(const std::string& node) { return {.object = "Node/" + node, .node = node}; }

Subject cgroupSubject(const std::string& node, const CgroupReport& cgroup) {
  return {.object = "Cgroup/" + node + cgroup.path.string(), .node = node};
}

std::string messageWithNeighbours(const Finding& finding) {
  const auto* names = std::get_if<std::vector<std::string>>(lookup(finding.evidence, kNeighboursEvidence));
  return names == nullptr || names->empty() ? finding.message : finding.message + ", above all " + join(*names, ", ");
}

std::string keyOf(std::string_view type, const Subject& subject) {
  return fmt::format("{} {} {}", type, subject.object, subject.container);
}

}  // namespace allot
