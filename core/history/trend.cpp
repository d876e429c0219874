#include "core/history/trend.h"

#include <algorithm>
#include <set>

namespace allot::history {
namespace {

constexpr size_t kMinDaysForTrend = 3;
constexpr size_t kMaxDaysForTrend = 14;
constexpr double kSecondsPerDay = 86'400;

using FiguresByDay = std::map<Time, ByName<double>>;

/// The median of the slopes between all pairs of days, which one odd day doesn't move.
Growth growthOver(const FiguresByDay& days) {
  std::set<std::string> names;
  for (const auto& day : days) {
    for (const auto& figure : day.second) names.insert(figure.first);
  }
  Growth growth;
  for (const std::string& name : names) {
    const auto valueOn = [&](FiguresByDay::const_iterator day) {
      const double* value = lookup(day->second, name);
      return value == nullptr ? 0 : *value;
    };
    std::vector<double> slopes;
    for (auto first = days.begin(); first != days.end(); ++first) {
      for (auto second = std::next(first); second != days.end(); ++second)
        slopes.push_back((valueOn(second) - valueOn(first)) / inSeconds(second->first - first->first) * kSecondsPerDay);
    }
    if (slopes.empty()) continue;
    std::ranges::sort(slopes);
    growth[name] = (slopes[(slopes.size() - 1) / 2] + slopes[slopes.size() / 2]) / 2;
  }
  return growth;
}

double sizeOf(std::optional<Amount> amount) { return static_cast<double>(amount.value_or(Amount()).value); }

}  // namespace

std::vector<Time> daysForTrend(Time oldest, Time present) {
  std::vector<Time> days;
  for (Time day = floorTo(present, 1h); day >= oldest && days.size() < kMaxDaysForTrend; day -= 24h)
    days.push_back(day);
  if (days.size() < kMinDaysForTrend) days.clear();
  return days;
}

GrowthByGroup growthOfNodes(const SeriesReader& reader, const std::vector<Time>& days, const Selector& selector,
                            const std::string& label) {
  std::map<std::optional<std::string>, FiguresByDay> groups;
  for (const Time day : days) {
    const AllocationFilter nodes{
        .ofNodes = true, .from = day, .until = day + 1ms, .content = AllocationFilter::Content::Everything};
    reader.readAllocations(nodes, [&](const AllocationInterval& node) {
      if (!matches(selector, node.labels)) return;
      const std::string* value = lookup(node.labels, label);
      ByName<double>& sums = groups[value == nullptr ? std::nullopt : std::optional(*value)][day];
      for (const auto& [resource, figures] : node.summaryOf()) sums[resource] += sizeOf(figures.requested);
    });
  }
  GrowthByGroup growth;
  for (const auto& [name, figures] : groups) {
    if (figures.size() >= kMinDaysForTrend) growth[name] = growthOver(figures);
  }
  return growth;
}

Growth growthOfNamespace(const SeriesReader& reader, const std::vector<Time>& days, const std::string& ns) {
  FiguresByDay byDay;
  for (const Time day : days) {
    reader.readAllocations({.ns = ns, .from = day, .until = day + 1ms}, [&](const AllocationInterval& pod) {
      ByName<double>& sums = byDay[day];
      sums[std::string(kPods)] += 1;
      for (const auto& [resource, figures] : pod.summaryOf()) {
        sums["requests." + resource] += sizeOf(figures.requested);
        sums["limits." + resource] += sizeOf(figures.limits);
      }
    });
  }
  return byDay.size() < kMinDaysForTrend ? Growth() : growthOver(byDay);
}

std::optional<Time> runsOutAt(Time present, Amount left, double perDay) {
  constexpr double kDaysPerYear = 365;
  if (perDay <= 0) return std::nullopt;
  const double days = std::max(sizeOf(left), 0.0) / perDay;
  if (days > kDaysPerYear) return std::nullopt;
  return floorTo(present + fromSeconds(days * kSecondsPerDay), 1h);
}

}  // namespace allot::history
