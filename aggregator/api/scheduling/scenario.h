#pragma once

#include <string>

#include "aggregator/api/parameters.h"
#include "core/placement/what_if.h"

namespace allot::api {

struct PlacementsRequest : Request {
  using Request::Request;
  std::string ns = given.text("namespace");  ///< For manifests that name none, and for `workload`.
  std::string workload = given.text("workload");
  std::optional<int64_t> replicas = given.count("replicas", 0, kMaxPlaced);
  std::string strategy = given.choice("strategy", {"least-requested", "most-requested"});
  bool max = given.flag("max");
  bool explain = given.flag("explain");
  std::string drain = given.text("drain");
  std::string like = given.text("like");
  std::optional<int64_t> addNodes = given.count("addNodes", 0, kMaxAddedNodes);
  std::optional<Time> at = given.at();
};

/// The what-if that `request` and the manifests in `body` describe. What is odd about them is added to `notices`.
Scenario readScenario(const PlacementsRequest& request, std::string body, const Snapshot& snapshot, Notices& notices);

}  // namespace allot::api
