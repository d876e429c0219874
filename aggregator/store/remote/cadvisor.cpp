#include "aggregator/store/remote/cadvisor.h"

#include <cmath>

#include "aggregator/store/remote/connection.h"
#include "aggregator/store/remote/query.h"
#include "core/model/notice_codes.h"
#include "shared/base/cancellation.h"
#include "shared/json/value.h"
#include "shared/json/writer.h"

namespace allot::remote {
namespace {

/// Kubernetes makes the random parts of names from these.
constexpr std::string_view kRandomLetter = "[bcdfghjklmnpqrstvwxz2456789]";
constexpr size_t kLongestNamePrefix = 58;
/// A week then has a point every minute. Prometheus allows 11,000.
constexpr int kMaxPoints = 10'080;
constexpr Duration kShortestStep = 15s;
/// It holds two scrapes, even where those are two minutes apart.
constexpr std::string_view kRateWindow = "5m";

std::string literal(std::string_view name) {
  std::string pattern;
  for (const char c : name)
    pattern += std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '-'
                   ? std::string(1, c)
                   : fmt::format("\\x{{{:x}}}", static_cast<unsigned char>(c));
  return pattern;
}

/// One container of one pod, by the end of each step.
using Points = std::map<Time, double>;
using PointsByPod = std::map<std::pair<std::string, std::string>, Points>;

Amount amountOfSample(double value) { return Amount(std::llround(std::clamp(value, 0.0, 1e18))); }

class CadvisorUsage : public UsageHistorySource {
 public:
  CadvisorUsage(const Store& store, Time from, Time until)
      : connection_(store, *store.read),
        labels_(store.labels),
        from_(from),
        until_(until),
        step_(std::max<Duration>(std::chrono::ceil<std::chrono::seconds>((until - from) / kMaxPoints), kShortestStep)) {
  }

  ByName<UsageHistory> read(const SizingSubject& subject) override {
    throwIfCancelled();
    const std::string selector =
        fmt::format(R"({{{}namespace={},pod=~{},container!="",container!="POD"}})", matchers(labels_),
                    json::toText(subject.ns), json::toText(podNamePattern(subject)));
    const auto rateOf = [&](std::string_view function, std::string_view metric, std::string_view window) {
      return fmt::format("max by (pod, container) ({}({}{}[{}]))", function, metric, selector, window);
    };
    ByName<UsageHistory> histories;
    const std::string step = fmt::format("{}ms", step_.count());
    addSamples(histories, kCpu,
               query("1000 * " + rateOf("irate", "container_cpu_usage_seconds_total", kRateWindow), step_));
    addSamples(histories, kMemory,
               query(rateOf("max_over_time", "container_memory_working_set_bytes", step_ < 2min ? "2m" : step), step_));
    if (histories.empty()) return histories;
    hasFoundAny_ = true;
    const Duration span = std::min<Duration>(until_ - from_, 24h);
    const std::string day = fmt::format("{}ms", span.count());
    noteThrottling(histories, subject,
                   query(rateOf("increase", "container_cpu_cfs_throttled_periods_total", day) + " / " +
                             rateOf("increase", "container_cpu_cfs_periods_total", day),
                         span));
    noteKills(histories, subject);
    return histories;
  }

  Notices notices() const override {
    Notices notices{
        {notice::kUsageFromPrometheus, std::nullopt,
         "Prometheus shows no peak between two scrapes, no container that ran for less than two of them, and "
         "no OOM kill but each present container's last; earlier pods are matched by their names"}};
    if (!hasFoundAny_) {
      notices.push_back({notice::kNothingRecorded, std::nullopt,
                         "Prometheus has no container_cpu_usage_seconds_total with the labels namespace, pod and "
                         "container of these workloads; does it scrape the kubelets' /metrics/cadvisor?"});
    }
    return notices;
  }

 private:
  /// The last point is at the end of the range.
  PointsByPod query(const std::string& expression, Duration step) {
    const auto seconds = [](Time time) { return fmt::format("{:.3f}", inSeconds(time.time_since_epoch())); };
    const Time first = until_ - (until_ - from_ - 1ms) / step * step;
    const http::Response response = connection_.send(
        {.target = http::makeTarget("/api/v1/query_range", {{"query", expression},
                                                            {"start", seconds(first)},
                                                            {"end", seconds(until_)},
                                                            {"step", fmt::format("{}ms", step.count())}})});
    if (!response.ok()) fail(Fault::Unreachable, "Prometheus: {}", connection_.describe(response));
    PointsByPod all;
    within("Prometheus' answer", [&] {
      forEachSample(parser_.parse(response.body), [&](const json::Value& labels, Time time, double value) {
        all[{labels["container"].string(), labels["pod"].string()}][time] = value;
      });
    });
    return all;
  }

  void addSamples(ByName<UsageHistory>& histories, std::string_view resource, const PointsByPod& all) const {
    const bool isCpu = resource == kCpu;
    for (const auto& [names, points] : all) {
      UsageHistory& history = histories[names.first];
      const Time first = points.begin()->first, last = points.rbegin()->first;
      history.first = std::min(history.first, first);
      history.last = std::max(history.last, last);
      const Time steadyFrom = first > from_ + 2 * step_ ? endOfStartup(first, last).value_or(first) : first;
      for (const auto& [time, value] : points) {
        DailyUsage& day = history.days[floorTo(time, 24h)];
        const Amount amount = amountOfSample(value);
        Amount& peak = time < steadyFrom ? (isCpu ? day.cpuStartupPeak : day.memoryStartupPeak)
                                         : (isCpu ? day.cpuPeak : day.memoryPeak);
        peak = std::max(peak, amount);
        if (time >= steadyFrom) (isCpu ? day.cpu : day.memory).add(amount);
        if (isCpu) day.observed += step_;
      }
    }
  }

  static const Container* containerNamed(const Pod& pod, std::string_view name) {
    const auto found = std::ranges::find(pod.effective->containers, name, &Container::name);
    return found == pod.effective->containers.end() ? nullptr : &*found;
  }

  /// The limit that held a container back is its own if the pod is still there, and otherwise about its peak.
  static void noteThrottling(ByName<UsageHistory>& histories, const SizingSubject& subject, const PointsByPod& shares) {
    for (const auto& [names, points] : shares) {
      UsageHistory* history = lookup(histories, names.first);
      if (history == nullptr ||
          std::ranges::none_of(points, [](const auto& it) { return it.second >= kThrottledShare; }))
        continue;
      const auto pod = std::ranges::find(subject.pods, names.second, &Pod::name);
      const Container* container = pod == subject.pods.end() ? nullptr : containerNamed(**pod, names.first);
      const Amount limit = container == nullptr ? history->total().cpuPeak : amountIn(container->limits, kCpu);
      history->days.rbegin()->second.add({.throttledAt = limit});
    }
  }

  void noteKills(ByName<UsageHistory>& histories, const SizingSubject& subject) const {
    for (const Pod* pod : subject.pods) {
      for (const ContainerStatus& status : pod->statuses) {
        const Boxed<Termination>& end = status.terminated ? status.terminated : status.last;
        const Container* container = containerNamed(*pod, status.name);
        UsageHistory* history = lookup(histories, status.name);
        if (!end || end->reason != "OOMKilled" || end->finished < from_ || container == nullptr || history == nullptr)
          continue;
        const Amount limit = amountIn(container->limits, kMemory);
        if (limit > Amount()) history->days.rbegin()->second.add({.killedAt = limit, .kills = 1});
      }
    }
  }

  Connection connection_;
  json::Parser parser_;
  const ByName<std::string>& labels_;
  const Time from_, until_;
  const Duration step_;
  bool hasFoundAny_ = false;
};

}  // namespace

std::string podNamePattern(const SizingSubject& subject) {
  const auto& [kind, name] = subject.owner;
  const std::string random = fmt::format("{}{{5}}", kRandomLetter);
  std::string base = literal(name);
  if (kind == "Pod") return base;
  if (kind == "StatefulSet") return base + "-[0-9]+";
  const bool hasRevisions = kind == "Deployment" || kind == "Rollout";
  const std::string middle = hasRevisions ? fmt::format("{}{{6,10}}-", kRandomLetter)
                             : kind == "CronJob" || kind == "DeploymentConfig" ? "[0-9]+-"
                                                                               : "";
  std::string pattern = fmt::format("{}-{}{}", base, middle, random);
  // Kubernetes cuts a long prefix short before it adds the last five letters.
  constexpr size_t kLongestMiddle = 12;
  if (name.size() + kLongestMiddle > kLongestNamePrefix) {
    const std::string prefix = (name + "-").substr(0, kLongestNamePrefix);
    pattern += fmt::format("|{}[a-z0-9]{{{}}}{}", literal(prefix), kLongestNamePrefix - prefix.size(), random);
  }
  constexpr size_t kMaxNamedPods = 20;
  for (const Pod* pod : std::span(subject.pods).first(std::min(subject.pods.size(), kMaxNamedPods)))
    pattern += "|" + literal(pod->name);
  return pattern;
}

std::unique_ptr<UsageHistorySource> usageInPrometheus(const Store& store, Time from, Time until) {
  return std::make_unique<CadvisorUsage>(store, from, until);
}

}  // namespace allot::remote
