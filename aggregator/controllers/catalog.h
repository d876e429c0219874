#pragma once

#include <mutex>

#include "aggregator/cluster/cache/state.h"
#include "aggregator/cluster/decode/rule.h"
#include "aggregator/store/sqlite/database.h"
#include "shared/kube/client.h"

namespace allot {

/// Puts and deletes policies, domains and schedules: in the cluster, or with none in the database. Thread-safe.
class Catalog {
 public:
  /// Hands what the database holds to `state`. `cluster` may be null.
  Catalog(State& state, history::Database& db, std::shared_ptr<kube::Cluster> cluster);

  /// `rule` is valid, and of `kind`.
  void put(const RuleKind& kind, const Rule& rule);
  /// Throws where there is none.
  void remove(const Meta& meta);

 private:
  RulePtr find(const Meta& meta);
  void publish(const std::string& source, const std::string& object, Store store);

  State& state_;
  history::Database& db_;
  std::shared_ptr<kube::Cluster> cluster_;
  std::mutex mutex_;
};

}  // namespace allot
