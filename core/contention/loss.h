#pragma once

#include <array>
#include <vector>

#include "shared/model/report.h"

// Why one cgroup waited in one interval of its node. docs/slow.md states the rules.
namespace allot {

enum class Cause { CpuLimit, Neighbours, MemoryLimit, NodeMemory, Io };
constexpr std::array kCauses{Cause::CpuLimit, Cause::Neighbours, Cause::MemoryLimit, Cause::NodeMemory, Cause::Io};
/// These are a released interface.
std::string_view nameOf(Cause cause);

/// Of two cgroups.
bool isBelowPath(std::string_view path, std::string_view ancestor);

/// A pod, a service, or the processes of a cgroup that are in none below it.
struct Rival {
  const CgroupReport* cgroup = nullptr;  ///< Null for the processes of the root.
  double amount = 0;                     ///< Millicores, bytes, or bytes a second.

  /// Pod/NAMESPACE/NAME, or else the cgroup's path.
  std::string name() const;
};

struct Loss {
  struct Part {
    std::optional<double> share;  ///< Of the interval. Empty where the kernel doesn't say.
    bool suspected = false;       ///< Without a share: other counters point to this cause.
  };
  std::array<Part, kCauses.size()> parts;

  Part& operator[](Cause cause) { return parts.at(static_cast<size_t>(cause)); }
  const Part& operator[](Cause cause) const { return parts.at(static_cast<size_t>(cause)); }
};

/// A quick look at the cgroup alone. Where it is false, nothing but the quota of a cgroup above it can have slowed it.
bool showsLoss(const CgroupReport& cgroup, double leastShare);

/// `victim` is one of the node's cgroups.
Loss lossOf(const Measurement& node, const CgroupReport& victim);

/// Who else took what the victim waited for, the largest first. There are none for a limit of its own.
std::vector<Rival> rivalsFor(const Measurement& node, const CgroupReport& victim, Cause cause);

/// What a cgroup itself takes of what `cause` is about.
double takenBy(const CgroupReport& cgroup, Cause cause);

}  // namespace allot
