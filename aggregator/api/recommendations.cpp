#include <span>

#include "aggregator/api/call.h"
#include "aggregator/store/reader/stored_history.h"
#include "core/history/usage_history.h"
#include "core/sizing/patch.h"

namespace allot::api {
namespace {

constexpr int64_t kUsualLimit = 500;

Duration durationOf(const Call& call, std::string_view name, Duration usual) {
  return call.text(name).empty() ? usual : within(name, [&] { return parseDuration(call.text(name)); });
}

/// The unfinished pods of each workload that has one among those asked for.
ByName<std::vector<const Pod*>> selectWorkloads(const Call& call, const Snapshot& snapshot) {
  const Selector selector = call.selector();
  const std::string ns = call.text("namespace"), node = call.text("node"), workload = call.text("workload");
  ByName<std::vector<const Pod*>> all, wanted;
  for (const PodPtr& pod : ns.empty() ? snapshot.pods() : snapshot.podsIn(ns)) {
    if (!pod->active() || !history::isWorkload(pod->owner.kind, pod->owner.name, workload)) continue;
    const std::string key = fmt::format("{} {} {}", pod->ns, pod->owner.name, pod->owner.kind);
    all[key].push_back(pod.get());
    if ((node.empty() || pod->node == node) && matches(selector, pod->labels)) wanted[key];
  }
  for (auto& [key, pods] : wanted) pods = std::move(all[key]);
  return wanted;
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

}  // namespace

http::Response getRecommendations(const Call& call) {
  const auto turn = call.service.takeTurn();
  const Duration window = durationOf(call, "window", 24h * 7),
                 least = durationOf(call, "minHistory", std::min<Duration>(24h, window / 2));
  if (least > window || window < 1s) refuse("window: must be at least 1s, and no shorter than minHistory");
  const Snapshot snapshot = call.snapshot();
  const auto workloads = selectWorkloads(call, snapshot);
  // Whole days are read from the sums of days.
  const Time from = window > 48h ? floorTo(snapshot.time - window, 24h) : snapshot.time - window;

  std::vector<std::pair<const Pod*, Recommendation>> all;
  auto next = workloads.upper_bound(call.text("continue"));
  call.service.db.read([&](history::Database& db) {
    const history::StoredHistory stored(db);
    history::UsageHistoryReader reader(stored, from, snapshot.time + 1ms);
    for (int64_t left = call.count("limit", 1, 1'000'000).value_or(kUsualLimit); left > 0 && next != workloads.end();
         --left, ++next) {
      for (Recommendation& it : recommend(snapshot, next->second, reader.read(next->second), least))
        all.emplace_back(next->second.front(), std::move(it));
    }
  });
  Amounts freed{{std::string(kCpu), Amount()}, {std::string(kMemory), Amount()}};
  const auto items = [&](json::Writer& out) {
    for (const auto& entry : all) {
      out.object([&] { writeRecommendation(out, *entry.first, entry.second); });
      *lookup(freed, kCpu) += entry.second.cpu.freed.value_or(Amount());
      *lookup(freed, kMemory) += entry.second.memory.freed.value_or(Amount());
    }
  };
  return answer(items, snapshot.notices, [&](json::Writer& out) {
    out.field("freed", freed);
    if (next != workloads.end()) out.field("continue", std::prev(next)->first);
  });
}

}  // namespace allot::api
