#include "cli/doctor/examined.h"

#include <algorithm>

namespace allot::cli {

json::Value Answers::get(const std::string& key, const std::function<std::string()>& fetch) {
  if (const json::Value* known = lookup(roots_, key)) return *known;
  const std::string text = fetch();
  return roots_.emplace(key, parsers_.emplace_back().parse(text)).first->second;
}

json::Value Replica::get(const std::string& target) {
  return answers_.get(target, [&] {
    http::Response response =
        connection->send({.target = target, .headers = {{"accept-encoding", "gzip"}}}, http::kClientTimeout);
    if (!response.ok()) throw http::errorOf(response);
    if (!response.body.starts_with("{\"items\":")) fail(Fault::Unreachable, "{} is not an aggregator", name);
    return std::move(response.body);
  });
}

std::vector<json::Value> Replica::notices(const NoticeCode& code) {
  const json::Value all = get("/api/v1/storage")["notices"];
  if (!all) fail(Fault::Unreachable, "the aggregator is too old to tell");
  std::vector<json::Value> found = all.items();
  std::erase_if(found, [&](const json::Value& notice) { return notice["code"].text() != code.name; });
  return found;
}

bool Replica::servesCluster() {
  return std::ranges::any_of(get("/api/v1/nodes")["items"].items(),
                             [](const json::Value& node) { return node["kind"].text() == "node"; });
}

Examined::Examined(std::shared_ptr<kube::Cluster> given, Installation found, std::string usersNamespace)
    : cluster(std::move(given)), installation(std::move(found)), ns(std::move(usersNamespace)), client_(cluster) {
  for (const std::string& pod : installation.pods) replicas.emplace_back(pod);
}

Examined::Examined(std::unique_ptr<Aggregator> aggregator) : installation() {
  Replica& only = replicas.emplace_back(aggregator->name());
  only.connection = std::move(aggregator);
}

Replica* Examined::connectedReplica() {
  const auto found = std::ranges::find_if(replicas, &Replica::isConnected);
  return found == replicas.end() ? nullptr : &*found;
}

json::Value Examined::get(const std::string& target) {
  return answers_.get(target, [&] { return apiServer().call("GET", target); });
}

std::vector<json::Value> Examined::objects(std::string_view prefix, std::string_view plural,
                                           std::string_view component) {
  const std::string selector =
      fmt::format("app.kubernetes.io/name=allot,app.kubernetes.io/instance={},app.kubernetes.io/component={}",
                  installation.release, component);
  const std::string path = fmt::format("{}/namespaces/{}/{}", prefix, http::escape(installation.ns), plural);
  return get(http::makeTarget(path, {{"labelSelector", selector}}))["items"].items();
}

json::Value Examined::aggregatorSpec() {
  const std::vector<json::Value> sets = objects("/apis/apps/v1", "statefulsets", "aggregator");
  if (sets.empty()) fail(Fault::NotFound, "the aggregator's StatefulSet is missing");
  return sets.front()["spec"]["template"]["spec"];
}

bool Examined::aggregatorHasFlag(std::string_view flag) {
  for (const json::Value& container : aggregatorSpec()["containers"].items()) {
    const auto isFlag = [&](const std::string& argument) { return argument.starts_with(flag); };
    if (container["name"].text() == "aggregator") return std::ranges::any_of(container["args"].strings(), isFlag);
  }
  return false;
}

std::string Examined::kubectl(std::string_view arguments) const {
  return fmt::format("`kubectl -n {} {}`", installation.ns, arguments);
}

std::string whyNotRunning(const json::Value& pod) {
  const json::Value status = pod["status"];
  for (const json::Value& condition : status["conditions"].items()) {
    if (condition["type"].text() == "PodScheduled" && condition["status"].text() == "False")
      return fmt::format("{}: {}", condition["reason"].text(), condition["message"].text());
  }
  for (const json::Value& container : status["containerStatuses"].items()) {
    if (container["state"]["running"]) continue;
    const json::Value state =
        container["state"]["waiting"] ? container["state"]["waiting"] : container["state"]["terminated"];
    const std::string_view last = container["lastState"]["terminated"]["reason"].text();
    return state["reason"].string() + (last.empty() ? "" : fmt::format(", after {}", last));
  }
  return status["phase"].text() == "Running" ? "" : status["phase"].string();
}

}  // namespace allot::cli
