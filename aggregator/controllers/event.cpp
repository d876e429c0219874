#include "aggregator/controllers/event.h"

#include "shared/base/log.h"
#include "shared/json/writer.h"

namespace allot {

Meta metaOf(const Pod& pod) { return {"Pod", pod.ns, pod.name, pod.uid, "v1"}; }

void postEvent(kube::Client& client, const Event& event) {
  const std::string body = json::objectText([&](json::Writer& out) {
    out.field("metadata", Labels{{"name", fmt::format("allot.{:x}", std::hash<std::string>()(event.identity))}});
    out.key("involvedObject").object([&] {
      out.field("apiVersion", event.about.apiVersion);
      out.field("kind", event.about.kind);
      out.field("namespace", event.about.ns);
      out.field("name", event.about.name);
      out.field("uid", event.about.uid);
      if (!event.container.empty()) out.field("fieldPath", fmt::format("spec.containers{{{}}}", event.container));
    });
    out.field("type", event.warning ? "Warning" : "Normal");
    out.field("reason", event.reason);
    out.field("message", event.message);
    out.field("source", Labels{{"component", "allot"}, {"host", event.host}});
    out.field("firstTimestamp", floorTo(event.time, 1s));
    out.field("lastTimestamp", floorTo(event.time, 1s));
    out.field("count", 1);
  });
  const http::Response response =
      client.send({"POST",
                   fmt::format("/api/v1/namespaces/{}/events", http::escape(event.about.ns)),
                   {{"content-type", "application/json"}},
                   body});
  if (response.ok() || response.status == 409) return;
  if (response.status >= 500 || response.status == 401 || response.status == 429) throw http::errorOf(response);
  log::warning("no Event for {}: {}", event.about.key(), http::errorOf(response).what());
}

}  // namespace allot
