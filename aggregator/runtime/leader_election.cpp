#include "aggregator/runtime/leader_election.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <utility>

#include "shared/base/log.h"

namespace allot::runtime {
namespace {

constexpr Duration kLeaseDuration = 10s;
constexpr Duration kRenewDeadline = 6s;
constexpr Duration kRetryPeriod = 1s;
/// Pods are still gated while the next holder takes over.
constexpr Duration kGateThroughTakeoverFor = 15s;
/// Longer than a watch's longest backoff, so that a watch has had its chance to recover from an outage.
constexpr Duration kTolerateFailingWatchesFor = 15s;

constexpr auto kPlacingAnnotation = "allot.dev/placing";
/// These two hold an identity, so a mark that an earlier holder left behind means nothing.
constexpr auto kCannotWatchAnnotation = "allot.dev/cannot-watch";
constexpr auto kNotifiedAnnotation = "allot.dev/notified-until";
constexpr auto kSuccessorAnnotation = "allot.dev/successor";

}  // namespace

std::string makeHolderIdentity() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return fmt::format("{}_{}", host.data(), randomId());
}

LeaderElection::LeaderElection(Options options, const Clock& clock)
    : options_(std::move(options)), clock_(clock), lease_{.ns = options_.ns, .name = options_.name} {
  log::info("bidding for the Lease {}/{} as {}", options_.ns, options_.name, options_.identity);
}

uint64_t LeaderElection::term() const {
  const std::lock_guard lock(mutex_);
  return clock_.now().steady < leadsUntil_ ? term_ : 0;
}

bool LeaderElection::holderPlacesPods() const {
  const std::lock_guard lock(mutex_);
  return clock_.now().steady < holderPlacesUntil_;
}

std::optional<Time> LeaderElection::holderNotifiedUntil() const {
  const std::lock_guard lock(mutex_);
  return holderNotifiedUntil_;
}

Reconciled LeaderElection::reconcile(const Snapshot& snapshot, Instant now) {
  canWatch_ = options_.canWatch(snapshot);
  if (canWatch_) {
    watchesFailingSince_.reset();
  } else if (!watchesFailingSince_) {
    watchesFailingSince_ = now.steady;
  }
  return {.sequences = {{.run = [this](const Apply& apply) { bid(apply); }}}};
}

Reconciled LeaderElection::handleResults(const std::vector<Result>& results, Instant /*now*/) {
  const Result& result = results.front();
  // While the API server is away every replica's watches fail, so that time is not held against this one.
  if (!result.ok()) watchesFailingSince_.reset();
  if (!result.ok() && result.message() != lastLogged_)
    log::warning("the Lease {}/{}: {}", options_.ns, options_.name, result.message());
  lastLogged_ = result.message();
  return {.requeueAfter = kRetryPeriod};
}

Reconciled LeaderElection::finish(Instant /*now*/) {
  if (std::exchange(finished_, true) || !isHolder()) return {};
  endTerm();
  const auto handOver = [this](const Apply& apply) {
    read(apply);  // A renewal whose answer was lost may have been made.
    if (isHolder()) release(apply);
  };
  return {.sequences = {{.run = handOver}}};
}

void LeaderElection::bid(const Apply& apply) {
  // A holder knows the Lease's version, so it usually renews without reading.
  if (isHolder() && !shouldStepDown() && acquireOrRenew(apply)) return;
  read(apply);
  if (shouldStepDown()) return stepDown(apply);

  const SteadyTime now = clock_.now().steady;
  // A Lease that was deleted under its holder is waited out like any other.
  const bool expired = now - renewed_ >= std::max(lease_.duration, kLeaseDuration);
  const bool free = lease_.holder.empty() || expired;
  if (isHolder() || (free && now >= bidAfter_)) {
    acquireOrRenew(apply);
  } else {
    offerToSucceed(apply);
  }
}

bool LeaderElection::shouldStepDown() const {
  return isHolder() && !canWatch_ && !annotation(kSuccessorAnnotation).empty();
}

/// It takes two rounds. The first ends the term, so that the controllers have stopped before the successor starts.
void LeaderElection::stepDown(const Apply& apply) {
  if (term() != 0) {
    log::warning("stepping down: this replica can't watch the cluster, and {} can", annotation(kSuccessorAnnotation));
    return endTerm();
  }
  bidAfter_ = clock_.now().steady + kRenewDeadline;
  release(apply);
}

void LeaderElection::offerToSucceed(const Apply& apply) {
  const bool holderCannotWatch = !lease_.holder.empty() && annotation(kCannotWatchAnnotation) == lease_.holder;
  if (!canWatch_ || !holderCannotWatch || !annotation(kSuccessorAnnotation).empty()) return;
  if (lease_.resourceVersion.empty()) return;
  Lease wanted = lease_;
  wanted.annotations[kSuccessorAnnotation] = options_.identity;
  write(apply, wanted);
}

bool LeaderElection::acquireOrRenew(const Apply& apply) {
  const Instant sent = clock_.now();
  Lease wanted = lease_;
  wanted.holder = options_.identity;
  wanted.duration = kLeaseDuration;
  wanted.renewTime = formatMicroTime(sent.wall);
  wanted.annotations.erase(kSuccessorAnnotation);
  wanted.annotations.erase(kCannotWatchAnnotation);
  if (!isHolder() || wanted.acquireTime.empty()) wanted.acquireTime = wanted.renewTime;
  if (!isHolder() && !lease_.resourceVersion.empty()) ++wanted.transitions;
  // At a takeover this mark stays as it is, so that the webhooks go on gating.
  if (isHolder()) wanted.annotations[kPlacingAnnotation] = options_.placesPods() ? "true" : "false";
  const Time notified = options_.notifiedUntil ? options_.notifiedUntil() : Time();
  if (isHolder() && notified > Time()) wanted.annotations[kNotifiedAnnotation] = formatTime(notified);
  if (watchesFailingSince_ && sent.steady - *watchesFailingSince_ >= kTolerateFailingWatchesFor)
    wanted.annotations[kCannotWatchAnnotation] = options_.identity;
  if (!write(apply, wanted)) return false;

  const std::lock_guard lock(mutex_);
  if (clock_.now().steady >= leadsUntil_) ++term_;
  leadsUntil_ = sent.steady + kRenewDeadline;
  return true;
}

bool LeaderElection::release(const Apply& apply) {
  Lease wanted = lease_;
  wanted.holder.clear();
  wanted.renewTime = formatMicroTime(clock_.now().wall);
  if (!write(apply, wanted)) return false;
  log::info("gave up the Lease {}/{}", options_.ns, options_.name);
  return true;
}

bool LeaderElection::write(const Apply& apply, const Lease& wanted) {
  const Result result = apply(writeLease(wanted));
  const bool deleted = result.outcome == Outcome::NotFound && !wanted.resourceVersion.empty();
  if (result.outcome == Outcome::Conflict || deleted) return false;
  observe(parseLease(result.value()));
  return true;
}

void LeaderElection::read(const Apply& apply) {
  const Result result = apply(readLease(lease_));
  if (result.outcome == Outcome::NotFound) {
    lease_.resourceVersion.clear();
  } else {
    observe(parseLease(result.value()));
  }
}

void LeaderElection::observe(Lease seen) {
  if (seen.holder != lease_.holder || seen.renewTime != lease_.renewTime) renewed_ = clock_.now().steady;
  lease_ = std::move(seen);
  if (!isHolder()) endTerm();
  const bool placing = annotation(kPlacingAnnotation) == "true";
  const std::lock_guard lock(mutex_);
  holderNotifiedUntil_ = parseTime(annotation(kNotifiedAnnotation));
  holderPlacesUntil_ = placing ? renewed_ + kGateThroughTakeoverFor : SteadyTime();
}

void LeaderElection::endTerm() {
  const std::lock_guard lock(mutex_);
  leadsUntil_ = {};
}

std::string LeaderElection::annotation(const std::string& name) const {
  const std::string* value = lookup(lease_.annotations, name);
  return value == nullptr ? "" : *value;
}

}  // namespace allot::runtime
