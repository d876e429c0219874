#pragma once

#include <string>

#include "aggregator/api/call.h"
#include "aggregator/api/parameters.h"
#include "core/placement/what_if/what_if.h"

namespace allot::api {

struct PlacementsRequest : Request {
  using Request::Request;
  std::string ns = given.text("namespace");  ///< For manifests that name none, and for `workload`.
  std::vector<std::string> workloads = given.texts("workload");
  std::optional<int64_t> replicas = given.count("replicas", 0, kMaxPlaced);
  std::string strategy = given.choice("strategy", {"least-requested", "most-requested"});
  bool max = given.flag("max");
  bool explain = given.flag("explain");
  bool hpaMax = given.flag("hpaMax");
  std::vector<std::string> drain = given.texts("drain");
  std::vector<std::string> like = given.texts("like");
  std::optional<int64_t> addNodes = given.count("addNodes", 0, kMaxAddedNodes);
  std::optional<Time> at = given.at();
};

/// The what-if that `request` and the call's manifests describe. What is odd about them is added to `notices`.
Scenario readScenario(const PlacementsRequest& request, const Call& call, const Snapshot& snapshot, Notices& notices,
                      Gaps& gaps);

}  // namespace allot::api
