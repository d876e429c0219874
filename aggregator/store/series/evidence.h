#pragma once

#include "aggregator/store/sqlite/database.h"
#include "core/sizing/recommend.h"

namespace allot::history {

/// Reads what right-sizing goes by, a namespace at a time.
class EvidenceReader {
 public:
  EvidenceReader(Database& db, Time from, Time until) : db_(db), from_(from), until_(until) {}

  /// By container. `pods` are one workload's present ones; its earlier ones are found by its name.
  ByName<UsageHistory> read(const std::vector<const Pod*>& pods);

 private:
  struct OfNamespace;
  Database& db_;
  Time from_, until_;
  std::shared_ptr<OfNamespace> loaded_;
};

}  // namespace allot::history
