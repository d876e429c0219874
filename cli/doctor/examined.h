#pragma once

#include <list>

#include "cli/connect/aggregator.h"
#include "core/model/notice.h"
#include "shared/json/value.h"

namespace allot::cli {

/// Parsed answers, by what was asked. Several checks read the same ones.
class Answers {
 public:
  /// Calls `fetch` unless it has the answer. The result lasts as long as this object.
  json::Value get(const std::string& key, const std::function<std::string()>& fetch);

 private:
  std::list<json::Parser> parsers_;
  ByName<json::Value> roots_;
};

/// One aggregator.
class Replica {
 public:
  explicit Replica(std::string ownName) : name(std::move(ownName)) {}

  bool isConnected() const { return connection != nullptr; }
  /// A route's answer. A refusal throws.
  json::Value get(const std::string& target);
  /// The notices with that code among those that stand for the whole aggregator.
  std::vector<json::Value> notices(const NoticeCode& code);
  /// Whether it knows Kubernetes nodes, and not only plain hosts.
  bool servesCluster();

  const std::string name;
  std::unique_ptr<Aggregator> connection;  ///< Null until `checkAggregator` has found a way to it.

 private:
  Answers answers_;
};

/// What the checks look at: a release in a cluster, or an aggregator at a URL.
class Examined {
 public:
  Examined(std::shared_ptr<kube::Cluster> given, Installation found, std::string usersNamespace);
  explicit Examined(std::unique_ptr<Aggregator> aggregator);

  /// The first, or null.
  Replica* connectedReplica();

  // These are only for a cluster.
  kube::Client& apiServer() { return client_.value(); }
  /// An object or a list. A refusal throws.
  json::Value get(const std::string& target);
  /// The release's objects of one kind and component. `prefix` is such as "/apis/apps/v1".
  std::vector<json::Value> objects(std::string_view prefix, std::string_view plural, std::string_view component);
  /// The pod spec in the aggregator's StatefulSet.
  json::Value aggregatorSpec();
  /// Whether one of the aggregator's arguments begins so.
  bool aggregatorHasFlag(std::string_view flag);
  /// A kubectl command for the release's namespace, in backquotes.
  std::string kubectl(std::string_view arguments) const;

  const std::shared_ptr<kube::Cluster> cluster;  ///< Null for an aggregator at a URL.
  const Installation installation;
  const std::string ns;  ///< That of -n, or else the kubeconfig's.
  std::list<Replica> replicas;

 private:
  std::optional<kube::Client> client_;
  Answers answers_;
};

/// Why a pod doesn't run, in Kubernetes' words. It is empty if it does.
std::string whyNotRunning(const json::Value& pod);

}  // namespace allot::cli
