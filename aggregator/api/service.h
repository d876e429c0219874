#pragma once

#include "aggregator/controllers/registry.h"
#include "aggregator/recording/tracker.h"
#include "shared/http/message.h"

namespace allot::api {

/// All that the routes answer from: in the aggregator, and in the CLI when it works alone.
struct Service {
  /// Without `path` nothing is kept, and findings open at first sight. `cluster` may be null.
  Service(Origin origin, const std::optional<std::string>& path, std::shared_ptr<kube::Cluster> cluster)
      : state(origin),
        db(path.value_or(":memory:")),
        findings(db, path.has_value()),
        registry(state, db, std::move(cluster), path.has_value()) {}

  State state;
  history::Database db;
  FindingTracker findings;
  Registry registry;
};

/// Any failure comes back as an error response. Thread-safe.
http::Response handle(Service& service, const http::Request& request);

}  // namespace allot::api
