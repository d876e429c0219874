#pragma once

#include "cli/session/options.h"
#include "shared/kube/client.h"

// The API behind the dashboard where there is no aggregator. Each result is thread-safe.
namespace allot::cli {

/// Reads the files of `options` once.
http::Handler answerFromFiles(const Options& options);

/// Whether the user may list all nodes and pods. Any failure but a refusal throws.
bool maySeeWholeCluster(const std::shared_ptr<kube::Cluster>& cluster);

/// Watches the cluster, as an aggregator would, and keeps a short history in memory.
http::Handler answerFromCluster(const std::shared_ptr<kube::Cluster>& cluster, const Options& options);

/// For a user who may see only some namespaces. It lists the pods of the one that a request names.
http::Handler answerFromNamespaces(const std::shared_ptr<kube::Cluster>& cluster);

}  // namespace allot::cli
