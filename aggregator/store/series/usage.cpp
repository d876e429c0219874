#include "aggregator/store/series/usage.h"

#include <unordered_map>

#include "aggregator/store/records/promises.h"
#include "aggregator/store/series/scan.h"
#include "shared/base/error.h"
#include "shared/json/value.h"

namespace allot::history {
namespace {

double inHours(Duration duration) { return inSeconds(duration) / 3600; }

class Grouping {
 public:
  explicit Grouping(const UsageQuestion& question) : q_(question) {}

  void noteLabels(const Promise& promise) {
    Known& known = pods_[promise.ns + "/" + promise.pod];
    if (promise.since < known.since) return;
    const Labels labels = parser_.parse(promise.labels).stringMap();
    const std::string* value = lookup(labels, q_.label);
    known = {promise.since, matches(q_.selector, labels), value == nullptr ? std::nullopt : std::optional(*value)};
  }

  /// Null where the selector leaves it out. `it` is a promise or a series.
  template <class Named>
  Consumption* groupOf(const Named& it) {
    using enum UsageQuestion::By;
    Known& known = pods_.try_emplace(it.ns + "/" + it.pod, Known{.selected = matches(q_.selector, {})}).first->second;
    if (!known.selected) return nullptr;
    Consumption& group = groups[q_.by == Namespace     ? it.ns
                                : q_.by == Node        ? it.node
                                : q_.by == Label       ? known.value
                                : it.ownerKind.empty() ? fmt::format("{}/Pod/{}", it.ns, it.pod)
                                                       : fmt::format("{}/{}/{}", it.ns, it.ownerKind, it.ownerName)];
    if (std::ranges::count(known.countedIn, &group) == 0) {
      known.countedIn.push_back(&group);
      ++group.pods;
    }
    return &group;
  }

  std::map<std::optional<std::string>, Consumption> groups;

 private:
  struct Known {
    Time since = Time::min();
    bool selected = false;
    std::optional<std::string> value;
    std::vector<const Consumption*> countedIn;
  };
  const UsageQuestion& q_;
  json::Parser parser_;
  std::unordered_map<std::string, Known> pods_;
};

void addUse(Consumption& group, const std::vector<Slice>& slices, bool wholePod) {
  for (const Slice& slice : slices) {
    const double hours = inHours(slice.covered());
    if (wholePod) group.measured += slice.covered();
    if (const auto cpu = slice.get(Column::Cpu))
      group.used[std::string(kCpu)] += static_cast<double>(*cpu) / kCpuParts * hours;
    if (const auto memory = slice.get(Column::Memory))
      group.used[std::string(kMemory)] += static_cast<double>(*memory) * hours;
  }
}

}  // namespace

std::map<std::optional<std::string>, Consumption> readUsage(Database& db, const UsageQuestion& q) {
  Grouping grouping(q);
  const PromiseFilter filter{.node = q.node, .ns = q.ns, .from = q.from, .until = q.until};
  if (!q.selector.empty() || !q.label.empty())
    readPromises(db, filter, [&](const Promise& it) { grouping.noteLabels(it); });
  readPromises(db, filter, [&](const Promise& it) {
    Consumption* group = it.node.empty() ? nullptr : grouping.groupOf(it);
    if (group == nullptr) return;
    const Duration held = std::min(it.until, q.until) - std::max(it.since, q.from);
    group->placed += held;
    for (const auto& [resource, figures] : parseFigures(it.figures))
      group->requested[resource] += static_cast<double>(figures.requested.value_or(Amount()).value) * inHours(held);
  });
  Scan(db, q.from, q.until, 24h, Depth::Use)
      .read(findSeries(db, {Level::Pod, q.node, q.ns}), [&](const Series& it, const std::vector<Slice>& slices) {
        if (Consumption* group = grouping.groupOf(it)) addUse(*group, slices, it.level == Level::Pod);
      });
  return std::move(grouping.groups);
}

}  // namespace allot::history
