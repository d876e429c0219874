#pragma once

#include "aggregator/api/parameters.h"
#include "core/history/points.h"

namespace allot::api {

/// About one subject, over a range that is by default the last hour.
struct SubjectRequest : Request {
  using Request::Request;
  std::string node = given.text("node");
  std::string ns = given.text("namespace");
  std::string workload = given.text("workload");
  std::string pod = given.text("pod");  ///< NAME or NAMESPACE/NAME
  std::string container = given.text("container");
  std::string cgroup = given.text("cgroup");
  std::optional<Time> from = given.time("from");
  std::optional<Time> until = given.until();
  std::optional<Time> at = given.at();
};

history::Question questionOf(const SubjectRequest& request);

}  // namespace allot::api
