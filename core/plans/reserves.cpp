#include "core/plans/reserves.h"

#include <fmt/core.h>

#include "core/model/notice_codes.h"
#include "core/plans/outage.h"
#include "core/scaling/forecast.h"
#include "shared/base/error.h"

namespace allot::plans {
namespace {

Forecast forecastOfWeek(const Snapshot& snapshot) {
  return forecast(snapshot, findZone(snapshot.timeZone), snapshot.time, snapshot.time + 24h * 7);
}

/// A firing whose own pods all run may have preempted one that doesn't.
int64_t podsShortIn(const FiringForecast& firing) {
  return std::max<int64_t>(firing.pending, firing.verdict == FiringVerdict::NeedsNodes ? 1 : 0);
}

/// The pods that stay Pending in each outage, in the worst of a few orders.
ByName<std::vector<Outage::LostPod>> pendingInOutages(const Snapshot& snapshot, const std::string& label, Gaps& gaps) {
  constexpr uint32_t kMaxOrders = 6;
  ClusterModel model(snapshot);
  OutageSimulator simulator(model);
  const uint32_t orders = std::min(trialsFor(std::ssize(snapshot.pods()), Care::Quick), kMaxOrders);
  ByName<std::vector<Outage::LostPod>> byDomain;
  for (const auto& [name, nodes] : nodesByLabel(model.cluster(), label)) {
    std::vector<Outage::LostPod>& worst = byDomain[name];
    for (uint32_t seed = 0; seed < orders; ++seed) {
      Outage outage = simulator.simulate(nodes, seed);
      if (outage.pending.size() > worst.size()) worst = std::move(outage.pending);
    }
  }
  gaps.merge(model.gaps());
  return byDomain;
}

}  // namespace

Reserves::Reserves(const Snapshot& snapshot, std::string surviveLabel, Gaps& gaps)
    : surviveLabel_(std::move(surviveLabel)), gaps_(gaps) {
  const Forecast today = forecastOfWeek(snapshot);
  gaps.merge(today.gaps);
  if (!today.complete) {
    gaps.note({notice::kNotModelled, std::nullopt,
               "the coming week has more firings than a forecast plays, so the later ones are not checked"});
  }
  for (const FiringForecast& firing : today.prospects) {
    pendingByFiring_.push_back(podsShortIn(firing));
    const ObjectRef schedule = firing.firing.schedule->meta.ref();
    if (firing.verdict == FiringVerdict::Unknown) {
      gaps.warn(attributedTo(schedule, {notice::kTargetMissing, std::nullopt,
                                        "its target is not known, so the plan leaves no room for it"}));
    } else if (podsShortIn(firing) > 0) {
      gaps.warn(attributedTo(schedule, {notice::kLimitUnmet, std::nullopt,
                                        "it lacks room even today, and the plan only doesn't make that worse"}));
    }
  }

  if (surviveLabel_.empty()) return;
  for (const auto& [name, pods] : pendingInOutages(snapshot, surviveLabel_, gaps)) {
    pendingByDomain_[name] = std::ssize(pods);
    if (pods.empty()) continue;
    gaps.warn({notice::kLimitUnmet, pods.front().pod->ref(),
               fmt::format("even today an outage of {} leaves {} Pending, and the plan only doesn't make that worse",
                           name, counted(std::ssize(pods), "pod"))});
  }
  if (pendingByDomain_.empty()) fail(Fault::NotFound, "survive: no node has the label {}", quote(surviveLabel_));
}

std::optional<Shortage> Reserves::shortageOfFirings(const Snapshot& after) const {
  if (pendingByFiring_.empty()) return std::nullopt;
  const Forecast then = forecastOfWeek(after);
  gaps_.merge(then.gaps);
  const FiringForecast* worst = nullptr;
  int64_t most = 0;
  for (size_t i = 0; i < std::min(then.prospects.size(), pendingByFiring_.size()); ++i) {
    const int64_t more = podsShortIn(then.prospects[i]) - pendingByFiring_[i];
    if (more <= most) continue;
    most = more;
    worst = &then.prospects[i];
  }
  if (worst == nullptr) return std::nullopt;
  const Reason why(reason::kScheduledFiring, worst->firing.schedule->meta.key(),
                   fmt::format("its job {} would lack room for {} at {}", worst->firing.job->name, counted(most, "pod"),
                               formatTime(worst->firing.time)));
  return Shortage{why, worst->constraints, worst->requests->requests, most};
}

std::optional<Shortage> Reserves::shortageInOutage(const Snapshot& after) const {
  if (surviveLabel_.empty()) return std::nullopt;
  std::optional<Shortage> worst;
  for (const auto& [name, pods] : pendingInOutages(after, surviveLabel_, gaps_)) {
    const int64_t* today = lookup(pendingByDomain_, name);
    const int64_t more = std::ssize(pods) - (today == nullptr ? 0 : *today);
    if (more <= (worst ? worst->pods : 0)) continue;
    const Pod& pod = *pods.front().pod;
    const Reason why(
        reason::kSurviveOutage, pod.ref().key(),
        fmt::format("it would stay Pending in an outage of {}: {}", name, formatReasons(pods.front().reasons)));
    worst = Shortage{why, pod.constraints, pod.effective->requests, more, name};
  }
  return worst;
}

std::optional<Shortage> Reserves::shortageAfter(Trial& trial) const {
  if (pendingByFiring_.empty() && surviveLabel_.empty()) return std::nullopt;
  const Snapshot after = trial.snapshot();
  const int64_t passes = surviveLabel_.empty() ? 1 : 4;
  trial.model().addWork(passes * std::ssize(after.pods()) + std::ssize(pendingByFiring_));
  std::optional<Shortage> shortage = shortageOfFirings(after);
  return shortage ? shortage : shortageInOutage(after);
}

}  // namespace allot::plans
