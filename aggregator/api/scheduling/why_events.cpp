#include "aggregator/api/scheduling/why_events.h"

#include <algorithm>

#include "aggregator/api/service.h"
#include "aggregator/cluster/decode/builtin.h"
#include "aggregator/cluster/kinds/kinds.h"
#include "core/model/notice_codes.h"
#include "core/placement/why/bound_pod.h"

namespace allot::api {
namespace {

/// A controller tries again after at most 1,000 seconds.
constexpr Duration kCreateRetriedWithin = 20min;

}  // namespace

void EventLister::markIncomplete(const std::string& why) {
  const auto events = std::make_shared<KindSnapshot>(snapshot_.kindNamed(PodEvent::kKind));
  events->kind = PodEvent::kKind;
  events->health = {Health::State::Failed, why};
  const auto kinds = std::make_shared<ByName<KindSnapshotPtr>>(*snapshot_.kinds);
  (*kinds)[events->kind] = events;
  snapshot_.kinds = kinds;
}

bool EventLister::add(const ObjectRef& about, const std::string& fieldSelector) {
  if (!call_.service.cluster) return false;
  std::vector<PodEvent> events;
  ByName<Time> lastFailedCreate;
  try {
    const std::string target = http::makeTarget(kEventResource.path(about.ns), {{"fieldSelector", fieldSelector}});
    const std::string list = kube::Client(call_.service.cluster).call("GET", target);
    json::Parser parser;
    for (const json::Value& item : parser.parse(list)["items"].items()) {
      PodEvent event = readEvent(item);
      if (at_ && event.time > at_) continue;
      const json::Value metadata = item["metadata"];
      event.meta = {.kind = std::string(PodEvent::kKind),
                    .ns = metadata["namespace"] ? metadata["namespace"].string() : about.ns,
                    .name = metadata["name"].string()};
      if (event.reason == "FailedCreate" && event.time > snapshot_.time - kCreateRetriedWithin) {
        const json::Value object = item["involvedObject"];
        const std::string key = ObjectRef{object["kind"].string(), event.meta.ns, object["name"].string()}.key();
        if (*event.time >= lastFailedCreate[key]) failedCreates_[key] = event.message;
        lastFailedCreate[key] = std::max(lastFailedCreate[key], *event.time);
      }
      if (!event.pod.empty()) events.push_back(std::move(event));
    }
  } catch (const Error& error) {
    const char* text = about.name.empty() ? "Events can't be read" : "its Events can't be read";
    notices_.push_back({notice::kEventsUnreadable, about, text, error.what()});
    markIncomplete(error.what());
    return false;
  }
  snapshot_.putObjects(shareEach(std::move(events)));
  return true;
}

void EventLister::addThoseOf(const Pod& pod) { add(pod.ref(), "involvedObject.uid=" + pod.uid); }

void EventLister::addWarningsIn(const std::string& ns) {
  const ObjectRef about{std::string(PodEvent::kKind), ns};
  // These three are the most common by far, and a pod's status says the same.
  if (!add(about, "type=Warning,reason!=FailedScheduling,reason!=BackOff,reason!=Unhealthy")) return;

  // A pod that pulls its image has got over a failure to set it up.
  const auto isOfPodInSetup = [&](const PodEvent& event) {
    const Pod* pod = snapshot_.pod(event.meta.ns, event.pod);
    return pod != nullptr && isBeingSetUp(*pod);
  };
  const Index<PodEvent> warnings = snapshot_.all<PodEvent>().seenSoFar();
  if (std::any_of(warnings.begin(), warnings.end(), isOfPodInSetup)) add(about, "reason=Pulling");
}

}  // namespace allot::api
