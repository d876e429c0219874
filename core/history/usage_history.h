#pragma once

#include <set>
#include <string>
#include <vector>

#include "core/history/series_reader.h"
#include "core/sizing/subject.h"

namespace allot::history {

/// Reads all the workloads that it expects in a namespace at once. A workload's earlier pods are found by its name.
class UsageHistoryReader : public UsageHistorySource {
 public:
  /// `reader` must outlive it.
  UsageHistoryReader(const SeriesReader& reader, Time from, Time until) : reader_(reader), from_(from), until_(until) {}
  UsageHistoryReader(const SeriesReader&& reader, Time from, Time until) = delete;

  void expect(const SizingSubject& subject) override;
  ByName<UsageHistory> read(const SizingSubject& subject) override;

 private:
  struct Loaded {
    ByName<UsageHistory> byContainer;
    std::set<std::string> killedPods;
  };
  void load(const std::string& ns);
  void addBatch(std::vector<Series>& batch);
  /// One container from its start to its end.
  UsageHistory historyOf(const Series& series, const std::vector<Slice>& slices) const;

  const SeriesReader& reader_;
  Time from_, until_;
  ByName<std::set<std::string>> expected_;  ///< KIND/NAME by namespace
  std::string loadedNamespace_;
  ByName<Loaded> loaded_;  ///< By KIND/NAME
  ByName<std::vector<Kill>> killsByPod_;
};

}  // namespace allot::history
