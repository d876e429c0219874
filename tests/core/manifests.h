#pragma once

#include <string>
#include <vector>

#include "core/model/kinds/workload.h"

// Clusters for tests, written as YAML documents in flow style and read as a user's files would be.
namespace allot::test::manifest {

struct NodeFields {
  std::string labels;  ///< Besides kubernetes.io/hostname, which is its name.
  std::string spec;
  std::string allocatable = "cpu: 4, memory: 8Gi, pods: 10";
};
std::string node(const std::string& name, const NodeFields& fields = {});

struct PodFields {
  std::string node;
  std::string requests;
  std::string labels;
  std::string spec;
  std::string container;             ///< More members of its one container.
  std::string owner = "ReplicaSet";  ///< The kind of its controller, which is named "owner". Empty for a bare pod.
  std::string ns = "default";
  std::string metadata;
  std::string status;
};
std::string pod(const std::string& name, const PodFields& fields = {});

/// Its selector and its pods' labels are `app: NAME`. Of `fields`, the requests, spec and container count.
std::string workload(const std::string& kind, const std::string& name, int replicas, const PodFields& fields = {});
/// An object in the namespace "default", or in none if its kind has none.
std::string object(const std::string& apiVersion, const std::string& kind, const std::string& name,
                   const std::string& members);
/// A ResourcePolicy "policy" for `app: web`. Each subset selects the nodes whose label `pool` is its name.
struct SubsetFields {
  std::string name;
  std::string members;
};
std::string policy(const std::vector<SubsetFields>& subsets);

using Documents = std::vector<std::string>;
Snapshot snapshotOf(const Documents& documents);
std::vector<Workload> workloadsOf(const Documents& documents);
/// Marks a kind as one whose watch fails.
void failKind(Snapshot& snapshot, std::string_view kind);

/// The codes of the notices, separated by spaces.
std::string codesOf(const Notices& notices);

}  // namespace allot::test::manifest
