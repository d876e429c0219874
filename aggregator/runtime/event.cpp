#include "aggregator/runtime/event.h"

#include <functional>

#include "aggregator/runtime/action.h"
#include "shared/http/url.h"
#include "shared/json/typed.h"

namespace allot::runtime {

static void to_json(json::Tree& out, const Event::InvolvedObject& object) {
  out["apiVersion"] = object.apiVersion;
  out["kind"] = object.kind;
  out["namespace"] = object.ns;
  out["name"] = object.name;
  out["uid"] = object.uid;
  if (!object.container.empty()) out["fieldPath"] = fieldPathOf(object.container);
}

static void to_json(json::Tree& out, const Event& event) {
  out["metadata"]["name"] = fmt::format("allot.{:x}", std::hash<std::string>()(event.identity));
  out["involvedObject"] = event.about;
  out["type"] = event.type == Event::Type::Warning ? "Warning" : "Normal";
  out["reason"] = event.reason;
  out["message"] = event.message;
  out["source"]["component"] = "allot";
  out["source"]["host"] = event.host;
  out["firstTimestamp"] = floorTo(event.time, 1s);
  out["lastTimestamp"] = floorTo(event.time, 1s);
  out["count"] = 1;
}

Event::InvolvedObject involvedObject(const Meta& meta) {
  return {.apiVersion = meta.apiVersion, .kind = meta.kind, .ns = meta.ns, .name = meta.name, .uid = meta.uid};
}

std::string fieldPathOf(const std::string& container) { return "spec.containers{" + container + "}"; }

std::string eventsPath(const std::string& ns) { return fmt::format("/api/v1/namespaces/{}/events", http::escape(ns)); }

Action createEvent(const Event& event) {
  return {.key = event.identity, .verb = Verb::Create, .path = eventsPath(event.about.ns), .body = json::encode(event)};
}

}  // namespace allot::runtime
