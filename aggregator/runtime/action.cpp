#include "aggregator/runtime/action.h"

#include <utility>

#include "shared/json/typed.h"

namespace allot::runtime {

static void to_json(json::Tree& out, const PatchOperation& operation) {
  out["op"] = operation.op;
  out["path"] = operation.path;
  out["value"] = json::decode<json::Tree>(operation.value);
}

namespace {

json::Tree metadataOf(const Precondition& when) {
  json::Tree metadata = json::Tree::object();
  if (!when.uid.empty()) metadata["uid"] = when.uid;
  if (!when.resourceVersion.empty()) metadata["resourceVersion"] = when.resourceVersion;
  return metadata;
}

std::string guardedObject(const Action& action) {
  const json::Tree guard = metadataOf(action.when);
  if (guard.empty()) return action.body;
  auto object = json::decode<json::Tree>(action.body);
  object["metadata"].update(guard);
  return json::encode(object);
}

std::string guardedJsonPatch(const Action& action) {
  const Precondition& when = action.when;
  std::vector<PatchOperation> guards;
  if (!when.uid.empty()) guards.push_back({"test", "/metadata/uid", json::encode(when.uid)});
  // Replacing the version, unlike testing it, makes the API server answer a mismatch with 409.
  if (!when.resourceVersion.empty())
    guards.push_back({"replace", "/metadata/resourceVersion", json::encode(when.resourceVersion)});
  for (const Precondition::Test& test : when.tests) guards.push_back({"test", test.path, test.value});
  json::Tree patch = guards;
  for (json::Tree& operation : json::decode<json::Tree>(action.body)) patch.push_back(std::move(operation));
  return json::encode(patch);
}

std::string deleteOptions(const Precondition& when) {
  json::Tree options;
  options["preconditions"] = metadataOf(when);
  return json::encode(options);
}

}  // namespace

std::string encodePatch(const std::vector<PatchOperation>& operations) { return json::encode(operations); }

http::Request requestFor(const Action& action) {
  const auto request = [&](const char* method, const char* contentType, std::string body) {
    return http::Request{
        .method = method, .target = action.path, .headers = {{"content-type", contentType}}, .body = std::move(body)};
  };
  switch (action.verb) {
    case Verb::Get:
      break;
    case Verb::Create:
      return request("POST", "application/json", action.body);
    case Verb::Update:
      return request("PUT", "application/json", guardedObject(action));
    case Verb::MergePatch:
      return request("PATCH", "application/merge-patch+json", guardedObject(action));
    case Verb::StrategicMergePatch:
      return request("PATCH", "application/strategic-merge-patch+json", guardedObject(action));
    case Verb::JsonPatch:
      return request("PATCH", "application/json-patch+json", guardedJsonPatch(action));
    case Verb::Delete:
      return request("DELETE", "application/json", deleteOptions(action.when));
  }
  return {.target = action.path};
}

}  // namespace allot::runtime
