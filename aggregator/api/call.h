#pragma once

#include "aggregator/api/service.h"
#include "core/model/reason.h"
#include "shared/http/url.h"
#include "shared/json/value.h"
#include "shared/json/writer.h"

namespace allot::api {

/// One request, with its parameters. Each getter throws on a bad value, naming the parameter.
struct Call {
  Service& service;
  const http::Request& request;
  http::Query query;
  std::vector<std::string> names;  ///< What stands in the path where the route's has braces.
  Caller caller;

  /// Empty where it is not given.
  std::string text(std::string_view name) const;
  bool flag(std::string_view name) const;
  std::optional<int64_t> count(std::string_view name, int64_t least, int64_t most) const;
  /// The moment that `at` names, or now. An age counts back from it.
  Time present() const;
  std::optional<Time> time(std::string_view name) const;
  /// The end of a range: `until`, and no later than just after `at`.
  std::optional<Time> until() const;
  std::string choice(std::string_view name, const std::vector<std::string>& choices) const;
  Selector selector() const;

  /// Throws while the cluster has yet to be listed: an empty answer would be a wrong one. With `at` it is that
  /// moment's, and has the use of only these `parts` of what the parameters name.
  using Parts = history::Wanted::Parts;
  Snapshot snapshot(Parts parts = Parts::Nothing) const;
  /// The same, but perhaps without the list of all pods.
  Snapshot snapshotOfNodes(Parts parts) const;
  bool isPast() const { return !text("at").empty(); }
};

/// `{"items": [...], "warnings": [...]}`, with whatever members `more` writes.
http::Response answer(const std::function<void(json::Writer&)>& items, const Notices& warnings,
                      const std::function<void(json::Writer&)>& more = {});

/// The members of one entry of `causes`.
void writeCause(json::Writer& out, const Reason& reason);
/// The member `name`: each reason with its code, and the number of nodes that it rules out.
void writeCauses(json::Writer& out, std::string_view name, const Reasons& reasons);

http::Response getNodes(const Call& call);
http::Response getCluster(const Call& call);
http::Response getCgroups(const Call& call);
http::Response getPods(const Call& call);
http::Response getNamespaces(const Call& call);
http::Response getWorkloads(const Call& call);
http::Response getHistory(const Call& call);
http::Response getDiff(const Call& call);
http::Response getUsage(const Call& call);
http::Response getRecommendations(const Call& call);
http::Response getStorage(const Call& call);
http::Response getBackup(const Call& call);
http::Response getOoms(const Call& call);
http::Response streamOoms(const Call& call);
http::Response getFindings(const Call& call);
http::Response getResources(const Call& call);
http::Response postResource(const Call& call);
http::Response deleteResource(const Call& call);
http::Response postPlacements(const Call& call);
http::Response getWhy(const Call& call);
http::Response getPolicies(const Call& call);
http::Response putPolicy(const Call& call);
http::Response deletePolicy(const Call& call);
http::Response getDomains(const Call& call);
http::Response getDomainObjects(const Call& call);
http::Response putDomain(const Call& call);
http::Response deleteDomain(const Call& call);
http::Response postChecks(const Call& call);
http::Response getDecisions(const Call& call);
http::Response postRelease(const Call& call);
http::Response getSchedule(const Call& call);
http::Response getForecast(const Call& call);
http::Response getFirings(const Call& call);
http::Response getScheduleObjects(const Call& call);
http::Response putSchedule(const Call& call);
http::Response deleteSchedule(const Call& call);
http::Response getWhoami(const Call& call);
http::Response postReport(const Call& call);
http::Response getMetrics(const Call& call);

}  // namespace allot::api
