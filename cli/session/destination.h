#pragma once

#include "cli/connect/aggregator.h"
#include "cli/session/options.h"

namespace allot::cli {

/// What a command's flags point at. With neither member, that is the files.
struct Destination {
  std::unique_ptr<Aggregator> aggregator;
  std::shared_ptr<kube::Cluster> cluster;
  bool isThisHost = false;  ///< Nothing else was given or found, so `aggregator` is the one that may run here.
};

/// The first of these that is given counts: -f or -k, --server, --kubeconfig or --context, ALLOT_SERVER, the default
/// kubeconfig, and last the aggregator on this host. With --direct, no aggregator counts.
Destination chooseDestination(const Options& options);

/// Whether --kubeconfig or --context is given.
bool namesCluster(const Options& options);
/// Whether --server or ALLOT_SERVER counts.
bool namesAggregator(const Options& options);
/// Whether a token or an authority is given, which only an aggregator at a URL can use.
bool givesCredentials(const Options& options);
/// Whether a cluster's own aggregator may answer. It can't use a scheduler configuration of ours.
bool mayUseInstalledAggregator(const Options& options);

Destination thisHost(const Options& options);

/// Null if the cluster shows no installation. It asks the API server, and not yet the aggregator.
std::unique_ptr<Aggregator> findInstalledAggregator(const std::shared_ptr<kube::Cluster>& cluster);

/// What to tell the user once the cluster has been read directly, because of `failure`.
std::string noteOfFallback(const Error& failure);

}  // namespace allot::cli
