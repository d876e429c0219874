#pragma once

#include <mutex>

#include "aggregator/cluster/cache/change_signal.h"
#include "core/model/index.h"

namespace allot {

// A source is where objects come from: the path of a collection in a cluster, or one of these. Where two sources have
// an object of one name, the source that sorts first wins. Paths begin with '/', so the cluster always does.
constexpr std::string_view kFromDatabase = "database";
constexpr std::string_view kFromFiles = "files";
/// The extended resources and tombstones in the database. Unlike its other objects, they yield to those in files.
constexpr std::string_view kFromRegistrationTable = "registrations";

/// The objects of one kind, from all its sources, and the health of each source. Thread-safe.
class KindCache {
 public:
  /// `changes` must outlive it.
  KindCache(std::string kind, ChangeSignal& changes) : kind_(std::move(kind)), changes_(changes) {}

  void put(std::string_view source, ObjectPtr object);
  /// `key` is NAMESPACE/NAME, or NAME.
  void remove(std::string_view source, std::string_view key);
  /// Replaces all objects of `source`. Its health stays as it is.
  void replace(std::string_view source, const std::vector<ObjectPtr>& objects);
  void setHealth(std::string_view source, Health health);

  /// The same pointer for as long as nothing changes.
  KindSnapshotPtr snapshot();

 private:
  struct Source {
    ByName<ObjectPtr> objects;
    Health health;
  };

  Source& sourceNamed(std::string_view name);
  void invalidate();

  const std::string kind_;
  ChangeSignal& changes_;
  std::mutex mutex_;
  ByName<Source> sources_;
  KindSnapshotPtr snapshot_;  ///< Null once it is out of date.
};

}  // namespace allot
