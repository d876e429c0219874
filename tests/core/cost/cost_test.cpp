#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "core/cost/past.h"
#include "shared/base/error.h"

namespace allot {
namespace {

using history::Slice;

constexpr int64_t kGi = int64_t{1} << 30;
const Time kNoon = Time(24h * 20'000 + 12h);

/// Pods whose use stays the same throughout their interval.
class MadeUpHistory : public history::SeriesReader {
 public:
  struct PodSpan {
    std::string node, ns, name, team;
    Time since, until;
    int64_t cpu = 0, memory = 0, gpus = 0;
    std::optional<int64_t> cpuUsed;
  };
  std::vector<PodSpan> pods;

  std::vector<history::Series> findSeries(const history::SeriesFilter& /*filter*/) const override {
    std::vector<history::Series> all;
    for (const PodSpan& pod : pods) {
      history::Series& series = all.emplace_back();
      series.level = history::Level::Pod;
      std::tie(series.id, series.node, series.ns, series.pod) =
          std::tuple(&pod - pods.data(), pod.node, pod.ns, pod.name);
    }
    return all;
  }
  void scan(std::span<const history::Series> all, const history::ScanRange& range,
            const VisitSlices& visit) const override {
    for (const history::Series& series : all) {
      const PodSpan& pod = pods[series.id];
      const Time until = std::min(pod.until, range.until);
      std::vector<Slice> slices;
      for (Time time = std::max(pod.since, range.from); pod.cpuUsed && time < until; time = floorTo(time, 1h) + 1h)
        slices.push_back(
            history::sampleOf(time, std::min(floorTo(time, 1h) + 1h, until) - time, {Millicores(*pod.cpuUsed)}));
      if (!slices.empty()) visit(series, slices);
    }
  }
  void readAllocations(const history::AllocationFilter& filter, const VisitAllocation& visit) const override {
    for (const PodSpan& pod : pods) {
      if (pod.since >= filter.until || pod.until <= filter.from) continue;
      const ResourceSummary requests{{"cpu", {.requested = Amount(pod.cpu)}},
                                     {"memory", {.requested = Amount(pod.memory)}},
                                     {"example.com/gpu", {.requested = Amount(pod.gpus)}}};
      visit({pod.node, pod.ns, pod.name, "", "", {{"team", pod.team}}, {{"", requests}}, pod.since, pod.until});
    }
  }
  std::optional<history::Extent> extentOf(std::span<const history::Series> /*series*/, Time /*from*/,
                                          Time /*until*/) const override {
    return {};
  }
  std::vector<Kill> killsAtLimit(const std::string& /*ns*/, Time /*from*/, Time /*until*/) const override { return {}; }
  Time keptFrom() const override { return {}; }
  history::Resolution resolutionAt(Time /*time*/) const override { return {}; }
};

Version<PriceList> listAt(Time since, Time until, Money perHour) {
  PriceList list{
      .currency = "USD",
      .nodes = {{{{"type", "priced"}}, perHour}},
      .resources = {
          {"cpu", parsePrice("0.03")}, {"memory", parsePrice("0.005")}, {"example.com/gpu", parsePrice("0.8")}}};
  return {since, until, std::make_shared<PriceList>(std::move(list))};
}

NodeShape shapeOf(const std::string& type, int64_t gpus) {
  return {{{"type", type}}, {{"cpu", Amount(4000)}, {"memory", Amount(16 * kGi)}, {"example.com/gpu", Amount(gpus)}}};
}

ByName<std::string> costsByName(const CostReport& report) {
  ByName<std::string> costs;
  for (const CostItem& item : report.items) costs[item.values.front().value_or("(idle)")] = formatMoney(item.cost);
  return costs;
}

TEST(Money, IsExact) {
  EXPECT_EQ(formatMoney(parsePrice("0.1") + parsePrice("0.2")), "0.3");
  EXPECT_EQ(formatMoney(parsePrice("3.1e-2") - parsePrice("0.0960000000")), "-0.065");
  EXPECT_EQ(formatMoney(parsePrice("999999999.999999999").scaled(3'650'000, 1)), "3649999999999999.99635");
  for (const char* bad : {"", ".", "-1", "1,5", "1e", "$1", "0.0000000001", "1e9", "nan"})
    EXPECT_THROW(parsePrice(bad), Error) << bad;
}

// At the list's rates the node's 4 cores, 16 GiB and one GPU cost 0.12 + 0.08 + 0.8 = 1. Its own price is 2, and 4 from
// 13:00 on. So in the first hour a core costs 0.06, a GiB 0.01 and the GPU 1.6, and in the second twice that.
TEST(Cost, AWorkedExample) {
  ObjectsOverTime objects{
      .priceLists = {listAt(Time(), kNoon + 1h, parsePrice("2")), listAt(kNoon + 1h, Time::max(), parsePrice("4"))}};
  objects.nodes["n"].add(Time(), Time::max(), shapeOf("priced", 1));
  MadeUpHistory history;
  history.pods = {{"n", "shop", "web", "red", kNoon, kNoon + 1h, 1000, 2 * kGi, 0, 500},
                  {"n", "ml", "train", "blue", kNoon, kNoon + 30min, 1000, 4 * kGi, 1, 2000},
                  {"n", "shop", "web", "blue", kNoon + 1h, kNoon + 2h, 1000, 2 * kGi, 0, 500},
                  {"n", "ml", "hog", "blue", kNoon + 1h, kNoon + 2h, 0, 0, 0, 4000}};
  const auto costs = [&](const CostQuestion& question) {
    return costsByName(costOver(history, objects, kNoon, kNoon + 2h, question));
  };

  // First hour:  web 0.06 + 0.02 = 0.08.  train, by its use and for half an hour: (0.12 + 0.04 + 1.6) / 2 = 0.88.
  // Second hour: web and hog take 5 cores of 4, so they split the CPU's 0.48 as 0.096 and 0.384. web's memory is 0.04.
  // Idle: 2 - 0.96 = 1.04, and 4 - 0.52 = 3.48.
  EXPECT_EQ(costs({}), (ByName<std::string>{{"shop", "0.216"}, {"ml", "1.264"}, {"(idle)", "4.52"}}));
  EXPECT_EQ(costs({{{CostKey::By::Label, "team"}}}),
            (ByName<std::string>{{"red", "0.08"}, {"blue", "1.4"}, {"(idle)", "4.52"}}));
  EXPECT_EQ(costs({.sharedNamespaces = {"ml"}}), (ByName<std::string>{{"shop", "1.48"}, {"(idle)", "4.52"}}));
  // shop has 0.08 / 0.96 of the first hour's 2, and 0.136 / 0.52 of the second's 4.
  EXPECT_EQ(costs({.shareIdle = true}), (ByName<std::string>{{"shop", "1.212820514"}, {"ml", "4.787179486"}}));
}

TEST(Cost, ATimeWithoutPricesHasThoseThatCameNext) {
  const std::vector lists{listAt(kNoon, kNoon + 1h, parsePrice("1")), listAt(kNoon + 2h, kNoon + 3h, parsePrice("2"))};
  std::string prices;
  for (const PricePeriod& period : pricePeriods(lists, kNoon - 1h, kNoon + 4h))
    prices += period.prices.empty() ? "-" : formatMoney(period.prices.of({{"type", "priced"}}, {})->perHour);
  EXPECT_EQ(prices, "1122-");
}

RC_GTEST_PROP(Cost, AddsUpForAnyGroupingAndAnySplitIntoHours, ()) {
  const auto anyTime = [] {
    return kNoon + Duration(*rc::gen::resize(100, rc::gen::inRange<int64_t>(0, 108'000'000)));
  };
  const auto upTo = [](int64_t most) { return *rc::gen::resize(100, rc::gen::inRange<int64_t>(0, most + 1)); };
  const Time change = anyTime();
  ObjectsOverTime objects{
      .priceLists = {listAt(Time(), change, {upTo(3'000'000'000)}), listAt(change, Time::max(), {upTo(999)})}};
  for (const std::string name : {"0", "1", "2"}) {
    const Time relabelled = anyTime();
    objects.nodes[name].add(kNoon - 1h + Duration(upTo(9'000'000)), relabelled, shapeOf("priced", upTo(1)));
    objects.nodes[name].add(relabelled, Time::max(), shapeOf("other", 0));
    objects.namespaces[name].add(Time(), relabelled, {{"owner", "old"}});
    objects.namespaces[name].add(relabelled, Time::max(), {{"owner", name}});
  }
  MadeUpHistory history;
  for (int64_t pod = upTo(12); pod > 0; --pod) {
    const Time since = anyTime();
    history.pods.push_back({std::to_string(upTo(2)), std::to_string(upTo(2)), std::to_string(pod),
                            std::to_string(upTo(2)), since, since + Duration(upTo(40'000'000)), upTo(3000),
                            upTo(9 * kGi), upTo(1), upTo(1) == 0 ? std::nullopt : std::optional(upTo(5000))});
  }
  const Time from = anyTime();
  const Time until = from + 1ms + Duration(upTo(100'000'000));
  const Time split = std::clamp(floorTo(anyTime(), 1h), from, until);
  const Money total = costOver(history, objects, from, until, {}).total;

  using By = CostKey::By;
  const CostQuestion question{
      .keys = {{*rc::gen::element(By::Namespace, By::Pod, By::Node)},
               {*rc::gen::element(By::Label, By::NamespaceLabel), *rc::gen::element<std::string>("team", "owner")}},
      .ns = upTo(3) == 0 ? "1" : "",
      .shareIdle = upTo(1) == 0,
      .sharedNamespaces = {std::to_string(upTo(4))}};
  std::map<std::pair<CostItem::Kind, CostItem::Values>, Money> difference;
  Money sum;
  for (const CostItem& item : costOver(history, objects, from, until, question).items) {
    RC_ASSERT(!formatMoney(item.cost).starts_with('-'));
    difference[{item.kind, item.values}] += item.cost;
    sum += item.cost;
  }
  RC_ASSERT(formatMoney(sum) == formatMoney(total));
  for (const auto& [begin, end] : {std::pair(from, split), std::pair(split, until)}) {
    for (const CostItem& item : costOver(history, objects, begin, end, question).items)
      difference[{item.kind, item.values}] -= item.cost;
  }
  for (const auto& entry : difference) RC_ASSERT(formatMoney(entry.second) == "0");
}

}  // namespace
}  // namespace allot
