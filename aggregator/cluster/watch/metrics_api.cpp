#include "aggregator/cluster/watch/metrics_api.h"

#include "shared/base/log.h"
#include "shared/json/outline.h"
#include "shared/json/value.h"
#include "shared/model/quantity.h"

namespace allot {
namespace {

Usage readUsage(const json::Value& usage) {
  const auto amount = [&](std::string_view resource) -> std::optional<int64_t> {
    if (!usage[resource]) return std::nullopt;
    return usage[resource].parsed(Quantity::parse).amount(resource).value;
  };
  return {.cpu = unitOf<Millicores>(amount(kCpu)), .memory = unitOf<Bytes>(amount(kMemory))};
}

/// Returns whether the API answered.
bool forEach(kube::Client& client, const std::string& collection, const std::function<void(const json::Value&)>& each) {
  bool answered = false;
  try {
    const std::string body = client.call("GET", "/apis/metrics.k8s.io/v1beta1/" + collection);
    std::string_view text = body;
    json::Parser parser;
    answered = true;
    for (const auto item : json::takeDocument(text).items) {
      try {
        each(parser.parse(item));
      } catch (const Error& error) {
        log::debug("metrics.k8s.io: {}", error.what());
      }
    }
  } catch (const Error& error) {
    log::debug("metrics.k8s.io: {}", error.what());
  }
  return answered;
}

}  // namespace

std::optional<ClusterMetrics> fetchMetrics(kube::Client& client, const std::string& ns) {
  ClusterMetrics metrics{now()};
  const bool hasNodes = ns.empty() && forEach(client, "nodes", [&](const json::Value& node) {
                          metrics.nodes[node["metadata"]["name"].string()] = readUsage(node["usage"]);
                        });
  const bool hasPods =
      forEach(client, ns.empty() ? "pods" : "namespaces/" + http::escape(ns) + "/pods", [&](const json::Value& pod) {
        const std::string key = pod["metadata"]["namespace"].string() + "/" + pod["metadata"]["name"].string();
        for (const auto& container : pod["containers"].items())
          metrics.pods[key][container["name"].string()] = readUsage(container["usage"]);
      });
  return hasNodes || hasPods ? std::optional(std::move(metrics)) : std::nullopt;
}

}  // namespace allot
