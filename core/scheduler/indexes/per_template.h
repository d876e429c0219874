#pragma once

#include <optional>

#include "core/scheduler/framework/pod_to_place.h"

namespace allot {

/// Keeps what a plugin has worked out from a pod's constraints, namespace, labels and owners, for as long as pods that
/// have the same follow each other.
template <class Value>
class PerTemplate {
 public:
  /// Calls `make()` if the pod differs from the last. The result is valid until the next call.
  template <class Make>
  const Value& of(const PodToPlace& toPlace, Make make) {
    const Pod& pod = toPlace.pod;
    const Scheduling& scheduling = pod.scheduling;
    if (value_ && constraints_ == toPlace.constraints && labels_ == pod.labels && ns_ == pod.ns &&
        owner_ == pod.owner && controller_.name == scheduling.controllerName &&
        controller_.kind == scheduling.controllerKind && bypassesScheduler_ == toPlace.bypassesScheduler()) {
      return *value_;
    }
    value_ = make();
    constraints_ = toPlace.constraints;
    labels_ = pod.labels;
    ns_ = pod.ns;
    owner_ = pod.owner;
    controller_.kind = scheduling.controllerKind;
    controller_.name = scheduling.controllerName;
    bypassesScheduler_ = toPlace.bypassesScheduler();
    return *value_;
  }

  void clear() { value_.reset(); }

 private:
  std::optional<Value> value_;
  ConstraintsPtr constraints_;
  SharedLabels labels_;
  std::string ns_;
  Owner owner_, controller_;
  bool bypassesScheduler_ = false;
};

}  // namespace allot
