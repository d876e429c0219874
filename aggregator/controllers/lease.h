#pragma once

#include <atomic>
#include <thread>

#include "shared/kube/client.h"

namespace allot {

/// This replica's bid for a Kubernetes Lease, kept up on a thread of its own. Thread-safe.
///
/// No wall clocks are compared. A holder acts for 6 seconds from when it sent its last renewal, and another takes over
/// once it has seen no renewal for 10.
class Lease {
 public:
  /// While it holds the Lease, `placing` says whether gated pods are seen to, for the other replicas' webhooks.
  Lease(std::shared_ptr<kube::Cluster> cluster, std::string ns, std::string name, std::function<bool()> placing);
  /// Hands the Lease on. Whatever acts under it must have ended.
  ~Lease();

  /// A number for each unbroken time of holding it, and 0 while it isn't held.
  uint64_t term() const;
  /// Whether the holder, whoever that is, has lately said that it places pods.
  bool holderPlaces() const;

 private:
  using Clock = std::chrono::steady_clock;
  struct Record {
    std::string version, holder, acquired, renewed;
    Duration duration{};
    int64_t transitions = 0;
    bool placing = false;
    ByName<std::string> labels, annotations;
  };

  void run(const std::stop_token& stop);
  void bid(kube::Client& client);
  /// Reads the Lease into `record_`, which has no version where there is none.
  void look(kube::Client& client);
  void note(const std::string& body);
  /// Writes it with `holder`, unless it has changed since it was read. Returns whether it did.
  bool write(kube::Client& client, const std::string& holder);

  const std::shared_ptr<kube::Cluster> cluster_;
  const std::string ns_, name_, identity_;
  const std::function<bool()> placing_;
  Record record_;
  Clock::time_point changed_;  ///< When the holder or its renewal was last seen to change.
  mutable std::mutex mutex_;   ///< For the three below.
  uint64_t term_ = 0;
  Clock::time_point heldUntil_, placesUntil_;
  std::jthread thread_;
};

}  // namespace allot
