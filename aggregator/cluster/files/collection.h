#pragma once

#include "aggregator/cluster/cache/state.h"
#include "aggregator/cluster/decode/manifest.h"

namespace allot {

/// Workloads in files stand for at most this many pods together.
constexpr int64_t kMaxPlannedPods = 200'000;

/// The objects of all files. Of two with one name the later counts, as with `kubectl apply`.
class Collection {
 public:
  void add(Manifest manifest, const std::string& file);
  void warn(std::string text) { warnings_.push_back(std::move(text)); }

  /// Applies defaults, plans the pods of workloads that have none, and hands all to `state`.
  void moveInto(State& state);

 private:
  template <class T>
  struct From {
    T object;
    std::string file;
  };
  template <class T>
  void put(ByName<T>& objects, std::string key, T object, std::string_view kind, const std::string& file);
  Pod settle(UnadmittedPod draft, const Rules& rules, const std::string& where);
  void plan(const From<Workload>& from, const Rules& rules, int64_t& planned);
  std::vector<From<Workload>*> workloadsWithoutPods();

  ByName<NodePtr> nodes_;
  ByName<PodPtr> pods_;
  ByName<From<UnadmittedPod>> drafts_;
  ByName<From<Workload>> workloads_;
  ByName<RulePtr> rules_;
  ByName<std::shared_ptr<const Registration>> registrations_;
  std::vector<PodPtr> claims_;  ///< Pods with the owner that a selector has given them.
  std::vector<std::string> warnings_;
};

}  // namespace allot
