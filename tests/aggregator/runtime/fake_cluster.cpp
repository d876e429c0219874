#include "tests/aggregator/runtime/fake_cluster.h"

#include <algorithm>
#include <utility>

#include "aggregator/cluster/cache/caches.h"
#include "aggregator/cluster/decode/decode.h"
#include "aggregator/cluster/kinds/kinds.h"
#include "shared/http/url.h"
#include "shared/json/typed.h"
#include "tests/core/builders.h"

namespace allot::test {
namespace {

using json::Tree;

Tree treeOf(const std::string& yaml) {
  return Tree::parse(fromYaml(yaml, [](const json::Value& value) { return value.dump(); }));
}

std::string parentOf(const std::string& path) { return path.substr(0, path.rfind('/')); }
std::string lastPartOf(const std::string& path) { return path.substr(path.rfind('/') + 1); }

std::string versionOf(const Tree& object) { return object.value(Tree::json_pointer("/metadata/resourceVersion"), ""); }

/// Null where the patch doesn't apply. Unlike the library, Kubernetes lets a test for null pass where the member is
/// missing.
Tree applyJsonPatch(Tree object, const Tree& patch) {
  if (!object.contains("status")) object["status"] = nullptr;
  try {
    return object.patch(patch);
  } catch (const Tree::exception&) {
    return nullptr;
  }
}

void addToCache(Caches& caches, const std::string& path, const json::Value& object) {
  const std::string plural = lastPartOf(parentOf(path));
  if (plural == "nodes") caches.nodes.put(std::make_shared<const Node>(readNode(object)));
  if (plural == "pods") caches.pods.put(std::make_shared<const Pod>(readPod(object)));
  for (const KindDefinition& definition : kindDefinitions()) {
    const ApiResource& resource = definition.resource;
    if (definition.watched && resource.plural == plural)
      caches.ofKind(resource.kind).put("/", readObject(object, resource.kind));
  }
}

}  // namespace

struct FakeCluster::State {
  ByName<Tree> objects;
  std::vector<std::pair<std::string, Tree>> history;  ///< The version of each is its position, counted from 1.
  std::vector<http::Request> requests;
  ByName<Health> health;
  Snapshot watched;
  bool changed = true;

  const Tree& store(const std::string& path, Tree object) {
    Tree& metadata = object["metadata"];
    metadata["name"] = lastPartOf(path);
    if (contains(path, "/namespaces/")) metadata["namespace"] = lastPartOf(parentOf(parentOf(path)));
    if (!metadata.contains("uid")) metadata["uid"] = "uid-" + lastPartOf(path);
    metadata["resourceVersion"] = std::to_string(history.size() + 1);
    history.emplace_back(path, object);
    changed = true;
    return objects[path] = std::move(object);
  }

  http::Response replay(const http::Target& target) const {
    const std::string& selector = target.query.at("fieldSelector");
    const std::string path = target.path + "/" + selector.substr(selector.find('=') + 1);
    std::string lines;
    for (size_t i = std::stoul(target.query.at("resourceVersion")); i < history.size(); ++i) {
      if (history[i].first == path) lines += Tree{{"type", "MODIFIED"}, {"object", history[i].second}}.dump() + "\n";
    }
    return {.body = lines};
  }

  http::Response list(const std::string& collection) const {
    Tree items = Tree::array();
    for (const auto& [path, object] : objects) {
      if (parentOf(path) == collection) items.push_back(object);
    }
    return {.body = Tree{{"items", items}}.dump()};
  }

  http::Response write(const std::string& path, const http::Request& request, bool prunesInFlight) {
    const Tree body = Tree::parse(request.body);
    if (request.method == "POST") {
      const std::string created = path + "/" + body["metadata"]["name"].get<std::string>();
      return objects.contains(created) ? failure(409) : http::Response{.body = store(created, body).dump()};
    }
    if (!objects.contains(path)) return failure(404);
    const Tree& old = objects.at(path);
    Tree object = old;
    if (request.method == "PUT") {
      object = body;
    } else if (request.method == "DELETE") {
      object["metadata"].update(body["preconditions"]);
    } else if (body.is_array()) {
      object = applyJsonPatch(old, body);
    } else {
      object.merge_patch(body);
    }
    if (object.is_null()) return failure(422);
    if (versionOf(object) != versionOf(old)) return failure(409);
    if (prunesInFlight && object["status"].is_object()) object["status"].erase("inFlight");
    http::Response response{.body = store(path, object).dump()};
    if (request.method == "DELETE") objects.erase(path);
    return response;
  }
};

FakeCluster::FakeCluster() : state_(std::make_unique<State>()) {}
FakeCluster::~FakeCluster() = default;

http::Response FakeCluster::send(const http::Request& request, Duration /*timeout*/) {
  state_->requests.push_back(request);
  if (const std::optional<http::Response> response = intercept ? intercept(request) : std::nullopt) return *response;

  const http::Target target = http::parseTarget(request.target);
  const std::string last = lastPartOf(target.path);
  if (last == "selfsubjectaccessreviews") return {.body = Tree{{"status", {{"allowed", rbacAllows}}}}.dump()};
  // A workload keeps its replicas where its scale does, so the whole object can stand in for either subresource.
  const std::string path = last == "status" || last == "scale" ? parentOf(target.path) : target.path;
  if (request.method != "GET") {
    http::Response response = state_->write(path, request, hasOldCrds);
    if (response.ok() && afterWrite) afterWrite(request);
    return response;
  }
  if (target.query.contains("watch")) {
    return remembersHistory ? state_->replay(target)
                            : http::Response{.body = R"({"type":"ERROR","object":{"code":410}})"};
  }
  if (last == "events") return state_->list(path);
  const Tree* object = lookup(state_->objects, path);
  return object == nullptr ? failure(404) : http::Response{.body = object->dump()};
}

void FakeCluster::put(const std::string& path, const std::string& yaml) { state_->store(path, treeOf(yaml)); }

void FakeCluster::merge(const std::string& path, const std::string& yaml) {
  Tree object = state_->objects.at(path);
  object.merge_patch(treeOf(yaml));
  state_->store(path, std::move(object));
}

void FakeCluster::remove(const std::string& path) {
  state_->objects.erase(path);
  state_->changed = true;
}

std::string FakeCluster::field(const std::string& path, const std::string& pointer) const {
  const Tree* object = lookup(state_->objects, path);
  const Tree::json_pointer place(pointer);
  if (object == nullptr || !object->contains(place) || object->at(place).is_null()) return "";
  const Tree& value = object->at(place);
  return value.is_string() ? value.get<std::string>() : value.dump();
}

std::vector<std::string> FakeCluster::eventReasons() const {
  std::vector<std::string> reasons;
  for (const auto& [path, object] : state_->history) {
    if (contains(path, "/events/")) reasons.push_back(object.at("reason").get<std::string>());
  }
  return reasons;
}

int FakeCluster::count(const std::string& method, const std::string& part) const {
  const auto matches = [&](const http::Request& sent) { return sent.method == method && contains(sent.target, part); };
  return static_cast<int>(std::ranges::count_if(state_->requests, matches));
}

void FakeCluster::setHealth(std::string_view kind, Health::State state) {
  state_->health[std::string(kind)] = {state};
  state_->changed = true;
}

Snapshot FakeCluster::snapshot() {
  if (watchLags || !std::exchange(state_->changed, false)) return state_->watched;
  Caches caches(Origin::Cluster);
  caches.nodeHealth.set({Health::State::Listed});
  caches.podHealth.set({Health::State::Listed});
  json::Parser parser;
  for (const auto& [path, object] : state_->objects) addToCache(caches, path, parser.parse(object.dump()));
  for (const auto& [kind, health] : state_->health) {
    if (kind == "Node") {
      caches.nodeHealth.set(health);
    } else if (kind == "Pod") {
      caches.podHealth.set(health);
    } else {
      caches.ofKind(kind).setHealth("/", health);
    }
  }
  return state_->watched = caches.snapshot();
}

http::Response failure(int code, const std::string& details) {
  return {.status = code, .body = fmt::format(R"({{"kind":"Status","message":"no","details":{}}})", details)};
}

FakeCluster::Intercept failing(const std::string& method, const std::string& part, const http::Response& response) {
  return [=](const http::Request& request) -> std::optional<http::Response> {
    if (request.method != method || !contains(request.target, part)) return std::nullopt;
    return response;
  };
}

}  // namespace allot::test
