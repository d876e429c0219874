#include "aggregator/controllers/placement/policy_status_controller.h"

#include <algorithm>
#include <set>
#include <utility>

#include "aggregator/cluster/kinds/kinds.h"
#include "aggregator/controllers/placement/placement_controller.h"
#include "aggregator/controllers/placement/policy_status.h"
#include "shared/base/log.h"
#include "shared/json/value.h"

namespace allot {
namespace {

constexpr Duration kPeriod = 500ms;

std::vector<std::string> problemsInStatus(const Policy& policy) {
  try {
    json::Parser parser;
    return parser.parse(policy.meta.status)["problems"].strings();
  } catch (const Error&) {
    return {};  // The status is some other controller's.
  }
}

std::vector<runtime::Event> eventsForNewProblems(const Policy& policy, const PolicyReport& report, Time now) {
  const std::vector<std::string> known = problemsInStatus(policy);
  std::vector<runtime::Event> events;
  for (const PolicyProblem& problem : report.problems) {
    if (std::ranges::count(known, problem.message) > 0) continue;
    events.push_back({.about = runtime::involvedObject(policy.meta),
                      .identity = policy.meta.uid + problem.message,
                      .type = runtime::Event::Type::Warning,
                      .reason = "PolicyProblem",
                      .message = problem.message,
                      .time = now});
  }
  return events;
}

}  // namespace

runtime::Reconciled PolicyStatusController::reconcile(const Snapshot& snapshot, runtime::Instant now) {
  sent_.clear();
  runtime::Reconciled work{.requeueAfter = kPeriod};
  const auto policies = snapshot.all<Policy>().ifComplete();
  if (!policies || !snapshot.current() || !hasKindsForPlacement(snapshot)) return work;

  std::set<std::string> existing;
  for (const Policy& policy : *policies) {
    const Meta& meta = policy.meta;
    existing.insert(meta.uid);
    if (failed_.isBackingOff(meta.uid, now.steady)) continue;
    const PolicyReport report = reportOn(snapshot, policy);
    std::string status = statusOf(policy, report);
    // A vendor's schema may prune our fields, so what the watch shows may never equal what was written.
    if (status == meta.status) lastWritten_[meta.uid] = status;
    if (status == lastWritten_[meta.uid]) continue;
    work.actions.push_back({.key = meta.uid,
                            .verb = runtime::Verb::MergePatch,
                            .path = pathOf(meta) + "/status",
                            .body = encodeStatusPatch(status)});
    sent_.push_back({.policy = meta.key(),
                     .status = std::move(status),
                     .newProblems = eventsForNewProblems(policy, report, now.wall)});
  }
  std::erase_if(lastWritten_, [&](const auto& entry) { return !existing.contains(entry.first); });
  failed_.forgetIf([&](const std::string& uid) { return !existing.contains(uid); });
  return work;
}

runtime::Reconciled PolicyStatusController::handleResults(const std::vector<runtime::Result>& results,
                                                          runtime::Instant now) {
  runtime::Reconciled next{.requeueAfter = kPeriod};
  for (size_t i = 0; i < results.size(); ++i) {
    const runtime::Result& result = results[i];
    const Sent& sent = sent_[i];
    // A vendor's CRD may have no status subresource at all.
    if (result.ok() || result.outcome == runtime::Outcome::NotFound) {
      failed_.forget(result.key);
      lastWritten_[result.key] = sent.status;
      next.events.insert(next.events.end(), sent.newProblems.begin(), sent.newProblems.end());
      continue;
    }
    lastWritten_.erase(result.key);  // The write may have been made all the same.
    if (failed_.retryLater(result.key, now.steady) == 1)
      log::warning("writing the status of {}: {}", sent.policy, result.message());
  }
  return next;
}

}  // namespace allot
