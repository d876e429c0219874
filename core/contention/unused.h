#pragma once

#include "core/history/series_reader.h"
#include "core/model/snapshot.h"

namespace allot {

/// What the pods of one node request now, and the most that they ever used together in a range.
struct UnusedRequests {
  struct OfResource {
    Amount requested;
    std::optional<Amount> peak;

    std::optional<Amount> neverUsed() const {
      return peak ? std::optional(std::max(requested - *peak, Amount())) : std::nullopt;
    }
  };

  std::string node;
  Duration measured{};
  ByName<OfResource> resources;
};

UnusedRequests unusedOn(const history::SeriesReader& reader, const Snapshot& snapshot, const std::string& node,
                        Time from, Time until);

}  // namespace allot
