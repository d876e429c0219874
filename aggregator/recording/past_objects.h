#pragma once

#include <memory>

#include "aggregator/store/sqlite/database.h"
#include "core/model/snapshot.h"

namespace allot {

/// Decodes the objects of past moments. Two moments have most of their objects in common, so it keeps those of the last
/// one, and decodes only the others. For one thread at a time.
class PastObjects {
 public:
  /// The objects that held at `time`, as a snapshot without use. A large cluster is decoded on several threads.
  Snapshot at(history::Database& db, Time time, Origin origin);
  void forget() { lastDecoded_.reset(); }

  struct DecodedByDigest;

 private:
  std::shared_ptr<const DecodedByDigest> lastDecoded_;
};

}  // namespace allot
