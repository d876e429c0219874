#include "cli/setup/cleanup.h"

#include <algorithm>
#include <thread>

#include "aggregator/cluster/decode/decode.h"
#include "aggregator/cluster/watch/cluster.h"
#include "aggregator/controllers/apply.h"
#include "aggregator/controllers/placement/lift_gates.h"
#include "aggregator/controllers/sizing/patches.h"
#include "cli/setup/webhooks.h"
#include "core/model/notice_codes.h"
#include "core/sizing/live/steps.h"
#include "core/sizing/resized.h"
#include "shared/json/value.h"
#include "shared/json/writer.h"

namespace allot::cli {
namespace {

/// For the API servers to stop calling a deleted webhook, and for a running agent to put a resource back.
constexpr Duration kPropagationDelay = 2s;
constexpr int kMaxConflicts = 5;

Snapshot listSnapshot(const std::shared_ptr<kube::Cluster>& cluster) {
  Caches caches(Origin::Cluster);
  listCluster(cluster, "", caches, {}, Breadth::Basic);
  return caches.snapshot();
}

/// Why `work` failed; empty where it didn't.
std::string problemOf(const std::function<void()>& work) {
  try {
    work();
    return "";
  } catch (const Error& error) {
    return error.what();
  }
}

void removeWebhooks(kube::Client& client, bool dryRun, std::vector<Trace>& traces) {
  json::Parser parser;
  for (const auto& item : parser.parse(client.call("GET", std::string(kWebhookConfigurations)))["items"].items()) {
    const auto webhooks = item["webhooks"].items();
    if (std::ranges::none_of(webhooks, [](const auto& each) { return each["name"].text() == kWebhookName; })) continue;
    const std::string name = item["metadata"]["name"].string();
    Trace& trace =
        traces.emplace_back(Trace{"webhook", "MutatingWebhookConfiguration/" + name, std::string(kWebhookName)});
    if (webhooks.size() > 1) {
      trace.problem = "it also holds others' webhooks: take this one out by hand";
    } else if (!dryRun) {
      trace.problem = problemOf([&] { deleteObject(client, fmt::format("{}/{}", kWebhookConfigurations, name)); });
    }
  }
}

void removeGates(kube::Client& client, const Snapshot& snapshot, bool dryRun, std::vector<Trace>& traces) {
  const LiftedGates outcome = dryRun ? LiftedGates{} : liftGates(client, snapshot, "");
  for (const PodPtr& pod : snapshot.pods()) {
    if (!pod->gated()) continue;
    Trace& trace = traces.emplace_back(Trace{"gate", "Pod/" + pod->key(), std::string(kSchedulingGateName)});
    const auto failure = std::ranges::find(outcome.failures, pod.get(), &LiftedGates::Failure::pod);
    if (failure != outcome.failures.end()) trace.problem = failure->text();
  }
}

/// The annotation stays until the figures are back, so that another try can finish.
void restoreSize(kube::Client& client, const Pod& listed) {
  for (int attempt = 1;; ++attempt) {
    json::Parser parser;
    const Pod pod = readPod(parser.parse(client.call("GET", kPodResource.path(listed.ns, listed.name))));
    if (!pod.sizing) return;
    const PodSize size = restoredSize(pod);
    const bool isRestored = size == sizeOf(*pod.effective);
    const runtime::Result result =
        runtime::sendNow(client, isRestored ? sizing::recordOnPod(pod, std::nullopt) : sizing::resizePod(pod, size));
    if (result.ok() && isRestored) return;
    if (attempt == 2 * kMaxConflicts && result.ok())
      fail(Fault::Conflict, "something resizes it again: stop the aggregator first");
    if (result.outcome != runtime::Outcome::Conflict || attempt == 2 * kMaxConflicts) result.throwIfFailed();
  }
}

void restoreSizes(kube::Client& client, const Snapshot& snapshot, bool dryRun, std::vector<Trace>& traces) {
  Gaps unused;  // The API server checks what we can't list.
  ResizeRoom room(snapshot, unused);
  for (const PodPtr& pod : snapshot.pods()) {
    if (!pod->sizing || !pod->active()) continue;
    Trace& trace = traces.emplace_back(Trace{"resize", "Pod/" + pod->key(), pod->sizing->policy});
    if (!pod->node.empty()) trace.problem = room.take(*pod, restoredSize(*pod)).value_or("");
    if (trace.problem.empty() && !dryRun) trace.problem = problemOf([&] { restoreSize(client, *pod); });
  }
}

/// The patch applies only to the version that it was planned for, as an agent's does.
void takeOffNode(kube::Client& client, const std::string& node, const std::string& resource) {
  const std::string path = "/api/v1/nodes/" + http::escape(node);
  for (int attempt = 1;; ++attempt) {
    json::Parser parser;
    const json::Value object = parser.parse(client.call("GET", path));
    const NodeCapacity state = readNodeCapacity(object);
    ByName<Amount> flags;
    for (const auto& [name, owned] : state.owned) {
      if (owned.fromFlag && name != resource) flags[name] = owned.amount;
    }
    const CapacityPlan plan = planCapacity(state, flags, {.remove = {resource}});
    const std::string patch = formatNodePatch(plan, object["metadata"]["resourceVersion"].string());
    try {
      client.call("PATCH", path + "/status", patch, "application/json-patch+json");
      return;
    } catch (const Error& error) {
      if (error.fault() != Fault::Conflict || attempt == kMaxConflicts) throw;
    }
  }
}

void removeResources(kube::Client& client, const Snapshot& snapshot, const CleanupOptions& options,
                     std::vector<Trace>& traces) {
  for (const auto& entry : snapshot.nodes()) {
    const Node& node = *entry.second;
    for (const auto& owned : node.state.owned) {
      Trace& trace = traces.emplace_back(Trace{"resource", "Node/" + node.name, owned.first});
      const auto users = std::ranges::count_if(snapshot.podsOn(node.name), [&](const Pod* pod) {
        return !pod->finished() && amountIn(pod->effective->requests, trace.name) > Amount(0);
      });
      if (users > 0 && !options.force) {
        trace.problem = fmt::format("it is requested by {}; --force removes it anyway", counted(users, "pod"));
      } else if (!options.dryRun) {
        trace.problem = problemOf([&] { takeOffNode(client, node.name, trace.name); });
      }
    }
  }
}

void noteReturns(const Snapshot& after, std::vector<Trace>& traces) {
  for (Trace& trace : traces) {
    if (trace.kind != "resource" || !trace.problem.empty()) continue;
    const Node* node = after.node(trace.object.substr(trace.object.find('/') + 1));
    if (node != nullptr && node->state.owned.contains(trace.name))
      trace.problem = "the node's agent has put it back: stop the agents first";
  }
}

}  // namespace

void write(json::Writer& out, const Trace& trace) {
  out.object([&] {
    out.field("kind", trace.kind);
    out.field("object", trace.object);
    out.field("name", trace.name);
    out.fieldOrNull("problem", trace.problem);
  });
}

std::vector<Trace> cleanUp(const std::shared_ptr<kube::Cluster>& cluster, const CleanupOptions& options,
                           Notices& notices) {
  kube::Client client(cluster);
  std::vector<Trace> traces;
  // The webhook goes first, or it could gate new pods behind us.
  if (const auto problem = problemOf([&] { removeWebhooks(client, options.dryRun, traces); }); !problem.empty())
    notices.push_back({notice::kWebhookUnchecked, std::nullopt, "can't look for the webhook", problem});
  if (!traces.empty() && !options.dryRun) std::this_thread::sleep_for(kPropagationDelay);

  const Snapshot snapshot = listSnapshot(cluster);
  for (const Notice& notice : snapshot.notices) {
    const bool leftOut = notice.code == notice::kObjectLeftOut && notice.about;
    if (leftOut && (notice.about->kind == "Pod" || notice.about->kind == "Node")) notices.push_back(notice);
  }
  removeGates(client, snapshot, options.dryRun, traces);
  restoreSizes(client, snapshot, options.dryRun, traces);
  const size_t before = traces.size();
  if (!options.keepResources) removeResources(client, snapshot, options, traces);
  if (traces.size() > before && !options.dryRun) {
    std::this_thread::sleep_for(kPropagationDelay);
    noteReturns(listSnapshot(cluster), traces);
  }
  return traces;
}

}  // namespace allot::cli
