#include "shared/program/metrics.h"

#include "aggregator/api/service.h"
#include "aggregator/api/views/routes.h"
#include "aggregator/store/records/kills.h"
#include "aggregator/store/records/messages.h"
#include "aggregator/store/series/outbox.h"
#include "core/accounting/nodes.h"
#include "core/cost/present.h"

namespace allot::api {
namespace {

using enum Metric::Type;

/// Prometheus has CPU in cores.
double inBaseUnit(std::string_view resource, Amount amount) { return amount / Amount(resource == kCpu ? 1000 : 1); }

/// Nothing is labelled by pod, so the number of series grows only with the number of nodes.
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
          metric.samples.push_back({{{"node", node.name}, {"resource", resource}}, inBaseUnit(resource, *amount)});
      }
    }
    metrics.push_back(std::move(metric));
  }
  Metric up{"allot_agent_up", Gauge, "Whether a node's agent has reported lately."};
  for (const NodeView& node : nodes) {
    if (node.observation != nullptr) up.samples.push_back({{{"node", node.name}}, node.stale ? 0.0 : 1.0});
  }
  metrics.push_back(std::move(up));
  Metric hosts{"allot_plain_host", Gauge, "1 for each host that is no Kubernetes node, and so is no room for pods."};
  for (const NodeView& node : nodes) {
    if (node.isPlainHost()) hosts.samples.push_back({{{"node", node.name}}, 1.0});
  }
  metrics.push_back(std::move(hosts));
}

void addNamespaces(const Snapshot& snapshot, std::vector<Metric>& metrics) {
  std::vector<const Pod*> pods;
  pods.reserve(snapshot.pods().size());
  for (const PodPtr& pod : snapshot.pods()) pods.push_back(pod.get());
  Metric requested{"allot_namespace_requested", Gauge,
                   "What a namespace's pods request: CPU in cores, memory in bytes."},
      used{"allot_namespace_used", Gauge, "What a namespace's pods use: CPU in cores, memory in bytes."},
      pending{"allot_namespace_pending_pods", Gauge, "A namespace's pods that are on no node."};
  for (const PodGroup& group : byNamespace(snapshot, pods)) {
    pending.samples.push_back({{{"namespace", group.ns}}, static_cast<double>(group.pending)});
    for (const auto resource : {kCpu, kMemory}) {
      const Figures& figures = *lookup(group.resources, resource);
      const Labels labels{{"namespace", group.ns}, {"resource", std::string(resource)}};
      if (figures.requested) requested.samples.push_back({labels, inBaseUnit(resource, *figures.requested)});
      if (figures.used) used.samples.push_back({labels, inBaseUnit(resource, *figures.used)});
    }
  }
  metrics.insert(metrics.end(), {std::move(requested), std::move(used), std::move(pending)});
}

void addCost(const Snapshot& snapshot, std::vector<Metric>& metrics) {
  Gaps unused;
  const Prices prices = pricesOf(snapshot, unused);
  if (prices.empty()) return;
  const std::string currency(prices.currency());
  Metric ofNodes{"allot_node_price_per_hour", Gauge, "A node's price."};
  for (const auto& [name, node] : snapshot.nodes()) {
    if (const std::optional<NodePrice> price = prices.of(*node))
      ofNodes.samples.push_back({{{"node", name}, {"currency", currency}}, price->perHour.approximately()});
  }
  const CostReport report = costPerHour(snapshot, prices, {});
  Metric ofNamespaces{"allot_namespace_cost_per_hour", Gauge, "What a namespace's pods cost."};
  Metric idle{"allot_idle_cost_per_hour", Gauge, "What is left of the nodes' price."};
  for (const CostItem& item : report.items) {
    Labels labels{{"currency", currency}};
    if (item.values.front()) labels["namespace"] = *item.values.front();
    (item.kind == CostItem::Kind::Idle ? idle : ofNamespaces).samples.push_back({labels, item.cost.approximately()});
  }
  Metric unpriced{"allot_unpriced_nodes", Gauge, "Nodes that have no price, and so are in no cost."};
  unpriced.samples.push_back({{}, static_cast<double>(report.unpricedNodes.size())});
  metrics.insert(metrics.end(), {std::move(ofNodes), std::move(ofNamespaces), std::move(idle), std::move(unpriced)});
}

void addHistory(Service& service, std::vector<Metric>& metrics) {
  const auto add = [&](const char* name, Metric::Type type, const char* help, int64_t value) {
    metrics.push_back({name, type, help, {{{}, static_cast<double>(value)}}});
  };
  add("allot_reports_total", Counter, "Reports stored since the start.", service.archive.reports());
  add("allot_history_disk_full", Gauge, "1 while history can't be stored for lack of room.", service.db.full() ? 1 : 0);
  add("allot_history_damaged", Gauge, "1 once damage to the history file has been met.", service.db.damage() ? 1 : 0);
  add("allot_clock_jumped", Gauge, "1 while a jump of the aggregator's clock is not believed.",
      service.clock.read().looksWrong() ? 1 : 0);
  service.db.read([&](history::Database& db) {
    add("allot_history_size_bytes", Gauge, "The size of the history file.", db.sizeWithin().file.value);
    if (!service.remote.write) return;
    add("allot_remote_write_queued_reports", Gauge, "Reports that wait for the remote store.",
        history::queueLength(db));
    add("allot_remote_write_abandoned_reports_total", Counter,
        "Reports that waited too long, or for which there was no room.",
        history::readCounter(db, history::Counter::AbandonedFrames));
    add("allot_remote_write_refused_samples_total", Counter,
        "Samples in requests that the remote store refused for good.",
        history::readCounter(db, history::Counter::RefusedSamples));
  });
}

Metric killCounters(history::Database& db) {
  Metric metric{"allot_oom_kills_total", Counter, "OOM kills, evictions and systemd-oomd kills, told apart by kind."};
  db.read([&](history::Database& reader) {
    for (const auto& total : history::killTotals(reader)) {
      metric.samples.push_back(
          {{{"node", total.node}, {"namespace", total.ns}, {"kind", total.kind}, {"cause", total.cause}},
           static_cast<double>(total.count)});
    }
  });
  return metric;
}

bool isUnaccepted(const history::Episode& episode) { return !episode.accepted; }

Metric waitingMessages(history::Database& db) {
  Metric metric{"allot_notifications_waiting", Gauge, "Messages that are due, and that their receiver has not taken."};
  db.read([&](history::Database& reader) {
    metric.samples.push_back({{}, static_cast<double>(history::countWaitingMessages(reader, now()))});
  });
  return metric;
}

Metric shortfalls(FindingTracker& tracker) {
  Metric metric{"allot_forecast_pending_pods", Gauge, "Pods of a schedule's firing in the next day that won't fit."};
  for (const auto& episode : tracker.open(isUnaccepted)) {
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
  for (const auto& episode : tracker.open(isUnaccepted))
    ++counts[{{"type", episode.finding.type}, {"severity", std::string(nameOf(episode.finding.severity))}}];
  Metric metric{"allot_findings", Gauge, "Open findings that nobody has accepted."};
  for (const auto& [labels, count] : counts) metric.samples.push_back({labels, count});
  return metric;
}

http::Response getMetrics(const Call& call) {
  const Snapshot snapshot = call.service.caches.snapshot();
  std::vector<Metric> metrics{
      {"allot_source_current",
       Gauge,
       "0 while the API server can't be watched.",
       {{{}, snapshot.current() ? 1.0 : 0.0}}},
      {"allot_leader", Gauge, "Whether this replica is the one that acts.", {{{}, call.service.leading ? 1.0 : 0.0}}},
      killCounters(call.service.db),
      openFindings(call.service.findings),
      shortfalls(call.service.findings),
      waitingMessages(call.service.db),
  };
  addNodes(snapshot, metrics);
  addNamespaces(snapshot, metrics);
  addCost(snapshot, metrics);
  addHistory(call.service, metrics);
  return metricsResponse(metrics);
}

}  // namespace

Routes metricRoutes() { return {{"GET", "/metrics", handledBy(getMetrics), {.audience = Audience::Readers}}}; }

}  // namespace allot::api
