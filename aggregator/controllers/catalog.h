#pragma once

#include <mutex>

#include "aggregator/cluster/cache/caches.h"
#include "aggregator/cluster/kinds/kinds.h"
#include "aggregator/store/sqlite/database.h"
#include "shared/kube/client.h"

namespace allot {

/// Puts and deletes policies, domains and schedules: in the cluster, or with none in the database. Thread-safe.
class Catalog {
 public:
  /// Hands what the database holds to `caches`. `cluster` may be null.
  Catalog(Caches& caches, history::Database& db, std::shared_ptr<kube::Cluster> cluster);

  /// `given` is valid, and of `kind`.
  void put(const ApiResource& kind, const Object& given);
  /// Throws where there is none.
  void remove(const Meta& meta);

 private:
  ObjectPtr find(const Meta& meta);
  void publish(std::string_view source, const std::string& object, Store store);

  Caches& caches_;
  history::Database& db_;
  std::shared_ptr<kube::Cluster> cluster_;
  std::mutex mutex_;
};

}  // namespace allot
