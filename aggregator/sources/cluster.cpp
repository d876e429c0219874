#include "aggregator/sources/cluster.h"

#include "aggregator/sources/decode.h"
#include "aggregator/sources/metrics_api.h"
#include "shared/base/log.h"
#include "shared/base/wait.h"
#include "shared/kube/watch.h"

namespace allot {
namespace {

constexpr Duration kMetricsEvery = 15s;

/// Copies one kind of object into the state. One that can't be read becomes a warning, and the rest go on.
template <class Object>
class Mirror : public kube::Observer {
 public:
  using Read = Object (*)(const json::Value&);
  Mirror(State& state, std::string kind, Read read, Progress progress = {})
      : state_(state), kind_(std::move(kind)), read_(read), progress_(std::move(progress)) {}

  void listBegan() override {
    listed_.clear();
    for (const auto& key : std::exchange(odd_, {})) state_.warn(key, "");
  }
  void listed(const json::Value& object) override {
    if (auto decoded = decode(object)) listed_[keyOf(object)] = std::move(decoded);
    if (progress_ && listed_.size() % 500 == 0) progress_(counted(std::ssize(listed_), kind_));
  }
  void unreadable(std::string_view why) override { complain(kind_, why); }
  void listEnded() override { state_.replace(std::exchange(listed_, {})); }
  void changed(const json::Value& object) override { state_.put(keyOf(object), decode(object)); }

  void deleted(const json::Value& object) override {
    changed(object);  // Its last status may be the only one that shows a kill.
    state_.put(keyOf(object), std::shared_ptr<const Object>());
    excuse(object);
  }

  void health(const Error* failure) override {
    const std::string text = failure == nullptr ? "" : failure->what();
    if constexpr (std::same_as<Object, Registration>) {
      // The CRD is optional.
      state_.trustRegistrations(failure == nullptr);
      if (failure != nullptr && failure->fault() == Fault::NotFound) return;
    } else {
      state_.setOutage(kind_, failure == nullptr ? "" : fmt::format("{}s may be out of date: {}", kind_, text));
    }
    if (std::exchange(lastFailure_, text) == text) return;
    failure == nullptr ? log::info("watching {}s again", kind_) : log::warning("watching {}s: {}", kind_, text);
  }

 private:
  static std::string keyOf(const json::Value& object) { return describeObject(object, "").substr(1); }

  std::shared_ptr<const Object> decode(const json::Value& object) {
    try {
      auto decoded = std::make_shared<const Object>(read_(object));
      excuse(object);
      return decoded;
    } catch (const Error& error) {
      complain(describeObject(object, kind_), error.what());
      return nullptr;
    }
  }

  void complain(const std::string& object, std::string_view why) {
    if (odd_.insert(object).second) log::warning("leaving out {}: {}", object, why);
    state_.warn(object, fmt::format("{} is left out: {}", object, why));
  }

  void excuse(const json::Value& object) {
    if (!odd_.empty() && odd_.erase(describeObject(object, kind_)) > 0) state_.warn(describeObject(object, kind_), "");
  }

  State& state_;
  std::string kind_;
  Read read_;
  Progress progress_;
  ByName<std::shared_ptr<const Object>> listed_;
  std::set<std::string> odd_;
  std::string lastFailure_;
};

template <class Object>
std::jthread watchKind(const std::shared_ptr<kube::Cluster>& cluster, State& state, const std::string& kind,
                       std::string_view path, Object (*read)(const json::Value&)) {
  return std::jthread([=, &state](const std::stop_token& stop) {
    Mirror<Object> mirror(state, kind, read);
    kube::watch(cluster, {std::string(path)}, mirror, stop);
  });
}

bool everyNodeHasAgent(const Snapshot& snapshot) {
  for (const auto& entry : snapshot.inventory->nodes) {
    if (snapshot.freshObservation(entry.first) == nullptr) return false;
  }
  return !snapshot.inventory->nodes.empty();
}

}  // namespace

ClusterWatch::ClusterWatch(const std::shared_ptr<kube::Cluster>& cluster, State& state,
                           std::function<void()> onMetrics) {
  threads_.push_back(watchKind(cluster, state, "Node", "/api/v1/nodes", readNode));
  threads_.push_back(watchKind(cluster, state, "Pod", "/api/v1/pods", readPod));
  threads_.push_back(watchKind(cluster, state, "ExtendedResource", kRegistrationsPath, readRegistration));
  threads_.emplace_back([cluster, &state, onMetrics = std::move(onMetrics)](const std::stop_token& stop) {
    kube::Client client(cluster, stop);
    do {
      if (everyNodeHasAgent(state.snapshot())) continue;
      if (auto metrics = fetchMetrics(client, "")) {
        state.setMetrics(std::move(*metrics));
        onMetrics();
      }
    } while (sleepFor(kMetricsEvery, stop));
  });
}

ClusterWatch::~ClusterWatch() {
  for (auto& thread : threads_) thread.request_stop();
}

void listCluster(const std::shared_ptr<kube::Cluster>& cluster, const std::string& ns, State& state,
                 const Progress& progress) {
  kube::Client client(cluster);
  Mirror<Pod> pods(state, "Pod", readPod, progress);
  kube::list(client, {ns.empty() ? "/api/v1/pods" : fmt::format("/api/v1/namespaces/{}/pods", http::escape(ns))}, pods);
  Mirror<Node> nodes(state, "Node", readNode, progress);
  if (ns.empty()) {
    kube::list(client, {"/api/v1/nodes"}, nodes);
    try {
      Mirror<Registration> registrations(state, "ExtendedResource", readRegistration);
      kube::list(client, {std::string(kRegistrationsPath)}, registrations);
    } catch (const Error& error) {
      log::debug("listing ExtendedResources: {}", error.what());
    }
  } else {
    nodes.listEnded();
  }
  if (auto metrics = fetchMetrics(client, ns)) state.setMetrics(std::move(*metrics));
}

}  // namespace allot
