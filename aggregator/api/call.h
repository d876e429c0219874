#pragma once

#include <optional>
#include <string>
#include <vector>

#include "aggregator/api/caller.h"
#include "aggregator/api/messages/answer.h"
#include "shared/base/time.h"
#include "shared/http/message.h"

namespace allot {
struct Snapshot;
namespace history {
struct UsageScope;
}
}  // namespace allot

namespace allot::api {

struct Service;

/// What a handler works with, beside its typed request.
struct Call {
  Service& service;
  const Caller& caller;
  const http::Headers& headers;
  const std::string& body;
  std::string ns;  ///< The namespace that the caller's rights were checked in. It is empty for all namespaces.

  /// Throws while the cluster has yet to be listed, because an empty answer would be a wrong one.
  void awaitCluster() const;
  /// The cluster now, or as it was `at` a past moment. A past snapshot has no usage.
  Snapshot snapshot(std::optional<Time> at = std::nullopt) const;
  /// The same, but a past snapshot has the `wanted` usage, which takes time to read from history.
  Snapshot snapshot(std::optional<Time> at, const history::UsageScope& wanted) const;
  /// The same, but perhaps without the list of all pods, which makes it quicker.
  Snapshot snapshotOfNodes(std::optional<Time> at, const history::UsageScope& wanted) const;
  /// The objects as they are now, once history has them all.
  Snapshot snapshotOfPresentInHistory() const;

  /// An answer whose items are streamed. A limited caller gets only those `notices` whose codes allow it.
  http::Response answer(const WriteJson& items, Notices notices, const WriteJson& moreMembers = {}) const;
  /// An answer of typed messages.
  template <class Item>
  http::Response answer(const std::vector<Item>& items, Notices notices, const WriteJson& moreMembers = {}) const {
    return answer(eachOf(items), std::move(notices), moreMembers);
  }
  /// An answer that may be too long to hold as text. `appendItem` is called for each position below `count`, to append
  /// that item's JSON.
  http::Response longAnswer(size_t count, const std::function<void(size_t, std::string&)>& appendItem, Notices notices,
                            const WriteJson& moreMembers = {}) const;
};

}  // namespace allot::api
