#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/history/series_reader.h"
#include "core/sizing/recommend.h"

namespace allot::history {

/// Reads what right-sizing goes by. It loads a namespace at a time, so ask about workloads in order of namespace.
class UsageHistoryReader {
 public:
  /// `reader` must outlive it.
  UsageHistoryReader(const SeriesReader& reader, Time from, Time until) : reader_(reader), from_(from), until_(until) {}
  UsageHistoryReader(const SeriesReader&& reader, Time from, Time until) = delete;

  /// By container. `pods` are the present pods of one workload. Its earlier pods are found by its name.
  ByName<UsageHistory> read(const std::vector<const Pod*>& pods);

 private:
  void load(const std::string& ns);

  const SeriesReader& reader_;
  Time from_, until_;
  std::optional<std::string> loadedNamespace_;
  ByName<std::vector<Series>> seriesByWorkload_;
  ByName<std::vector<Kill>> killsByPod_;
};

}  // namespace allot::history
