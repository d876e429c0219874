#pragma once

#include <unordered_map>

#include "core/model/kinds/workload.h"

namespace allot {

/// Finds the pods of many workloads, without going through a whole namespace for each.
class WorkloadPods {
 public:
  /// `snapshot` must outlive it.
  explicit WorkloadPods(const Snapshot& snapshot) : snapshot_(snapshot) {}

  /// As `existingPods`.
  std::vector<const Pod*> of(const Workload& workload);

 private:
  /// The active pods of one namespace that have one label, by its value and then by name.
  using PodsByValue = std::unordered_map<std::string_view, std::vector<const Pod*>>;

  const PodsByValue& podsWithLabel(const std::string& ns, const std::string& key);

  const Snapshot& snapshot_;
  std::map<std::pair<std::string, std::string>, PodsByValue> byLabel_;
};

}  // namespace allot
