#pragma once

#include <string>

#include "aggregator/api/route.h"
#include "aggregator/cluster/kinds/kinds.h"
#include "core/model/snapshot.h"

// What the routes of policies, domains and schedules share.
namespace allot::api {

/// A request for the one object that its path names.
struct ObjectRequest : Request {
  using Request::Request;
  std::string ns = given.inPath("namespace");  ///< It is empty for a kind that is not namespaced.
  std::string name = given.inPath("name");
};

/// A request for the objects of one namespace, or of all.
struct ObjectListRequest : Request {
  using Request::Request;
  std::string ns = given.text("namespace");
  std::optional<Time> at = given.at();
};

/// Whether `meta` has this namespace and this name. An empty one matches all.
bool isNamed(const Meta& meta, std::string_view ns, std::string_view name);

/// Validates the object in the call's body, and stores it.
void putObject(const Call& call, const ObjectRequest& request, const ApiResource& kind);
http::Response deleteObject(const Call& call, const ObjectRequest& request, const ApiResource& kind);

/// For an administrator, or for a Kubernetes user with these rights to the object, whatever else they may see.
Access forObjectWriters(Rights rights);

/// The snapshot's notices, and one for each object of `kind` that can't be used.
Notices noticesAbout(const Snapshot& snapshot, const ApiResource& kind);

}  // namespace allot::api
