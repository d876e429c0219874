#include "shared/program/metrics.h"

#include "aggregator/accounting/nodes.h"
#include "aggregator/api/call.h"
#include "aggregator/history/kills.h"

namespace allot::api {
namespace {

using enum Metric::Type;

/// Nothing is labelled by pod, so the number of series goes with the nodes alone.
void addNodes(const Snapshot& snapshot, std::vector<Metric>& metrics) {
  const std::vector<NodeView> nodes = nodesOf(snapshot);
  const std::pair<std::string_view, std::optional<Amount> Figures::*> kFigures[] = {
      {"allocatable", &Figures::allocatable},
      {"requested", &Figures::requested},
      {"limits", &Figures::limits},
      {"used", &Figures::used}};
  for (const auto& [name, figure] : kFigures) {
    Metric metric{fmt::format("allot_node_{}", name), Gauge,
                  fmt::format("A node's {}: CPU in cores, the rest in bytes or pieces.", name)};
    for (const NodeView& node : nodes) {
      for (const auto& [resource, figures] : node.resources) {
        if (const auto amount = figures.*figure)
          metric.samples.push_back(
              {{{"node", node.name}, {"resource", resource}}, *amount / Amount(resource == kCpu ? 1000 : 1)});
      }
    }
    metrics.push_back(std::move(metric));
  }
  Metric up{"allot_agent_up", Gauge, "Whether a node's agent has reported lately."};
  for (const NodeView& node : nodes) {
    if (node.observation != nullptr) up.samples.push_back({{{"node", node.name}}, node.stale ? 0.0 : 1.0});
  }
  metrics.push_back(std::move(up));
}

Metric killCounters(history::Database& db) {
  Metric metric{"allot_oom_kills_total", Counter, "OOM kills, evictions and systemd-oomd kills, told apart by kind."};
  db.transact([&] {
    for (const auto& total : history::killTotals(db)) {
      metric.samples.push_back(
          {{{"node", total.node}, {"namespace", total.ns}, {"kind", total.kind}, {"cause", total.cause}},
           static_cast<double>(total.count)});
    }
  });
  return metric;
}

Metric shortfalls(FindingTracker& tracker) {
  Metric metric{"allot_forecast_pending_pods", Gauge, "Pods of a schedule's firing in the next day that won't fit."};
  for (const auto& episode : tracker.open()) {
    const Finding& it = episode.finding;
    if (it.type != "forecast-shortfall") continue;
    const Labels labels{{"namespace", it.subject.ns},
                        {"name", it.subject.object.substr(it.subject.object.rfind('/') + 1)},
                        {"verdict", std::get<std::string>(it.evidence.at("verdict"))}};
    metric.samples.push_back({labels, *std::get<std::optional<Amount>>(it.evidence.at("pending")) / Amount(1)});
  }
  return metric;
}

Metric openFindings(FindingTracker& tracker) {
  std::map<ByName<std::string>, double> counts;
  for (const auto& episode : tracker.open())
    ++counts[{{"type", episode.finding.type}, {"severity", std::string(nameOf(episode.finding.severity))}}];
  Metric metric{"allot_findings", Gauge, "Open findings."};
  for (const auto& [labels, count] : counts) metric.samples.push_back({labels, count});
  return metric;
}

}  // namespace

http::Response getMetrics(const Call& call) {
  const Snapshot snapshot = call.service.state.snapshot();
  std::vector<Metric> metrics{
      {"allot_source_current", Gauge, "0 while the API server can't be watched.", {{{}, snapshot.current ? 1.0 : 0.0}}},
      {"allot_leader", Gauge, "Whether this replica is the one that acts.", {{{}, call.service.leading ? 1.0 : 0.0}}},
      killCounters(call.service.db),
      openFindings(call.service.findings),
      shortfalls(call.service.findings),
  };
  addNodes(snapshot, metrics);
  return metricsResponse(metrics);
}

}  // namespace allot::api
