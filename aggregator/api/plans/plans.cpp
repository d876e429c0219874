#include "aggregator/api/plans/answers.h"
#include "aggregator/api/plans/routes.h"
#include "aggregator/api/plans/subject.h"
#include "aggregator/api/question_files.h"
#include "aggregator/api/service.h"
#include "core/model/notice_codes.h"
#include "core/placement/what_if/nodes_needed.h"
#include "core/plans/consolidate/consolidate.h"
#include "core/plans/mix/node_mix.h"
#include "core/plans/replace.h"
#include "core/plans/room/room.h"

namespace allot::api {
namespace {

/// "zone" and "node" stand for Kubernetes' own labels, unless nodes have labels of these names.
std::string labelMeantBy(const std::string& name, const Snapshot& snapshot) {
  static const ByName<std::string> kShort{{"zone", std::string(plans::kZoneLabel)}, {"node", "kubernetes.io/hostname"}};
  const std::string* full = lookup(kShort, name);
  const auto hasIt = [&](const auto& entry) { return entry.second->labels.contains(name); };
  return full == nullptr || std::ranges::any_of(snapshot.nodes(), hasIt) ? name : *full;
}

struct PlansRequest : Request {
  using Request::Request;
  std::string kind = given.choice("kind", {"consolidate", "outage", "replace", "room", "nodes"});
  Selector selector = given.selector();
  std::optional<double> headroom = given.parsed("headroom", parsePercentage);
  std::string survive = given.text("survive");
  std::string by = given.text("by");
  std::vector<std::string> replace = given.texts("replace");
  std::vector<std::string> like = given.texts("like");
  std::optional<int64_t> minSurge = given.count("minSurge", 0, kMaxAddedNodes);
  std::string subject = given.text("for");
  std::string ns = given.text("namespace");
  bool wholeCluster = given.flag("wholeCluster");
  std::optional<Time> at = given.at();
};

/// A limit that was passed over would give a plan that breaks it.
void checkParametersFitKind(const PlansRequest& request) {
  struct Use {
    std::string_view name;
    bool isGiven;
    std::string_view takenBy;
    std::string_view neededBy;
  };
  if (request.kind.empty()) refuse("kind: is needed; there are consolidate, outage, replace, room and nodes");
  const Use uses[] = {
      {"labelSelector", !request.selector.empty(), request.wholeCluster ? "nodes" : "consolidate outage", ""},
      {"headroom", request.headroom.has_value(), "consolidate", ""},
      {"survive", !request.survive.empty(), "consolidate", ""},
      {"by", !request.by.empty(), "outage", "outage"},
      {"replace", !request.replace.empty(), "replace", "replace"},
      {"like", !request.like.empty(), "replace nodes", "nodes"},
      {"minSurge", request.minSurge.has_value(), "replace", ""},
      {"for", !request.subject.empty(), "room", "room"},
      {"namespace", !request.ns.empty(), "room", ""},
      {"wholeCluster", request.wholeCluster, "nodes", ""}};
  for (const Use& use : uses) {
    if (use.isGiven && !contains(use.takenBy, request.kind)) refuse("{}: this plan doesn't take it", use.name);
    if (!use.isGiven && use.neededBy == request.kind) refuse("{}: is needed for this plan", use.name);
  }
  if (request.kind == "replace" && request.like.size() > 1) refuse("like: give one node");
}

std::vector<NodePtr> nodesToCopy(const PlansRequest& request, const QuestionFiles& files, const Snapshot& snapshot) {
  for (const NodePtr& node : files.nodes) {
    if (std::ranges::count(files.nodes, node->name, &Node::name) > 1)
      refuse("the body has two Nodes named {}", quote(node->name));
    if (std::ranges::count(request.like, node->name) == 0)
      refuse("like: doesn't name the body's Node {}", quote(node->name));
  }
  std::vector<NodePtr> nodes;
  for (const std::string& name : request.like) {
    const auto given = std::ranges::find(files.nodes, name, &Node::name);
    const NodePtr* node = given != files.nodes.end() ? &*given : lookup(snapshot.nodes(), name);
    if (node == nullptr) fail(Fault::NotFound, "like: there is no node {}", quote(name));
    if ((*node)->allocatable.empty()) refuse("like: Node {}: status.allocatable: is needed", name);
    nodes.push_back(*node);
  }
  return nodes;
}

plans::StepPlan stepPlanFor(const PlansRequest& request, const Snapshot& snapshot, const std::vector<NodePtr>& likes) {
  if (request.kind == "consolidate") {
    return plans::consolidate(
        snapshot, {request.selector, request.headroom.value_or(0), labelMeantBy(request.survive, snapshot)});
  }
  if (request.kind == "replace")
    return plans::replace(snapshot,
                          {request.replace, likes.empty() ? nullptr : likes.front(), request.minSurge.value_or(0)});
  if (request.kind == "nodes") return plans::cheapestNodes(snapshot, {likes, request.wholeCluster, request.selector});
  const std::vector<const Pod*> pods =
      pendingPodsOf(snapshot, request.ns.empty() ? "default" : request.ns, request.subject);
  if (pods.empty())
    refuse("{} waits for no node; `allot why` tells what else may keep it from running", quote(request.subject));
  return plans::makeRoom(snapshot, pods);
}

void noteWhatFilesLack(const Snapshot& snapshot, Notices& notices) {
  if (snapshot.origin != Origin::Files || snapshot.nodes().empty() || !snapshot.pods().empty()) return;
  notices.push_back({notice::kKindNotGiven, ObjectRef{"Pod"}, "the files hold no pod, so every node counts as empty"});
}

/// Without `like`, the body's Nodes are meant.
PlansRequest withNodesOfBody(PlansRequest request, const QuestionFiles& files) {
  if (!request.like.empty()) return request;
  for (const NodePtr& node : files.nodes) request.like.push_back(node->name);
  return request;
}

http::Response postPlans(const Call& call, const PlansRequest& asked) {
  const auto slot = call.service.takeSlot();
  const QuestionFiles files = readQuestionFiles(call);
  const PlansRequest request = withNodesOfBody(asked, files);
  checkParametersFitKind(request);
  Snapshot snapshot = call.snapshot(request.at);
  files.applyTo(snapshot);
  const std::vector<NodePtr> likes = nodesToCopy(request, files, snapshot);
  Notices notices = snapshot.notices;
  noteWhatFilesLack(snapshot, notices);
  if (request.kind != "outage")
    return answerSteps(call, snapshot, request.kind, stepPlanFor(request, snapshot, likes), notices);
  return answerOutages(call, plans::outages(snapshot, labelMeantBy(request.by, snapshot), request.selector), notices);
}

}  // namespace

Routes planRoutes() {
  return {{"POST", "/api/v1/plans", handledBy(postPlans), {Audience::Readers, rights::toSimulate()}}};
}

}  // namespace allot::api
