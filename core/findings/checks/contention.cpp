// contention: a container or a service keeps losing time to its neighbours, or to a want of memory.

#include <fmt/core.h>

#include "core/contention/loss.h"
#include "core/findings/check.h"
#include "core/findings/measured_cgroups.h"

namespace allot {
namespace {

constexpr std::string_view kContention = "contention";
constexpr double kLossToOpen = 0.2, kLossToStayOpen = 0.1;
constexpr Duration kLastingLoss = 20s;
constexpr size_t kNeighboursInEvidence = 3;

bool mayBeSlowed(const CgroupReport& cgroup) {
  return cgroup.kind != CgroupKind::Kubepods && showsLoss(cgroup, kLossToStayOpen);
}

/// A slice only repeats what the cgroups in it have lost.
bool hasChildren(const Measurement& node, const CgroupReport& cgroup) {
  return cgroup.kind == CgroupKind::Other &&
         std::ranges::any_of(node.cgroups, [&](const CgroupReport& it) { return isBelowPath(it.path, cgroup.path); });
}

std::string_view phraseFor(Cause cause) {
  return std::array{"its CPU limit", "neighbours that take the CPU", "reclaim at its own memory limit",
                    "a want of memory on its node", "a disk that neighbours keep busy"}
      .at(static_cast<size_t>(cause));
}

/// An agent that finds no log folder doesn't know the pods' names.
std::string nameOfRival(const Snapshot& snapshot, const std::string& node, const Rival& rival) {
  if (rival.cgroup == nullptr) return "processes in no cgroup";
  if (rival.cgroup->kind != CgroupKind::Pod) return rival.name();
  const std::vector<const Pod*>& pods = snapshot.podsOn(node);
  const auto pod = std::ranges::find(pods, rival.cgroup->podUid.view(), &Pod::cgroupUid);
  return pod == pods.end() ? rival.name() : "Pod/" + (*pod)->key();
}

void checkVictim(const CheckInput& input, const MeasuredCgroup& victim, CheckOutput& output) {
  const Subject& subject = victim.subject;
  const Measurement& node = input.snapshot.observations.at(subject.node)->measurement();
  if (hasChildren(node, *victim.report)) return;
  const Loss loss = lossOf(node, *victim.report);
  const auto weightOf = [&](Cause cause) {
    return loss[cause].share.value_or(loss[cause].suspected && cause != Cause::Io ? kLossToOpen : 0);
  };
  const Cause cause = std::ranges::max(kCauses, {}, weightOf);
  // The finding cpu-throttling is for its own CPU limit.
  if (cause == Cause::CpuLimit ||
      weightOf(cause) < (input.isOpen(kContention, subject) ? kLossToStayOpen : kLossToOpen))
    return;

  std::vector<Rival> rivals = rivalsFor(node, *victim.report, cause);
  const bool isLargest = rivals.empty() || rivals.front().amount < takenBy(*victim.report, cause);
  if (cause == Cause::Io && isLargest) return;  // It waits for its own I/O.
  rivals.resize(std::min(rivals.size(), kNeighboursInEvidence));
  std::vector<std::string> names;
  for (const Rival& rival : rivals) {
    if (rival.amount >= rivals.front().amount / 4) names.push_back(nameOfRival(input.snapshot, subject.node, rival));
  }
  const std::optional<double> share = loss[cause].share;
  const std::string target = subject.ns.empty()
                                 ? fmt::format("--node {} {}", subject.node, victim.report->path.view())
                                 : fmt::format("-n {} {}", subject.ns, split(subject.object, '/').back());
  Finding finding{.type = std::string(kContention),
                  // Whoever takes the most also waits for the others, but is hardly the one who suffers.
                  .severity = cause == Cause::Neighbours && isLargest ? Severity::Info : Severity::Warning,
                  .subject = subject,
                  .message = fmt::format("{} loses {} to {}", sentenceSubject(subject),
                                         share ? percent(*share) + " of its time" : "time", phraseFor(cause)),
                  .advice = fmt::format("`allot slow {}` says what would help.", target),
                  .evidence = {{"cause", std::string(nameOf(cause))}, {std::string(kNeighboursEvidence), names}},
                  .observed = victim.observed,
                  .timeout = kLastingLoss};
  if (share) finding.evidence["lost"] = *share;
  output.findings.push_back(std::move(finding));
}

}  // namespace

void checkContention(const CheckInput& input, CheckOutput& output) {
  for (const MeasuredCgroup& victim : measuredCgroups(input.snapshot, mayBeSlowed)) checkVictim(input, victim, output);
}

}  // namespace allot
