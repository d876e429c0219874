#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "shared/kube/watch.h"
#include "shared/model/extended.h"

namespace allot::capacity {

/// Keeps the extended resources of one Node as they are wanted. It talks to Kubernetes only while there are any.
class Keeper : private kube::Observer {
 public:
  struct Options {
    std::string node;
    std::shared_ptr<kube::Cluster> cluster;  ///< Null where the agent has none.
    ByName<Amount> flags;
    /// Holds the last instruction while anything is managed, for a restart with the aggregator away.
    std::string stateFile;
  };

  explicit Keeper(Options options);

  /// These two are thread-safe.
  void instruct(const CapacityInstruction& instruction);
  /// Why each resource that is not as wanted is not.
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
  /// False where it should be tried again.
  bool reconcile(kube::Client& client, const Observed& node, const CapacityInstruction& instruction);
  bool wantsAny() const;
  void save() const;

  const Options options_;
  std::optional<Observed> listed_;  ///< The watching thread's own.
  std::mutex mutex_;
  std::condition_variable_any wake_;
  bool dirty_ = true;
  bool managing_ = false;
  CapacityInstruction instruction_;
  std::optional<Observed> node_;
  std::string watchFailure_, patchFailure_;
  ByName<std::string> refused_;
  std::jthread thread_;
};

}  // namespace allot::capacity
