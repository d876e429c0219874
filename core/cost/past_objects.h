#pragma once

#include <utility>

#include "core/cost/prices.h"

namespace allot {

/// What an object was from `since` up to `until`.
template <class Content>
struct Version {
  Time since, until;
  std::shared_ptr<const Content> content;
};

/// The versions of one object.
template <class Content>
class Versions {
 public:
  /// They may come in any order.
  void add(Time since, Time until, Content content) {
    const auto equal = std::ranges::find_if(distinct_, [&](const auto& known) { return *known == content; });
    const auto shared =
        equal != distinct_.end() ? *equal : distinct_.emplace_back(std::make_shared<Content>(std::move(content)));
    all_.push_back({since, until, shared});
  }

  /// Sorts them, ends each where the next begins, and joins neighbours that are equal.
  void sort() {
    std::ranges::stable_sort(all_, {}, &Version<Content>::since);
    for (const Version<Content>& version : std::exchange(all_, {})) {
      if (!all_.empty() && all_.back().content == version.content && all_.back().until >= version.since) {
        all_.back().until = std::max(all_.back().until, version.until);
        continue;
      }
      if (!all_.empty()) all_.back().until = std::min(all_.back().until, version.since);
      all_.push_back(version);
    }
  }

  const std::vector<Version<Content>>& all() const { return all_; }

 private:
  std::vector<std::shared_ptr<const Content>> distinct_;
  std::vector<Version<Content>> all_;
};

/// What a node's price depends on.
struct NodeShape {
  Labels labels;
  Amounts capacity;
  bool operator==(const NodeShape&) const = default;
};

/// What cost needs of the past, besides the pods.
struct ObjectsOverTime {
  ByName<Versions<NodeShape>> nodes;
  ByName<Versions<Labels>> namespaces;
  std::vector<Version<PriceList>> priceLists;
};

/// The lists of one `kubectl apply` are stored a moment apart.
constexpr Duration kAppliedTogetherWithin = 10s;

/// A time in which the prices stayed the same.
struct PricePeriod {
  Time since, until;
  Prices prices;
  bool isBeforeItsLists = false;
};

/// Periods that cover [from, until), in order. A time without any PriceList gets the prices that came next, so the
/// first list also prices the history before it. `lists` must outlive the result.
std::vector<PricePeriod> pricePeriods(const std::vector<Version<PriceList>>& lists, Time from, Time until);

}  // namespace allot
