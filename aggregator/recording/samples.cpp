#include "aggregator/recording/samples.h"

#include <algorithm>
#include <unordered_map>

#include "aggregator/store/series/observations.h"
#include "core/accounting/pods.h"

namespace allot {
namespace {

using history::Level;
using history::Names;

/// Finds a cgroup's pod. The cgroups of one pod come together.
class PodFinder {
 public:
  PodFinder(const std::vector<const Pod*>& pods, const Observation& observation) : observation_(observation) {
    for (const Pod* pod : pods) byUid_.emplace_back(pod->cgroupUid, pod);
    std::ranges::sort(byUid_);
  }

  Names namesOf(const CgroupReport& cgroup) {
    Names names{Level::Cgroup,      cgroup.kind, false,      cgroup.path,     cgroup.podUid,
                cgroup.containerId, cgroup.ns,   cgroup.pod, cgroup.container};
    if (cgroup.podUid != uid_) find(cgroup.podUid);
    if (pod_ != nullptr) {
      names.ns = pod_->ns;
      names.pod = pod_->name;
      names.ownerKind = pod_->owner.kind;
      names.ownerName = pod_->owner.name;
      if (names.container.empty() && !cgroup.containerId.empty()) {
        if (const ContainerStatus* status = pod_->statusOf(pod_->containerWithId(cgroup.containerId)))
          names.container = status->name;
      }
    }
    if (names.pod.empty()) return names;
    names.level = cgroup.kind == CgroupKind::Pod ? Level::Pod
                  : names.container.empty()      ? Level::Cgroup
                                                 : Level::Container;
    names.outside = names.level == Level::Container && !cgroup.gone && cgroups_ != nullptr &&
                    (cgroups_->pod == nullptr || !cgroup.path.view().starts_with(cgroups_->pod->path));
    return names;
  }

 private:
  void find(std::string_view uid) {
    uid_ = uid;
    const auto at = std::ranges::lower_bound(byUid_, std::pair<std::string_view, const Pod*>(uid, nullptr));
    pod_ = !uid.empty() && at != byUid_.end() && at->first == uid ? at->second : nullptr;
    cgroups_ = lookup(observation_.pods(), uid);
  }

  const Observation& observation_;
  std::vector<std::pair<std::string_view, const Pod*>> byUid_;
  std::string_view uid_;
  const Pod* pod_ = nullptr;
  const PodCgroups* cgroups_ = nullptr;
};

/// What one answer of metrics.k8s.io stands for. The aggregator asks this often.
constexpr Duration kMetricsInterval = 15s;

/// An agent that is merely late delivers its backlog, which has more detail. So history waits longer than the views do.
/// The time in which the aggregator was down doesn't count as silence.
bool hasAgent(const Snapshot& snapshot, const std::string& node, Time listeningSince) {
  const auto* found = lookup(snapshot.observations, node);
  if (found == nullptr) return false;
  const Observation& last = **found;
  const Duration silence = snapshot.time - std::max(last.seen(), listeningSince);
  return silence <= std::max(6 * last.measurement().interval, kMetricsInterval);
}

}  // namespace

std::vector<std::pair<Names, history::Slice>> samplesOf(const Snapshot& snapshot, const std::string& node,
                                                        const Observation& observation) {
  const Measurement& measurement = observation.measurement();
  const Time time = observation.taken();
  std::vector<std::pair<Names, history::Slice>> samples;
  samples.reserve(measurement.cgroups.size() + 1);
  samples.emplace_back(Names{Level::Node}, history::sampleOf(time, measurement));
  PodFinder finder(snapshot.podsOn(node), observation);
  for (const CgroupReport& cgroup : measurement.cgroups) {
    if (cgroup.kind == CgroupKind::Sandbox || cgroup.path.empty() || (!cgroup.usage.cpu && !cgroup.usage.memory))
      continue;
    samples.emplace_back(finder.namesOf(cgroup), history::sampleOf(time, cgroup));
  }
  // One cgroup may have followed another of its path within the interval, as when a service restarts.
  if (std::ranges::none_of(measurement.cgroups, &CgroupReport::gone)) return samples;
  std::unordered_map<std::string_view, size_t> places;
  std::vector<std::pair<Names, history::Slice>> merged;
  for (auto& sample : samples) {
    const auto [at, fresh] = places.emplace(sample.first.cgroup, merged.size());
    if (fresh) {
      merged.push_back(std::move(sample));
    } else {
      merged[at->second].second = history::sumBySteps({merged[at->second].second, sample.second}, 1ms, false).front();
    }
  }
  return merged;
}

void recordClusterMetrics(history::Archive& archive, const Snapshot& snapshot) {
  const Time time = snapshot.metrics->time;
  const auto sample = [&](const Usage& usage) { return history::sampleOf(time, kMetricsInterval, usage); };
  for (const auto& [node, usage] : snapshot.metrics->nodes) {
    if (hasAgent(snapshot, node, archive.opened())) continue;
    history::Delivery delivery{
        .node = node, .time = time, .samples = {{Names{Level::Node}, sample(usage)}}, .fromMetricsApi = true};
    for (const Pod* pod : snapshot.podsOn(node)) {
      const MeasuredUsage use = usageOf(snapshot, *pod);
      if (use.source != UsageSource::MetricsApi) continue;
      Names names{.level = Level::Pod,
                  .ns = pod->ns,
                  .pod = pod->name,
                  .ownerKind = pod->owner.kind,
                  .ownerName = pod->owner.name};
      delivery.samples.emplace_back(names, sample(use.usage));
      names.level = Level::Container;
      for (const auto& [container, own] : snapshot.metrics->pods.at(pod->key())) {
        names.container = container;
        delivery.samples.emplace_back(names, sample(own));
      }
    }
    archive.store(delivery);
  }
}

}  // namespace allot
