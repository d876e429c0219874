#include "aggregator/api/call.h"

#include "aggregator/api/service.h"
#include "aggregator/recording/deleted_nodes.h"
#include "aggregator/recording/rewind.h"
#include "core/model/notice_codes.h"
#include "shared/base/cancellation.h"
#include "shared/http/long_body.h"

namespace allot::api {
namespace {

Notices noticesForCaller(const Call& call, Notices notices) {
  // The damage may have come to light only after this request had taken its snapshot.
  if (std::optional<Notice> damage = noticeOfDamage(call.service.db)) addOnce(notices, std::move(*damage));
  if (!call.caller.limited) return notices;
  notices = visibleToLimitedCaller(std::move(notices), call.ns);
  // The usual notice says which watch fails and why. This one says only what follows from that.
  if (!call.service.caches.snapshotOfObjects().current())
    notices.push_back(
        {notice::kOutOfDate, std::nullopt, "the API server can't be watched, so this may be out of date"});
  return notices;
}

/// A past moment may be so recent that its specs are still waiting. Returns whether all have been stored.
bool storeWaitingSpecs(Service& service, const Snapshot& present) {
  if (service.db.full() || service.db.damage()) return false;
  const CancellationScope neverCancelled{std::stop_token()};  // This is a write.
  service.specs.noteStored(present);
  service.specs.flush();
  return true;
}

}  // namespace

void Call::awaitCluster() const { service.caches.awaitListed(3s); }

Snapshot Call::snapshot(std::optional<Time> at) const { return snapshot(at, {}); }

Snapshot Call::snapshot(std::optional<Time> at, const history::UsageScope& wanted) const {
  if (!at) {
    awaitCluster();
    return service.caches.snapshot();
  }
  const auto slot = service.takeSlot();
  return service.past.at(*at, wanted, snapshotOfPresentInHistory());
}

Snapshot Call::snapshotOfPresentInHistory() const {
  Snapshot present = service.caches.snapshotOfObjects();
  storeWaitingSpecs(service, present);
  return present;
}

Snapshot Call::snapshotOfNodes(std::optional<Time> at, const history::UsageScope& wanted) const {
  if (!at) {
    awaitCluster();
    return service.caches.snapshotOfNodes();
  }
  const auto slot = service.takeSlot();
  const Snapshot present = service.caches.snapshotOfNodes();
  std::optional<Snapshot> past;
  if (wanted.ns.empty() && storeWaitingSpecs(service, present)) {
    service.db.read([&](history::Database& db) {
      checkRecorded(db, *at);
      past = rewindNodes(db, present, *at);
      if (!past) return;
      addGaps(db, *at, *at, past->notices);
      history::readUseAt(db, wanted, *past);
      dropDeletedNodes(db, *past);
    });
  }
  return past ? std::move(*past) : snapshot(at, wanted);
}

http::Response Call::answer(const WriteJson& items, Notices notices, const WriteJson& moreMembers) const {
  return http::jsonResponse(answerText(items, noticesForCaller(*this, std::move(notices)), moreMembers));
}

http::Response Call::longAnswer(size_t count, const std::function<void(size_t, std::string&)>& appendItem,
                                Notices notices, const WriteJson& moreMembers) const {
  http::Response response = http::jsonResponse(std::string(kTextBeforeItems));
  for (size_t position = 0; position < count; ++position) {
    if (position > 0) response.body += ',';
    appendItem(position, response.body);
    if (response.body.size() < http::kFrameLength) continue;
    throwIfCancelled();
    http::packIfLong(response);
    response.body.reserve(2 * http::kFrameLength);
  }
  response.body += textAfterItems(noticesForCaller(*this, std::move(notices)), moreMembers);
  return response;
}

}  // namespace allot::api
