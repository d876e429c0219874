#include <set>
#include <span>

#include "aggregator/api/history/routes.h"
#include "aggregator/api/service.h"
#include "aggregator/store/reader/stored_history.h"
#include "core/history/usage_history.h"
#include "core/sizing/patch.h"

namespace allot::api {
namespace {

constexpr int64_t kDefaultWorkloadLimit = 500;

struct RecommendationsRequest : Request {
  using Request::Request;
  Selector selector = given.selector();
  std::string ns = given.text("namespace");
  std::string node = given.text("node");
  std::string workload = given.text("workload");
  Duration window = given.parsed("window", parseDuration).value_or(24h * 7);
  Duration minHistory = given.parsed("minHistory", parseDuration).value_or(std::min<Duration>(24h, window / 2));
  int64_t limit = given.count("limit", 1, 1'000'000).value_or(kDefaultWorkloadLimit);
  std::string after = given.text("continue");  ///< The key of the last workload on the page before.
  std::optional<Time> at = given.at();
};

/// The workloads that have a pod which the request selects, each with all of its active pods.
ByName<std::vector<const Pod*>> selectWorkloads(const RecommendationsRequest& request, const Snapshot& snapshot) {
  ByName<std::vector<const Pod*>> podsByWorkload;
  std::set<std::string> selected;
  for (const PodPtr& pod : request.ns.empty() ? snapshot.pods() : snapshot.podsIn(request.ns)) {
    if (!pod->active() || !history::isWorkload(pod->owner.kind, pod->owner.name, request.workload)) continue;
    const std::string key = fmt::format("{} {} {}", pod->ns, pod->owner.name, pod->owner.kind);
    podsByWorkload[key].push_back(pod.get());
    const bool isOnNode = request.node.empty() || pod->node == request.node;
    if (isOnNode && matches(request.selector, pod->labels)) selected.insert(key);
  }
  std::erase_if(podsByWorkload, [&](const auto& entry) { return !selected.contains(entry.first); });
  return podsByWorkload;
}

void writeSizing(json::Writer& out, std::string_view resource, const Sizing& it) {
  out.key(resource).object([&] {
    out.field("request", it.request);
    out.field("limit", it.limit);
    out.field("recommendedRequest", it.recommendedRequest);
    out.field("recommendedLimit", it.recommendedLimit);
    out.field("p95", it.p95);
    out.field("peak", it.peak);
    out.field("lowerBound", it.lowerBound);
    out.field("freed", it.freed);
  });
}

void writeContainerPatch(json::Writer& out, const ResourcesPatch& patch) {
  const auto cpu = [](Millicores amount) { return fmt::format("{}m", amount.value); };
  const auto memory = [](Bytes amount) { return fmt::format("{}Mi", amount.value >> 20); };
  Labels limits{{"memory", memory(patch.memoryLimit)}};
  if (patch.cpuLimit) limits["cpu"] = cpu(*patch.cpuLimit);
  const Labels requests{{"cpu", cpu(patch.cpuRequest)}, {"memory", memory(patch.memoryRequest)}};
  out.object([&] {
    out.field("name", patch.container);
    out.field("resources", ByName<Labels>{{"limits", limits}, {"requests", requests}});
  });
}

/// Writes a strategic merge patch: one object for each key of `path`, around the list of containers.
void writePatch(json::Writer& out, const ResourcesPatch& patch, std::span<const std::string_view> path) {
  if (path.empty()) return out.array([&] { writeContainerPatch(out, patch); });
  out.object([&] { writePatch(out.key(path.front()), patch, path.subspan(1)); });
}

void writeRecommendation(json::Writer& out, const Pod& pod, const Recommendation& it) {
  out.field("namespace", pod.ns);
  out.field("kind", pod.owner.kind);
  out.field("workload", pod.owner.name);
  out.field("container", it.container);
  out.field("pods", it.pods);
  out.field("state", it.ready ? "ready" : "too-little-data");
  out.field("observedSeconds", inSeconds(it.observed));
  out.key("resources").object([&] {
    writeSizing(out, kCpu, it.cpu);
    writeSizing(out, kMemory, it.memory);
  });
  out.field("notes", it.notes);
  if (const auto patch = patchFor(pod.owner.kind, it)) {
    writePatch(out.key("patch"), *patch, patch->path);
  } else {
    out.key("patch").null();
  }
  if (!it.backTest) return out.key("backTest").null();
  out.key("backTest").object([&] {
    out.field("heldOutSeconds", inSeconds(it.backTest->heldOut));
    out.field("cpuAboveRequest", it.backTest->cpuAboveRequest);
    out.field("memoryAboveRequest", it.backTest->memoryAboveRequest);
    out.field("memoryAboveLimit", it.backTest->memoryAboveLimit);
  });
}

struct RecommendationRow {
  const Pod* pod;  ///< Any one of the workload's.
  Recommendation recommendation;
};

Amounts totalFreed(const std::vector<RecommendationRow>& rows) {
  Amount cpu;
  Amount memory;
  for (const RecommendationRow& row : rows) {
    cpu += row.recommendation.cpu.freed.value_or(Amount());
    memory += row.recommendation.memory.freed.value_or(Amount());
  }
  return {{std::string(kCpu), cpu}, {std::string(kMemory), memory}};
}

http::Response getRecommendations(const Call& call, const RecommendationsRequest& request) {
  if (request.window < 1s || request.window < request.minHistory) {
    refuse("window: must be at least 1s, and no shorter than minHistory");
  }
  const auto slot = call.service.takeSlot();
  const Snapshot snapshot = call.snapshot(request.at);
  const auto workloads = selectWorkloads(request, snapshot);
  Time from = snapshot.time - request.window;
  // A long window starts at midnight, so that it can be read from the daily sums.
  if (request.window > 48h) from = floorTo(from, 24h);

  std::vector<RecommendationRow> rows;
  auto next = workloads.upper_bound(request.after);
  call.service.db.read([&](history::Database& db) {
    const history::StoredHistory stored(db);
    history::UsageHistoryReader reader(stored, from, snapshot.time + 1ms);
    for (int64_t taken = 0; taken < request.limit && next != workloads.end(); ++taken, ++next) {
      const std::vector<const Pod*>& pods = next->second;
      for (Recommendation& recommendation : recommend(snapshot, pods, reader.read(pods), request.minHistory)) {
        rows.push_back({pods.front(), std::move(recommendation)});
      }
    }
  });

  const auto items = [&](json::Writer& out) {
    for (const RecommendationRow& row : rows) {
      out.object([&] { writeRecommendation(out, *row.pod, row.recommendation); });
    }
  };
  return call.answer(items, snapshot.notices, [&](json::Writer& out) {
    out.field("freed", totalFreed(rows));
    if (next != workloads.end()) out.field("continue", std::prev(next)->first);
  });
}

}  // namespace

Routes recommendationRoutes() {
  const LimitedView view{.parameters = "labelSelector namespace node workload window minHistory limit continue at",
                         .needsNamespace = true};
  const Access access{Audience::Readers, {rights::kListPods}, view};
  return {{"GET", "/api/v1/recommendations", handledBy(getRecommendations), access}};
}

}  // namespace allot::api
