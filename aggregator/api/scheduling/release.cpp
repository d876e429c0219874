#include "aggregator/api/messages/scheduling.h"
#include "aggregator/api/scheduling/routes.h"
#include "aggregator/api/service.h"
#include "aggregator/controllers/placement/lift_gates.h"

namespace allot::api {
namespace {

struct ReleaseRequest : Request {
  using Request::Request;
  std::string ns = given.text("namespace");
};

http::Response postRelease(const Call& call, const ReleaseRequest& request) {
  if (!call.service.cluster) refuse("there is no cluster whose pods could be released");
  const Snapshot snapshot = call.snapshot();
  kube::Client client(call.service.cluster);
  const LiftedGates gates = liftGates(client, snapshot, request.ns);
  if (!gates.failures.empty()) {
    fail(Fault::Conflict, "released {}, but not {}; {}", counted(std::ssize(gates.lifted), "pod"),
         gates.failures.size(), gates.failures.front().text());
  }
  std::vector<ReleasedPodMessage> pods;
  pods.reserve(gates.lifted.size());
  for (const Pod* pod : gates.lifted) pods.push_back({pod->ns, pod->name});
  return call.answer(pods, snapshot.notices);
}

}  // namespace

Routes releaseRoutes() {
  const Right patchPods{"patch", "", "pods", Right::Scope::Namespace};
  const Access access{Audience::Administrators, {rights::kListPods, patchPods}, LimitedView{"namespace"}};
  return {{"POST", "/api/v1/release", handledBy(postRelease), access}};
}

}  // namespace allot::api
