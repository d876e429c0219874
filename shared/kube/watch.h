#pragma once

#include "shared/json/value.h"
#include "shared/kube/client.h"

namespace allot::kube {

struct Collection {
  std::string path;  ///< Such as /api/v1/pods.
  std::string fieldSelector;
};

/// Is told of a collection's objects, on the thread that lists or watches. None of its methods may throw.
class Observer {
 public:
  virtual ~Observer() = default;

  /// A list begins, or begins again: forget what `listed` gave since the last `listEnded`.
  virtual void listBegan() = 0;
  virtual void listed(const json::Value& object) = 0;
  /// An object of the list is not even JSON that we can parse.
  virtual void unreadable(std::string_view /*why*/) {}
  /// What was listed now replaces all that came before.
  virtual void listEnded() = 0;
  virtual void changed(const json::Value& object) = 0;
  virtual void deleted(const json::Value& object) = 0;
  /// `failure` is null once the watch works again.
  virtual void health(const Error* failure) = 0;
};

/// Lists in pages, starting over where a page's token expires. Returns the list's resource version.
std::string list(Client& client, const Collection& collection, Observer& observer);

/// Lists, then watches, through every failure, until `stop`.
void watch(const std::shared_ptr<Cluster>& cluster, const Collection& collection, Observer& observer,
           const std::stop_token& stop);

}  // namespace allot::kube
