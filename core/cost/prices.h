#pragma once

#include "core/model/kinds/price_list.h"
#include "core/model/snapshot.h"

namespace allot {

constexpr int64_t kHoursPerMonth = 730;

struct NodePrice {
  struct Part {
    std::string resource;
    Amount capacity;
    Money weight;  ///< The price is split among the parts in this proportion.
  };

  Money perHour;
  std::vector<Part> parts;

  /// How much of `whole`, which is the node's price for some time, is for this part.
  Money shareOf(const Part& part, Money whole) const;
};

/// The prices that hold at one time.
class Prices {
 public:
  /// `lists` are in order of name, and must outlive it. Those in another currency than the first are left out.
  explicit Prices(std::vector<const PriceList*> lists = {});

  bool empty() const { return lists_.empty(); }
  std::string_view currency() const { return empty() ? std::string_view() : lists_.front()->currency; }
  /// Empty for a node that no entry matches, unless there are rates for its resources.
  std::optional<NodePrice> of(const Labels& labels, const Amounts& capacity) const;
  std::optional<NodePrice> of(const Node& node) const;

 private:
  std::vector<const PriceList*> lists_;
};

/// Warns in `gaps` of each PriceList that is not used. `snapshot` must outlive the result.
Prices pricesOf(const Snapshot& snapshot, Gaps& gaps);

/// Its capacity, or its allocatable where a file gives only that.
const Amounts& capacityOf(const Node& node);

Notice noticeOfUnpricedNodes(const std::vector<std::string>& nodes);

}  // namespace allot
