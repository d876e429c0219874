#include "aggregator/runtime/executor.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>

#include "aggregator/runtime/cluster_client.h"
#include "aggregator/runtime/event_recorder.h"
#include "shared/base/log.h"
#include "shared/json/typed.h"
#include "shared/json/value.h"

namespace allot::runtime {
namespace {

constexpr Duration kKeepReviewFor = 10s;

struct SelfSubjectAccessReview {
  Permission permission;
};

void to_json(json::Tree& out, const SelfSubjectAccessReview& review) {
  out["apiVersion"] = "authorization.k8s.io/v1";
  out["kind"] = "SelfSubjectAccessReview";
  json::Tree& attributes = out["spec"]["resourceAttributes"];
  attributes["verb"] = review.permission.verb;
  attributes["group"] = review.permission.group;
  attributes["resource"] = review.permission.resource;
  attributes["namespace"] = review.permission.ns;
}

Result send(ClusterClient& client, const Action& action) {
  try {
    return classify(action, client.send(requestFor(action), action.timeout));
  } catch (const Error& error) {
    return {.key = action.key, .outcome = Outcome::Unknown, .error = error};
  }
}

/// Calls `work` for each number below `count` on up to `concurrency` threads, of which the caller's is one.
void forEachConcurrently(size_t count, size_t concurrency, const std::function<void(size_t)>& work) {
  std::atomic<size_t> next = 0;
  const auto takeTurns = [&] {
    for (size_t i = next++; i < count; i = next++) work(i);
  };
  std::vector<std::jthread> helpers;
  for (size_t started = 1; started < std::min(count, concurrency); ++started) helpers.emplace_back(takeTurns);
  takeTurns();
}

}  // namespace

Reconciled Executor::complete(Controller& controller, Reconciled work) {
  while (true) {
    const std::vector<Result> results = execute(work);
    if (!work.hasWork()) return work;
    work = controller.handleResults(results, options_.clock->now());
  }
}

std::vector<Result> Executor::execute(const Reconciled& work) {
  JournalEntries before = work.records;
  for (const Action& action : work.actions) {
    if (action.decision) before.decisions.push_back(*action.decision);
  }
  store(before);
  for (const Event& event : work.events) emit(event);

  const size_t actions = work.actions.size();
  std::vector<Result> results(actions + work.sequences.size());
  forEachConcurrently(results.size(), options_.concurrency, [&](size_t i) {
    results[i] = i < actions ? apply(work.actions[i]) : run(work.sequences[i - actions]);
  });

  JournalEntries after;
  for (size_t i = 0; i < actions; ++i) {
    const Action& action = work.actions[i];
    const bool mayHaveBeenMade = results[i].ok() || results[i].outcome == Outcome::Unknown;
    if (action.decision && !mayHaveBeenMade) after.withdrawnDecisions.push_back(*action.decision);
  }
  store(after);
  return results;
}

Result Executor::apply(const Action& action) {
  if (options_.inTerm && !options_.inTerm()) {
    return {.key = action.key,
            .outcome = Outcome::NotSent,
            .error = Error(Fault::Unreachable, "this replica no longer leads")};
  }
  Result result = send(*options_.client, action);
  const bool forbidden = result.error && result.error->fault() == Fault::Forbidden;
  if (forbidden && action.needs && !result.hasCauses && !rbacAllows(*action.needs)) result.outcome = Outcome::Denied;
  if (result.ok() && action.eventOnSuccess) emit(*action.eventOnSuccess);
  return result;
}

Result Executor::run(const Sequence& sequence) {
  try {
    sequence.run([this](const Action& action) { return apply(action); });
    return {.key = sequence.key};
  } catch (const Error& error) {
    const Outcome outcome = error.fault() == Fault::NotFound ? Outcome::NotFound : Outcome::Unknown;
    return {.key = sequence.key, .outcome = outcome, .error = error};
  } catch (const std::exception& error) {
    return {.key = sequence.key, .outcome = Outcome::Unknown, .error = Error(Fault::Internal, error.what())};
  }
}

/// RBAC and an admission webhook can give the very same 403, so we ask the authorizer. Every account may do that.
bool Executor::rbacAllows(const Permission& permission) {
  const std::lock_guard lock(reviewsMutex_);
  const SteadyTime now = options_.clock->now().steady;
  std::erase_if(reviews_, [&](const auto& entry) { return entry.second.expires <= now; });
  if (const Review* known = lookup(reviews_, permission)) return known->allowed;

  const Result answer = send(*options_.client, {.verb = Verb::Create,
                                                .path = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews",
                                                .body = json::encode(SelfSubjectAccessReview{permission}),
                                                .timeout = 2s});
  bool allowed = false;
  try {
    json::Parser parser;
    allowed = parser.parse(answer.value())["status"]["allowed"].boolean();
  } catch (const Error& error) {
    // Taking it for a lack of rights is the safe mistake: Allot then stops gating pods.
    log::debug("reviewing our own rights: {}", error.what());
  }
  reviews_[permission] = {.allowed = allowed, .expires = options_.clock->now().steady + kKeepReviewFor};
  return allowed;
}

/// Controllers go on when history can't be written, as on a full disk.
void Executor::store(const JournalEntries& entries) const {
  if (entries.empty() || options_.journal == nullptr) return;
  try {
    options_.journal->write(entries);
  } catch (const Error& error) {
    log::warning("storing decisions and firings: {}", error.what());
  }
}

void Executor::emit(const Event& event) const {
  if (options_.events != nullptr) options_.events->emit(event);
}

}  // namespace allot::runtime
