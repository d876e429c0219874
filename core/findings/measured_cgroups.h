#pragma once

#include <string>
#include <vector>

#include "core/findings/finding.h"

namespace allot {

/// A cgroup with limits of its own: a container, a pod in a sandbox or with pod-level limits, or something outside
/// Kubernetes.
struct MeasuredCgroup {
  Subject subject;
  const CgroupReport* report = nullptr;
  Time observed;
};

/// The cgroups in the agents' fresh reports for which `wanted` is true. Finding a cgroup's pod takes time, so `wanted`
/// should be false for most.
std::vector<MeasuredCgroup> measuredCgroups(const Snapshot& snapshot, bool (*wanted)(const CgroupReport&));

/// What to call the subject at the start of a sentence: "Container NAME", "The pod" or "It".
std::string sentenceSubject(const Subject& subject);

}  // namespace allot
