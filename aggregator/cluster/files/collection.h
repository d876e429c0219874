#pragma once

#include "aggregator/cluster/cache/caches.h"
#include "aggregator/cluster/files/manifest.h"

namespace allot {

/// The workloads in files stand for at most this many pods together.
constexpr int64_t kMaxPlannedPods = 200'000;

/// The objects of all files. If two have the same name, the later one counts, as with `kubectl apply`.
class Collection {
 public:
  void add(Manifest manifest, const std::string& file);
  /// Adds a notice, with the name of `file` in front of its text.
  void warn(const std::string& file, Notice notice);
  /// Admits the pods, plans pods for the workloads that have none, and hands everything to `caches`.
  void moveInto(Caches& caches);

 private:
  template <class T>
  struct FromFile {
    T object;
    std::string file;
  };

  /// Warns where `objects` has one under `key` already.
  template <class T>
  void put(ByName<T>& objects, std::string key, T object, std::string_view kind, const std::string& file);
  void addObject(const std::shared_ptr<Object>& object, const std::string& file);
  Pod admitAndWarn(UnadmittedPod pod, const ObjectRef& object, const std::string& file);
  void resolveOwners();
  /// Gives each pod without an owner to the workload whose selector matches it. Returns the workloads that then have no
  /// pods although they should be running.
  std::vector<const FromFile<Workload>*> adoptOrphans();
  void planPods(const Workload& workload, const std::string& file);
  /// The same, with the template that a Rollout's `workloadRef` names.
  void planPodsOf(const FromFile<Workload>& workload);

  ByName<NodePtr> nodes_;
  ByName<PodPtr> pods_;
  ByName<FromFile<UnadmittedPod>> unadmitted_;
  ByName<FromFile<Workload>> workloads_;
  ByName<ObjectPtr> objects_;
  Snapshot forAdmission_;  ///< Has `objects_`, once all files are read.
  int64_t planned_ = 0;
  Notices notices_;
};

}  // namespace allot
