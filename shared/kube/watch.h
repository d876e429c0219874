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

/// Lists and then watches until `stop`. It retries after every failure.
void watch(const std::shared_ptr<Cluster>& cluster, const Collection& collection, Observer& observer,
           const std::stop_token& stop);

}  // namespace allot::kube
