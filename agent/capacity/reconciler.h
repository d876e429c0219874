#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "shared/kube/watch.h"
#include "shared/model/extended.h"

namespace allot::capacity {

/// Keeps the extended resources of one Node as they are wanted. It talks to Kubernetes only while there are any.
class Reconciler : private kube::Observer {
 public:
  struct Options {
    std::string node;
    std::shared_ptr<kube::Cluster> cluster;  ///< Null where the agent has none.
    ByName<Amount> flags;
    /// Holds the last instruction while any resource is managed, in case the agent restarts while the aggregator is
    /// down.
    std::string stateFile;
  };

  explicit Reconciler(Options options);

  /// It is thread-safe.
  void setInstruction(const CapacityInstruction& instruction);
  /// For each resource that could not be applied, why not. It is thread-safe.
  ByName<std::string> errors();

 private:
  struct Observed {
    NodeCapacity state;
    std::string version;
  };

  void listBegan() override { listed_.reset(); }
  void listed(const json::Value& object) override;
  void listEnded() override;
  void changed(const json::Value& object) override;
  void deleted(const json::Value& /*object*/) override { observe(std::nullopt); }
  void health(const Error* failure) override;
  void observe(std::optional<Observed> node);

  void run(const std::stop_token& stop);
  /// Returns false if it should be tried again.
  bool reconcile(kube::Client& client, const Observed& node, const CapacityInstruction& instruction);
  bool wantsAny() const;
  void save() const;

  const Options options_;
  std::optional<Observed> listed_;  ///< Only the watch's thread uses it.
  std::mutex mutex_;
  std::condition_variable_any wake_;
  bool dirty_ = true;
  bool managing_ = false;
  CapacityInstruction instruction_;
  std::optional<Observed> node_;
  std::string watchFailure_;
  std::string patchFailure_;
  ByName<std::string> refused_;
  std::jthread thread_;
};

}  // namespace allot::capacity
