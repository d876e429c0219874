#include "aggregator/runtime/lease.h"

#include "shared/http/url.h"
#include "shared/json/typed.h"
#include "shared/json/value.h"

namespace allot::runtime {

static void to_json(json::Tree& out, const Lease& lease) {
  json::Tree& metadata = out["metadata"];
  metadata["name"] = lease.name;
  metadata["labels"] = lease.labels;
  metadata["annotations"] = lease.annotations;
  json::Tree& spec = out["spec"];
  spec["holderIdentity"] = lease.holder;
  spec["leaseDurationSeconds"] = lease.duration / 1s;
  spec["acquireTime"] = lease.acquireTime;
  spec["renewTime"] = lease.renewTime;
  spec["leaseTransitions"] = lease.transitions;
}

namespace {

constexpr Duration kTimeout = 2s;

std::string collectionOf(const Lease& lease) {
  return fmt::format("/apis/coordination.k8s.io/v1/namespaces/{}/leases", http::escape(lease.ns));
}

std::string pathOf(const Lease& lease) { return collectionOf(lease) + "/" + http::escape(lease.name); }

}  // namespace

Lease parseLease(const std::string& body) {
  json::Parser parser;
  const json::Value root = parser.parse(body);
  const json::Value metadata = root["metadata"];
  const json::Value spec = root["spec"];
  return {.ns = metadata["namespace"].string(),
          .name = metadata["name"].string(),
          .resourceVersion = metadata["resourceVersion"].string(),
          .labels = metadata["labels"].stringMap(),
          .annotations = metadata["annotations"].stringMap(),
          .holder = spec["holderIdentity"].string(),
          .acquireTime = spec["acquireTime"].string(),
          .renewTime = spec["renewTime"].string(),
          .duration = 1s * spec["leaseDurationSeconds"].integer().value_or(0),
          .transitions = spec["leaseTransitions"].integer().value_or(0)};
}

Action readLease(const Lease& lease) { return {.verb = Verb::Get, .path = pathOf(lease), .timeout = kTimeout}; }

Action writeLease(const Lease& lease) {
  const bool exists = !lease.resourceVersion.empty();
  return {.verb = exists ? Verb::Update : Verb::Create,
          .path = exists ? pathOf(lease) : collectionOf(lease),
          .when = {.resourceVersion = lease.resourceVersion},
          .body = json::encode(lease),
          .timeout = kTimeout};
}

std::string formatMicroTime(Time time) {
  const Time second = floorTo(time, 1s);
  std::string text = formatTime(second);
  text.pop_back();  // The "Z".
  return fmt::format("{}.{:03}000Z", text, (time - second).count());
}

}  // namespace allot::runtime
