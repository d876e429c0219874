#include "core/cost/past.h"

#include <fmt/core.h>

#include <cmath>
#include <unordered_map>

#include "core/model/notice_codes.h"
#include "shared/base/cancellation.h"

namespace allot {
namespace {

using history::Column;

/// History is read for so long at a time, which bounds the memory.
constexpr Duration kReadAtOnce = 24h;

/// A pod's use in one hour.
struct HourOfUse {
  Time hour;
  Duration covered{};
  std::optional<double> cpu, memory;  ///< Amounts times milliseconds.

  std::optional<Amount> meanOf(std::optional<double> sum) const {
    if (!sum || covered <= Duration()) return std::nullopt;
    return Amount(std::llround(*sum / static_cast<double>(covered.count())));
  }
};
using HoursOfUse = std::vector<HourOfUse>;

/// A time in which a pod had the same requests, and counted toward the same account.
struct Stay {
  Time since, until;
  size_t account = 0;
  const Amounts* requests = nullptr;
  const HoursOfUse* use = nullptr;
};

/// The pods of a part of the range.
class PodsOverTime {
 public:
  PodsOverTime(const history::SeriesReader& reader, const ObjectsOverTime& objects, Time from, Time until,
               CostLedger& ledger) {
    reader.readAllocations({.from = from, .until = until, .content = history::AllocationFilter::Content::Everything},
                           [&](const history::AllocationInterval& interval) { addStays(interval, objects, ledger); });
    const auto addSeries = [&](const history::Series& series, const std::vector<history::Slice>& slices) {
      if (HoursOfUse* use = lookup(uses_, keyOf(series))) addUse(*use, slices, series.level == history::Level::Pod);
    };
    reader.findSeriesInBatches({.level = history::Level::Pod, .from = from, .until = until},
                               [&](const std::vector<history::Series>& batch) {
                                 reader.scan(batch, {from, until, 1h, history::Depth::Use}, addSeries);
                               });
  }

  /// [since, until) lies within one hour.
  std::vector<PodCharge> chargesOn(const std::string& node, Time since, Time until) const {
    std::vector<PodCharge> charges;
    const std::vector<Stay>* stays = lookup(stays_, node);
    if (stays == nullptr) return charges;
    for (const Stay& stay : *stays) {
      const Duration held = std::min(stay.until, until) - std::max(stay.since, since);
      if (held <= Duration()) continue;
      PodCharge& charge =
          charges.emplace_back(PodCharge{.account = stay.account, .requests = stay.requests, .held = held});
      const auto use = std::ranges::find(*stay.use, floorTo(since, 1h), &HourOfUse::hour);
      if (use == stay.use->end()) continue;
      charge.cpuUsed = use->meanOf(use->cpu);
      charge.memoryUsed = use->meanOf(use->memory);
    }
    return charges;
  }

 private:
  template <class Named>
  static std::string keyOf(const Named& named) {
    return fmt::format("{}/{}/{}", named.node, named.ns, named.pod);
  }

  /// A container that is outside its pod's cgroup adds use, but no time.
  static void addUse(HoursOfUse& hours, const std::vector<history::Slice>& slices, bool isWholePod) {
    for (const history::Slice& slice : slices) {
      const Time hour = floorTo(slice.time, 1h);
      auto use = std::ranges::find(hours, hour, &HourOfUse::hour);
      if (use == hours.end()) use = hours.insert(use, {hour});
      if (isWholePod) use->covered += slice.covered();
      const auto covered = static_cast<double>(slice.covered().count());
      if (const auto cpu = slice.get(Column::Cpu))
        use->cpu = use->cpu.value_or(0) + static_cast<double>(*cpu) / history::kCpuParts * covered;
      if (const auto memory = slice.get(Column::Memory))
        use->memory = use->memory.value_or(0) + static_cast<double>(*memory) * covered;
    }
  }

  /// It makes a new stay wherever the labels of the pod's namespace have changed.
  void addStays(const history::AllocationInterval& pod, const ObjectsOverTime& objects, CostLedger& ledger) {
    static const Labels kNoLabels;
    if (pod.node.empty()) return;
    Amounts requests;
    for (const auto& [resource, figures] : pod.summaryOf()) requests[resource] = figures.requested.value_or(Amount());
    Stay stay{.until = pod.since, .requests = &*requests_.insert(std::move(requests)).first, .use = &uses_[keyOf(pod)]};
    const auto stayUntil = [&](Time until, const Labels& ofNamespace) {
      if (std::min(until, pod.until) <= stay.until) return;
      stay.since = std::exchange(stay.until, std::min(until, pod.until));
      stay.account =
          ledger.accountOf({pod.ns, pod.pod, pod.ownerKind, pod.ownerName, pod.node, pod.labels, ofNamespace});
      stays_[pod.node].push_back(stay);
    };
    if (const Versions<Labels>* versions = lookup(objects.namespaces, pod.ns)) {
      for (const Version<Labels>& version : versions->all()) {
        stayUntil(version.since, kNoLabels);
        stayUntil(version.until, *version.content);
      }
    }
    stayUntil(pod.until, kNoLabels);
  }

  std::set<Amounts> requests_;
  std::unordered_map<std::string, HoursOfUse> uses_;
  ByName<std::vector<Stay>> stays_;  ///< By node.
};

/// The price of [since, until), which lies within one hour. The parts of an hour add up to the hour's price exactly.
Money priceWithinHour(Money perHour, Time since, Time until) {
  const Time hour = floorTo(since, 1h);
  const auto upTo = [&](Time time) { return perHour.scaled((time - hour).count(), Duration(1h).count()); };
  return upTo(until) - upTo(since);
}

class PastCost {
 public:
  PastCost(const ObjectsOverTime& objects, Time from, Time until, const CostQuestion& question)
      : objects_(objects), periods_(pricePeriods(objects.priceLists, from, until)), ledger_(question) {
    for (const PricePeriod& period : periods_) {
      if (!period.prices.empty()) currency_ = period.prices.currency();
    }
  }

  void charge(const history::SeriesReader& reader, Time from, Time until) {
    const PodsOverTime pods(reader, objects_, from, until, ledger_);
    for (Time hour = floorTo(from, 1h); hour < until; hour += 1h) {
      for (const PricePeriod& period : periods_) {
        const Time since = std::max({hour, from, period.since});
        const Time end = std::min({hour + 1h, until, period.until});
        if (since < end) chargeNodes(pods, period, since, end);
      }
      ledger_.closeHour();
    }
  }

  CostReport finish() {
    CostReport report = ledger_.finish();
    report.currency = currency_;
    report.span = std::max(lastPriced_ - std::min(firstPriced_, lastPriced_), Duration());
    report.notices = std::move(notices_);
    return report;
  }

 private:
  /// Null for a node without a price.
  const NodePrice* priceOf(const PricePeriod& period, const NodeShape& shape) {
    const auto [entry, isNew] = prices_.try_emplace({&period, &shape});
    if (isNew) entry->second = period.prices.of(shape.labels, shape.capacity);
    if (!entry->second) return nullptr;
    if (period.prices.currency() != currency_) {
      addOnce(notices_, {notice::kOtherCurrency, std::nullopt,
                         fmt::format("the time up to {} is left out, because its prices are in another currency",
                                     formatTime(period.until))});
      return nullptr;
    }
    if (isNew && period.isBeforeItsLists) {
      addOnce(notices_,
              {notice::kLaterPrices, std::nullopt,
               fmt::format("there was no PriceList just before {}, so that time has the prices that came next",
                           formatTime(period.until))});
    }
    return &*entry->second;
  }

  void chargeNodes(const PodsOverTime& pods, const PricePeriod& period, Time from, Time until) {
    for (const auto& [name, versions] : objects_.nodes) {
      throwIfCancelled();
      for (const Version<NodeShape>& version : versions.all()) {
        const Time since = std::max(from, version.since);
        const Time end = std::min(until, version.until);
        if (since >= end) continue;
        const NodePrice* price = priceOf(period, *version.content);
        if (price == nullptr) {
          ledger_.noteUnpriced(name);
          continue;
        }
        ledger_.chargeNode(*price, priceWithinHour(price->perHour, since, end), end - since,
                           pods.chargesOn(name, since, end));
        firstPriced_ = std::min(firstPriced_, since);
        lastPriced_ = std::max(lastPriced_, end);
      }
    }
  }

  const ObjectsOverTime& objects_;
  const std::vector<PricePeriod> periods_;
  CostLedger ledger_;
  std::string currency_;  ///< That of the latest prices.
  std::map<std::pair<const PricePeriod*, const NodeShape*>, std::optional<NodePrice>> prices_;
  Time firstPriced_ = Time::max();
  Time lastPriced_;
  Notices notices_;
};

}  // namespace

CostReport costOver(const history::SeriesReader& reader, const ObjectsOverTime& objects, Time from, Time until,
                    const CostQuestion& question) {
  PastCost cost(objects, from, until, question);
  for (Time day = floorTo(from, kReadAtOnce); day < until; day += kReadAtOnce)
    cost.charge(reader, std::max(day, from), std::min(day + kReadAtOnce, until));
  return cost.finish();
}

}  // namespace allot
