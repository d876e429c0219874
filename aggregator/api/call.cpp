#include "aggregator/api/call.h"

#include "aggregator/api/service.h"
#include "core/model/notice_codes.h"

namespace allot::api {

void Call::awaitCluster() const { service.caches.awaitListed(3s); }

Snapshot Call::snapshot(std::optional<Time> at) const { return snapshot(at, {}); }

Snapshot Call::snapshot(std::optional<Time> at, const history::UsageScope& wanted) const {
  if (!at) {
    awaitCluster();
    return service.caches.snapshot();
  }
  const auto slot = service.takeSlot();
  const Snapshot present = service.caches.snapshotOfObjects();
  // The moment may be so recent that its specs are still waiting to be stored.
  if (!service.db.full()) {
    service.specs.noteStored(present);
    service.specs.flush();
  }
  return service.past.at(*at, wanted, present);
}

Snapshot Call::snapshotOfNodes(std::optional<Time> at, const history::UsageScope& wanted) const {
  if (at) return snapshot(at, wanted);
  awaitCluster();
  return service.caches.snapshotOfNodes();
}

http::Response Call::answer(const WriteJson& items, Notices notices, const WriteJson& moreMembers) const {
  if (caller.limited) {
    notices = visibleToLimitedCaller(std::move(notices), ns);
    // The usual notice says which watch fails and why. This one says only what follows from that.
    if (!service.caches.snapshotOfObjects().current()) {
      notices.push_back(
          {notice::kOutOfDate, std::nullopt, "the API server can't be watched, so this may be out of date"});
    }
  }
  return http::jsonResponse(answerText(items, notices, moreMembers));
}

}  // namespace allot::api
