#pragma once

#include <variant>

#include "aggregator/snapshot/objects.h"
#include "shared/json/value.h"

namespace allot {

/// A pod that no API server has seen. Its demand waits for the LimitRanges and RuntimeClasses of all files.
struct Draft {
  Pod pod;
  Ask ask;
  std::string runtimeClass;
};

struct Workload {
  std::string ns;
  Owner identity;
  struct Task {
    std::string name;  ///< Only a Volcano Job has several.
    Draft draft;
    int64_t replicas = 1;
  };
  std::vector<Task> tasks;
  Selector selector;
  Labels nodeSelector;    ///< Of a DaemonSet.
  bool inactive = false;  ///< Another workload owns it, or it has run to its end.
};

struct LimitRange {
  std::string ns;
  Requirements defaults;
};

struct RuntimeClass {
  std::string name;
  Quantities overhead;
};

struct Skipped {
  std::string warning;  ///< Empty for a kind that holds no pods.
};

using Manifest = std::variant<Skipped, NodePtr, PodPtr, Draft, Workload, LimitRange, RuntimeClass, Registration>;

/// One object of a file. `listKind` is the kind of a typed list's items, which don't repeat it. Throws, naming the
/// object and the field.
Manifest readManifest(const json::Value& object, std::string_view listKind);

}  // namespace allot
