#include "core/cost/prices.h"

#include <fmt/core.h>

#include "core/model/notice_codes.h"

namespace allot {
namespace {

/// How much of a resource its rate is for.
int64_t unitOfRate(std::string_view resource) {
  constexpr int64_t kMillicoresPerCore = 1000;
  constexpr int64_t kBytesPerGibibyte = int64_t{1} << 30;
  if (resource == kCpu) return kMillicoresPerCore;
  return contains(resource, "/") ? 1 : kBytesPerGibibyte;
}

std::vector<NodePrice::Part> partsAt(const ByName<Money>& rates, const Amounts& capacity) {
  std::vector<NodePrice::Part> parts;
  for (const auto& [resource, rate] : rates) {
    const Amount amount = amountIn(capacity, resource);
    if (amount > Amount()) parts.push_back({resource, amount, rate.scaled(amount.value, unitOfRate(resource))});
  }
  return parts;
}

Money sumOfWeights(const std::vector<NodePrice::Part>& parts) {
  Money sum;
  for (const NodePrice::Part& part : parts) sum += part.weight;
  return sum;
}

/// Where no rate says better, half of a node's price is for its CPU, and half for its memory.
std::vector<NodePrice::Part> equalParts(const Amounts& capacity) {
  std::vector<NodePrice::Part> parts;
  for (const std::string_view resource : {kCpu, kMemory}) {
    const Amount amount = amountIn(capacity, resource);
    if (amount > Amount()) parts.push_back({std::string(resource), amount, {Money::kOne}});
  }
  return parts;
}

}  // namespace

Money NodePrice::shareOf(const Part& part, Money whole) const {
  const Money all = sumOfWeights(parts);
  return all > Money() ? whole.scaled(part.weight.billionths, all.billionths) : Money();
}

Prices::Prices(std::vector<const PriceList*> lists) : lists_(std::move(lists)) {
  const std::string first(currency());
  std::erase_if(lists_, [&](const PriceList* list) { return list->currency != first; });
}

std::optional<NodePrice> Prices::of(const Labels& labels, const Amounts& capacity) const {
  const auto withRates = std::ranges::find_if(lists_, [](const PriceList* list) { return !list->resources.empty(); });
  std::vector<NodePrice::Part> parts;
  if (withRates != lists_.end()) parts = partsAt((*withRates)->resources, capacity);
  for (const PriceList* list : lists_) {
    const auto entry =
        std::ranges::find_if(list->nodes, [&](const PriceList::Entry& it) { return includes(labels, it.matchLabels); });
    if (entry == list->nodes.end()) continue;
    if (!list->resources.empty()) parts = partsAt(list->resources, capacity);
    return NodePrice{entry->perHour, sumOfWeights(parts) > Money() ? parts : equalParts(capacity)};
  }
  if (parts.empty()) return std::nullopt;
  return NodePrice{sumOfWeights(parts), parts};
}

std::optional<NodePrice> Prices::of(const Node& node) const { return of(node.labels, capacityOf(node)); }

Prices pricesOf(const Snapshot& snapshot, Gaps& gaps) {
  const Known<PriceList> known = snapshot.all<PriceList>();
  if (!known.health().complete()) {
    gaps.warn({notice::kKindIncomplete, ObjectRef{std::string(PriceList::kKind)},
               "the list of PriceList objects is incomplete, so prices may be missing", known.health().why});
  }
  for (const ObjectPtr& invalid : known.seenSoFar().invalid())
    gaps.warn(attributedTo(invalid->meta.ref(), {notice::kInvalidObject, std::nullopt, invalid->error}));
  std::vector<const PriceList*> lists;
  for (const PriceList& list : known.seenSoFar()) {
    lists.push_back(&list);
    if (list.currency == lists.front()->currency) continue;
    gaps.warn({notice::kOtherCurrency, list.meta.ref(),
               fmt::format("PriceList {} is left out, because its currency is not that of PriceList {}", list.meta.name,
                           lists.front()->meta.name)});
  }
  return Prices(std::move(lists));
}

const Amounts& capacityOf(const Node& node) {
  return node.state.capacity.empty() ? node.allocatable : node.state.capacity;
}

Notice noticeOfUnpricedNodes(const std::vector<std::string>& nodes) {
  constexpr size_t kMaxNamed = 10;
  const size_t named = std::min(nodes.size(), kMaxNamed);
  std::string names = join({nodes.begin(), nodes.begin() + static_cast<ptrdiff_t>(named)}, ", ");
  if (named < nodes.size()) names += fmt::format(" and {} more", nodes.size() - named);
  return {notice::kUnpricedNodes, ObjectRef{"Node", "", nodes.front()},
          fmt::format("the sums leave out {} without a price: {}", counted(std::ssize(nodes), "node"), names)};
}

}  // namespace allot
