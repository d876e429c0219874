#pragma once

#include "core/admission/applied.h"
#include "core/admission/counted_object.h"
#include "core/admission/quota_key.h"
#include "core/model/reason.h"
#include "core/model/snapshot.h"

namespace allot {

/// The ResourceQuotas of a cluster, and how much of each is used as pods and claims come and go.
///
/// It describes the steady state. A terminating pod doesn't count, because a controller whose pod is refused tries
/// again until that one has gone. Whatever a quota's status has beyond the snapshot's objects does count, so the
/// snapshot must not have had pods taken out: `refund` them instead.
class QuotaUsage {
 public:
  /// `snapshot` and `gaps` must outlive it. It counts a namespace only when it is first asked about it.
  QuotaUsage(const Snapshot& snapshot, Gaps& gaps) : snapshot_(&snapshot), gaps_(&gaps) {}

  /// Why the API server would refuse to create the pod, in its words. Empty where it wouldn't.
  std::optional<Reason> refusal(const Pod& pod) const;
  /// Counts a pod that has been created.
  void charge(const Pod& pod);
  /// Stops counting a pod that has been deleted.
  void refund(const Pod& pod);

  /// As `refusal`, for a PersistentVolumeClaim. A LimitRange may refuse one too.
  std::optional<Reason> refusal(std::string_view ns, const StorageRequest& claim) const;
  void charge(std::string_view ns, const StorageRequest& claim);
  /// Creates or expands the claims among a manifest's objects, which the snapshot has already. Call it before anything
  /// else about claims. Returns a reason for each that is refused, with KIND/NAMESPACE/NAME as its subject.
  std::vector<Reason> applyClaims(const std::vector<AppliedObject>& objects);

  /// Counts an object of another kind, or else says why the API server would refuse it.
  std::optional<Reason> apply(const CountedObject& object);
  /// The same for a manifest's objects. Each reason has KIND/NAMESPACE/NAME as its subject.
  std::vector<Reason> applyAll(std::vector<CountedObject> objects);

 private:
  struct Counter {
    QuotaKey key;
    Amount hard;
    Amount used;
    Amount perhapsUsed;  ///< Beyond `used`, by applied objects that may be of the key's kind.
  };
  /// A quota's counters for one of pods, claims and other objects.
  struct Ledger {
    const ResourceQuota* quota;
    std::vector<Counter> counters;
  };
  using Ledgers = std::vector<Ledger>;

  Ledgers& ofPods(std::string_view ns) const;
  Ledgers& ofClaims(std::string_view ns) const;
  Ledgers& ofObjects(std::string_view ns) const;
  /// Each counter starts with what its quota's status says.
  Ledgers openLedgers(std::string_view ns, bool (*wanted)(const QuotaKey&)) const;

  template <class AmountOf>
  static std::optional<Reason> excess(const Ledger& ledger, AmountOf amountOf);
  static std::optional<Reason> missingValues(const Ledger& ledger, const Pod& pod);
  bool appliesTo(const ResourceQuota& quota, const Pod& pod) const;
  void noteDeviceQuotas(const Pod& pod) const;
  void noteUncounted(const Ledger& ledger, const CountedObject& object) const;
  void chargeUnderOtherPlurals(Ledger& ledger, const CountedObject& object) const;
  void add(const Pod& pod, int sign);

  /// A claim that is created, or that grows from `before`.
  struct ClaimChange {
    std::optional<StorageRequest> before;
    StorageRequest after;

    Amount growthUnder(const QuotaKey& key) const;
  };
  std::vector<StorageRequest> claimsBeforeManifest(std::string_view ns) const;
  std::optional<Reason> refusalOfChange(std::string_view ns, const ClaimChange& change) const;
  void chargeChange(std::string_view ns, const ClaimChange& change);

  const Snapshot* snapshot_;
  Gaps* gaps_;
  mutable ByName<Ledgers> pods_, claims_, objects_;  ///< By namespace.
  ByName<ClaimChange> appliedClaims_;                ///< By NAMESPACE/NAME.
};

/// One key of one quota.
struct QuotaUse {
  std::string quota, key;
  Amount used, hard;
};

/// What is used now of each quota in a namespace, in order of quota and key. A key is left out if Allot can't count it
/// and the quota's status doesn't say.
std::vector<QuotaUse> quotaUsesIn(const Snapshot& snapshot, std::string_view ns, Gaps& gaps);

/// An amount under a quota's key, as the API server prints it: "7500m", "8Gi" or "3".
std::string formatQuotaAmount(std::string_view key, Amount amount);

}  // namespace allot
