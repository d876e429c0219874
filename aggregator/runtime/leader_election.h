#pragma once

#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <string>

#include "aggregator/runtime/controller.h"
#include "aggregator/runtime/lease.h"

namespace allot::runtime {

/// Bids for a Lease, and says whether this replica leads.
///
/// No wall clocks are compared. A holder acts for 6 seconds from when it sent its last renewal, and another replica
/// takes over once it has seen no renewal for 10.
///
/// A holder whose watches keep failing says so in the Lease. A replica whose watches work then names itself there as
/// the successor, and only then does the holder step down. So when no replica can watch, the leader stays the same.
class LeaderElection : public Controller {
 public:
  struct Options {
    std::string ns;
    std::string name;
    std::string identity;
    /// Whether this replica releases gated pods promptly. The holder publishes it for the other replicas' webhooks.
    std::function<bool()> placesPods;
    /// Whether the snapshot has all that this replica's controllers need.
    std::function<bool(const Snapshot&)> canWatch;
    /// Up to when this replica has sent its notifications. The holder publishes it, if it is set.
    std::function<Time()> notifiedUntil;
  };

  /// `clock` must outlive it.
  LeaderElection(Options options, const Clock& clock);

  /// A number for each unbroken time of holding the Lease, and 0 while it isn't held. Thread-safe.
  uint64_t term() const;
  /// Whether the holder, whoever that is, has lately said that it places pods. Thread-safe.
  bool holderPlacesPods() const;
  /// Thread-safe.
  std::optional<Time> holderNotifiedUntil() const;

  Reconciled reconcile(const Snapshot& snapshot, Instant now) override;
  Reconciled handleResults(const std::vector<Result>& results, Instant now) override;
  /// Hands the Lease on. Whatever acts under it must have ended.
  Reconciled finish(Instant now) override;

 private:
  void bid(const Apply& apply);
  bool shouldStepDown() const;
  void stepDown(const Apply& apply);
  void offerToSucceed(const Apply& apply);
  /// These three return false where the Lease has changed since it was read.
  bool acquireOrRenew(const Apply& apply);
  bool release(const Apply& apply);
  bool write(const Apply& apply, const Lease& wanted);
  void read(const Apply& apply);
  void observe(Lease seen);
  void endTerm();
  bool isHolder() const { return lease_.holder == options_.identity; }
  std::string annotation(const std::string& name) const;

  const Options options_;
  const Clock& clock_;
  Lease lease_;          ///< As it was last seen.
  SteadyTime renewed_;   ///< When the holder or its renewal was last seen to change.
  SteadyTime bidAfter_;  ///< After stepping down, this replica leaves the Lease to its successor for a while.
  /// Since when the watches have been failing although the Lease could be reached.
  std::optional<SteadyTime> watchesFailingSince_;
  bool canWatch_ = false;
  bool finished_ = false;
  std::string lastLogged_;

  mutable std::mutex mutex_;  ///< For those below.
  uint64_t term_ = 0;
  SteadyTime leadsUntil_;
  SteadyTime holderPlacesUntil_;
  std::optional<Time> holderNotifiedUntil_;
};

/// The host's name and a random part. A restarted process is another holder, since the old one may be slow to die.
std::string makeHolderIdentity();

}  // namespace allot::runtime
