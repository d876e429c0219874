#pragma once

#include <string>

#include "aggregator/cluster/cache/caches.h"
#include "aggregator/cluster/files/documents.h"

// The flag --scheduler-config, which names the file that kube-scheduler itself is started with.
namespace allot {

/// Throws unless the documents are one KubeSchedulerConfiguration.
ObjectPtr onlySchedulerConfigIn(const Documents& documents);

/// Puts the file's configuration into every later snapshot, where it wins over one among other files. With an empty
/// `path`, it only tells `specs` that there is none any more.
void loadSchedulerConfig(const std::string& path, Caches& caches, SpecSink* specs = nullptr);

}  // namespace allot
