#pragma once

#include "shared/json/value.h"
#include "shared/kube/client.h"

namespace allot::kube {

struct Collection {
  std::string path;  ///< Such as /api/v1/pods.
  std::string fieldSelector;
};

/// Receives a collection's objects, on the thread that lists or watches. None of its methods may throw.
class Observer {
 public:
  virtual ~Observer() = default;

  /// A list begins. If an earlier list never ended, drop the objects that it gave to `listed`.
  virtual void listBegan() = 0;
  virtual void listed(const json::Value& object) = 0;
  /// An object in the list could not be parsed.
  virtual void unreadable(std::string_view /*why*/) {}
  /// The objects that were listed since `listBegan` now replace all earlier ones.
  virtual void listEnded() = 0;
  virtual void changed(const json::Value& object) = 0;
  virtual void deleted(const json::Value& object) = 0;
  /// `failure` is null once the watch works again.
  virtual void health(const Error* failure) = 0;
};

/// Lists in pages, starting over where a page's token expires. Returns the list's resource version.
std::string list(Client& client, const Collection& collection, Observer& observer);

/// Watches are short, because their end is the only sign of life that the server promises.
struct WatchTiming {
  /// Each watch has a length of its own, so that the watchers of a cluster don't renew together.
  std::chrono::seconds shortest = 30s;
  std::chrono::seconds longest = 40s;
  /// A watch that is silent for this much longer than it was to last has lost its connection.
  Duration grace = 10s;
};

/// Lists and then watches until `stop`. It retries after every failure. A watch that is cut is resumed at once, and
/// is no failure. After a failure, only a watch that has worked restores the health, or a new list.
void watch(const std::shared_ptr<Cluster>& cluster, const Collection& collection, Observer& observer,
           const std::stop_token& stop, const WatchTiming& timing = {});

}  // namespace allot::kube
